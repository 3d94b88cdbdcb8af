/*
 * inverter.c
 *		Making segments' images from entries.
 *
 * Postings are gathered in the order of entries, and then dealt out to their terms.
 */
#include "postgres.h"

#include <math.h>

#include "port/pg_bitutils.h"

#include "base/scratch.h"
#include "search/entry.h"
#include "search/inverter.h"
#include "search/numbering.h"
#include "search/prior.h"
#include "text/utf8.h"

/* These bound the memory that one segment takes to make. */
#define SEGMENT_POSTINGS 6000000
#define SEGMENT_TERMS 500000
#define SEGMENT_TEXT_BYTES (16 * 1024 * 1024)

/* A term that one entry in so many has gets a code for every entry. */
#define DENSE_SHARE 6

/* So many calls in 30 days make a dataset as popular as one can be. */
#define MOST_CALLS 1000

static const uint8 field_codes[FIELD_COUNT] = {
	[FIELD_NAME] = CODE_IN_NAME,
	[FIELD_PATH] = 2,
	[FIELD_DESCRIPTION] = 3,
	[FIELD_COMMENT] = 2,
	[FIELD_TAG] = 4,
	[FIELD_TERM] = 4,
	[FIELD_SYNONYM] = 4,
	[FIELD_BODY] = 1,
	[FIELD_COLUMN] = CODE_IN_COLUMN | 3,
	[FIELD_COLUMN_DESCRIPTION] = 2,
	[FIELD_COLUMN_COMMENT] = 1,
	[FIELD_COLUMN_TAG] = 2,
	[FIELD_COLUMN_TERM] = 2,
};

typedef struct Posting
{
	uint32 term;
	uint16 entry;
	uint8 code;
} Posting;

typedef struct Tally
{
	uint32 count;
	uint32 last; /* its latest posting */
} Tally;

typedef struct Inverter
{
	Header header;
	StringInfoData sections[SECTION_COUNT];
	Numbering words;
	Numbering values;
	Numbering sets;
	StringInfoData tallies;
	StringInfoData postings;
	StringInfoData signposts;

	/* Of the entry and the passage that are being added. */
	uint32 first_posting;
	uint8 code;
	int64 *word_count;
} Inverter;

#define ITEMS(type, list) ((type *) (list).data)
#define ITEM_COUNT(type, list) ((uint32) ((list).len / sizeof(type)))
#define APPEND(list, type, ...) (*(type *) extend(list, sizeof(type)) = (type){__VA_ARGS__})

static inline void *
extend(StringInfo list, int bytes)
{
	if (list->len + bytes >= list->maxlen)
		enlargeStringInfo(list, bytes);
	list->len += bytes;
	return list->data + list->len - bytes;
}

static void
begin_segment(Inverter *inverter)
{
	*inverter = (Inverter){0};
	for (int i = 0; i < SECTION_COUNT; i++)
		initStringInfo(&inverter->sections[i]);
	APPEND(&inverter->sections[SECTION_NAMES], uint32, 0);
	numbering_begin(&inverter->words);
	numbering_begin(&inverter->values);
	numbering_begin(&inverter->sets);
	initStringInfo(&inverter->tallies);
	initStringInfo(&inverter->postings);
	initStringInfo(&inverter->signposts);
}

static void
add_word(void *argument, const Word *word)
{
	Inverter *inverter = argument;
	uint32 term = numbering_add(&inverter->words, word->folded);
	Tally *tally;

	*inverter->word_count += word->role == WORD_PLAIN;
	if (term == ITEM_COUNT(Tally, inverter->tallies))
		APPEND(&inverter->tallies, Tally, 0, 0);
	tally = &ITEMS(Tally, inverter->tallies)[term];
	if (tally->count > 0 && tally->last >= inverter->first_posting)
	{
		Posting *posting = &ITEMS(Posting, inverter->postings)[tally->last];

		posting->code = code_sum(posting->code, inverter->code);
		return;
	}
	*tally = (Tally){tally->count + 1, ITEM_COUNT(Posting, inverter->postings)};
	APPEND(&inverter->postings, Posting, term, inverter->header.entries, inverter->code);
}

static uint32
number_set(Inverter *inverter, const List *values)
{
	uint32 *members = palloc(list_length(values) * sizeof(uint32));

	for (int i = 0; i < list_length(values); i++)
		members[i] = numbering_add(&inverter->values, span_of(list_nth(values, i)));
	return numbering_add(&inverter->sets,
						 (Span){(char *) members, list_length(values) * (int) sizeof(uint32)});
}

static uint8
steps_of(double factor)
{
	return (uint8) rint(FACTOR_STEPS * Min(factor, 1));
}

static void
add_name(Inverter *inverter, const Entry *entry)
{
	StringInfo names = &inverter->sections[SECTION_NAME_BYTES];
	Span name = entry->connection != NULL ? entry->ref : entry->name;

	appendBinaryStringInfo(names, name.text, name.length);
	APPEND(&inverter->sections[SECTION_NAMES], uint32, names->len);
	APPEND(&inverter->signposts, Signpost,
		   lead_hash(LEAD_NAME, span_of(utf8_lower(span_copy(entry->name).text))),
		   inverter->header.entries);
}

static void
add_entry(Inverter *inverter, const Entry *entry)
{
	Header *header = &inverter->header;
	Census *census = &header->census[entry->removed];
	uint16 place = number_set(inverter, entry->place);
	uint16 labels = number_set(inverter, entry->labels);
	int64 name_words = 0;
	int64 body_words = 0;
	Traits traits;

	inverter->first_posting = ITEM_COUNT(Posting, inverter->postings);
	for (int i = 0; i < entry->passage_count; i++)
	{
		const Passage *passage = &entry->passages[i];

		inverter->code = field_codes[passage->field];
		inverter->word_count = passage->field == FIELD_NAME ? &name_words : &body_words;
		words_split(passage->text, add_word, inverter);
	}
	inverter->word_count = NULL;

	traits = (Traits){.is_curated = entry->is_curated,
					  .body_words = Min(body_words, PG_UINT16_MAX),
					  .changed_day = (uint16) (entry->changed_at / USECS_PER_DAY),
					  .name_words = Min(name_words, MOST_NAME_WORDS),
					  .popularity = steps_of(log1p((double) entry->calls) / log1p(MOST_CALLS)),
					  .quality = steps_of(entry->quality),
					  .completeness = steps_of(entry->completeness)};
	*(Traits *) extend(&inverter->sections[SECTION_TRAITS], sizeof(Traits)) = traits;
	APPEND(&inverter->sections[SECTION_CEILINGS], uint8, prior_ceiling(&traits));
	APPEND(&inverter->sections[SECTION_GROUPS], Groups, place, labels);
	APPEND(&inverter->sections[SECTION_KEYS], int64, entry->key);
	APPEND(&inverter->sections[SECTION_STATES], uint8,
		   entry->removed ? STATE_REMOVED : STATE_PRESENT);
	add_name(inverter, entry);

	census->entries++;
	census->name_words += traits.name_words;
	census->body_words += traits.body_words;
	if (header->entries++ == 0)
		header->first_key = entry->key;
	header->last_key = entry->key;
}

/* Returns the size of their postings. */
static uint32
make_terms(Inverter *inverter)
{
	StringInfo bytes = &inverter->sections[SECTION_TERM_BYTES];
	uint32 postings = 0;

	for (uint32 i = 0; i < inverter->words.count; i++)
	{
		Span word = numbered(&inverter->words, i);
		Span stem = word_stem(word);
		uint32 count = ITEMS(Tally, inverter->tallies)[i].count;
		bool is_dense = count >= 8 && count * DENSE_SHARE >= inverter->header.entries;
		Term *term =
			memset(extend(&inverter->sections[SECTION_TERMS], sizeof(Term)), 0, sizeof(Term));

		CHECK_FOR_INTERRUPTS();
		*term = (Term){bytes->len,	postings,	 0,		letters_of(word),
					   word.length, stem.length, false, is_dense};
		appendBinaryStringInfo(bytes, word.text, word.length);
		appendBinaryStringInfo(bytes, stem.text, stem.length);
		APPEND(&inverter->signposts, Signpost, lead_hash(LEAD_STEM, stem), i);
		postings += is_dense ? PADDED(inverter->header.entries) : SHORTALIGN(3 * count);
	}
	return postings;
}

static void
deal_postings(Inverter *inverter, uint32 size)
{
	char *bytes = memset(extend(&inverter->sections[SECTION_POSTINGS], (int) size), 0, size);
	Term *terms = ITEMS(Term, inverter->sections[SECTION_TERMS]);

	for (uint32 i = 0; i < ITEM_COUNT(Posting, inverter->postings); i++)
	{
		Posting posting = ITEMS(Posting, inverter->postings)[i];
		Term *term = &terms[posting.term];
		uint8 *own = (uint8 *) bytes + term->postings;

		if (term->is_dense)
			own[posting.entry] = posting.code;
		else
		{
			((uint16 *) own)[term->count] = posting.entry;
			own[2 * ITEMS(Tally, inverter->tallies)[posting.term].count + term->count] =
				posting.code;
		}
		term->count++;
		term->is_in_names |= (posting.code & (CODE_IN_NAME | CODE_IN_COLUMN)) != 0;
	}
	pfree(inverter->postings.data);
}

static void
add_grams(Inverter *inverter)
{
	for (uint32 i = 0; i < inverter->words.count; i++)
	{
		Span word = numbered(&inverter->words, i);

		if (!ITEMS(Term, inverter->sections[SECTION_TERMS])[i].is_in_names ||
			word.length < GRAM_BYTES + INSIDE_MARGIN || word_is_number(word))
			continue;
		for (int at = 0; at + GRAM_BYTES <= word.length; at++)
			APPEND(&inverter->signposts, Signpost,
				   lead_hash(LEAD_GRAM, (Span){word.text + at, GRAM_BYTES}), i);
	}
}

/* In a bucket, signposts stay in the order in which they were added. */
static void
make_buckets(Inverter *inverter)
{
	const Signpost *signposts = ITEMS(Signpost, inverter->signposts);
	uint32 count = ITEM_COUNT(Signpost, inverter->signposts);
	uint32 buckets = pg_nextpower2_32(count / 8 + 1);
	int size = (int) ((buckets + 1) * sizeof(uint32));
	uint32 *starts = memset(extend(&inverter->sections[SECTION_BUCKETS], size), 0, size);
	char *sorted = extend(&inverter->sections[SECTION_BUCKET_BYTES], inverter->signposts.len);

	for (uint32 i = 0; i < count; i++)
		starts[signposts[i].hash & (buckets - 1)] += sizeof(Signpost);
	for (uint32 i = 1; i <= buckets; i++)
		starts[i] += starts[i - 1];
	for (uint32 i = count; i-- > 0;)
	{
		uint32 *start = &starts[signposts[i].hash & (buckets - 1)];

		*start -= sizeof(Signpost);
		*(Signpost *) (sorted + *start) = signposts[i];
	}
	inverter->header.buckets = buckets;
}

static uint32
adopt_list(Inverter *inverter, Section list, const Numbering *numbering)
{
	appendBinaryStringInfo(&inverter->sections[list], (char *) numbering->starts,
						   (int) ((numbering->count + 1) * sizeof(uint32)));
	inverter->sections[list + 1] = numbering->bytes;
	return numbering->count;
}

static const Header *
make_image(Inverter *inverter)
{
	Header *header = &inverter->header;
	char *image;

	deal_postings(inverter, make_terms(inverter));
	add_grams(inverter);
	make_buckets(inverter);
	header->terms = inverter->words.count;
	header->values = adopt_list(inverter, SECTION_VALUES, &inverter->values);
	header->sets = adopt_list(inverter, SECTION_SETS, &inverter->sets);

	header->starts[0] = sizeof(Header);
	for (int i = 0; i < SECTION_COUNT; i++)
		header->starts[i + 1] = header->starts[i] + PADDED(inverter->sections[i].len);
	image = palloc0(header->starts[SECTION_COUNT]);
	memcpy(image, header, sizeof(Header));
	for (int i = 0; i < SECTION_COUNT; i++)
		memcpy(image + header->starts[i], inverter->sections[i].data, inverter->sections[i].len);
	return (Header *) image;
}

static bool
is_full(const Inverter *inverter)
{
	return inverter->header.entries == SEGMENT_ENTRIES || inverter->sets.count >= PG_UINT16_MAX ||
		   ITEM_COUNT(Posting, inverter->postings) >= SEGMENT_POSTINGS ||
		   inverter->words.count >= SEGMENT_TERMS ||
		   inverter->values.bytes.len + inverter->sets.bytes.len >= SEGMENT_TEXT_BYTES;
}

void
invert_entries(const Keys *keys, ImageTaker take, void *argument)
{
	MemoryContext for_segment = scratch_begin();

	for (int64 next = 0; next < keys->count; scratch_reset(for_segment))
	{
		EntryReader *reader = entries_begin(true);
		MemoryContext for_entry;
		Inverter inverter;
		Entry entry;

		begin_segment(&inverter);
		for (for_entry = scratch_begin(); next < keys->count && !is_full(&inverter);
			 scratch_reset(for_entry))
		{
			if (entries_read(reader, keys->items[next++], true, &entry))
				add_entry(&inverter, &entry);
		}
		scratch_end(for_entry);
		entries_end(reader);
		if (inverter.header.entries > 0)
			take(argument, make_image(&inverter));
	}
	scratch_end(for_segment);
}
