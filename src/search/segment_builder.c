/*
 * segment_builder.c
 *		Building the images of index segments from search entries.
 *
 * Entries are added in key order. Their words are interned as terms, and their postings are
 * collected in one flat array. When the segment is full, the number of postings of each term is
 * known, so a second pass moves each posting to its term's list. format.h explains these words, and
 * has the layout of the resulting bytes, the "image".
 */
#include "postgres.h"

#include <math.h>

#include "port/pg_bitutils.h"

#include "base/scratch.h"
#include "search/entry_reader.h"
#include "search/interner.h"
#include "search/segment_builder.h"
#include "search/static_score.h"
#include "text/utf8.h"

/* A segment ends at any of these limits, which bound the memory that building it takes. */
#define SEGMENT_POSTINGS 6000000
#define SEGMENT_TERMS 500000
#define SEGMENT_TEXT_BYTES (16 * 1024 * 1024)

/* A term gets dense postings if at least one entry in this many has it. */
#define DENSE_RATIO 6

/* The popularity factor reaches 1 at this many calls in 30 days. */
#define MAX_COUNTED_CALLS 1000

/* What one occurrence of a word in each field adds to its posting's code. */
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

/* What has been collected for one term so far. */
typedef struct TermTally
{
	uint32 count; /* of postings */
	uint32 last;  /* the position of its latest posting */
} TermTally;

typedef struct SegmentBuilder
{
	SegmentHeader header;
	StringInfoData sections[SECTION_COUNT];
	Interner words;			   /* numbers the terms */
	Interner values;		   /* numbers the facet values */
	Interner sets;			   /* numbers the sets of facet values */
	StringInfoData tallies;	   /* a TermTally for each term */
	StringInfoData postings;   /* Postings, in the order of their entries */
	StringInfoData hash_items; /* SegmentHashItems, not yet in buckets */

	/* State for add_word, about the entry and the text that are being added. */
	uint32 first_posting; /* the position of the entry's first posting */
	uint8 code;			  /* of the text's field */
	int64 *word_count;	  /* the counter of name words, or of body words */
} SegmentBuilder;

/* These use a StringInfo as a growing array of any type. */
#define ITEMS(type, list) ((type *) (list).data)
#define ITEM_COUNT(type, list) ((uint32) ((list).len / sizeof(type)))
#define APPEND(list, type, ...) (*(type *) extend(list, sizeof(type)) = (type){__VA_ARGS__})

/* Lengthen an array by some uninitialized bytes, and return a pointer to them. */
static inline void *
extend(StringInfo list, int bytes)
{
	if (list->len + bytes >= list->maxlen)
		enlargeStringInfo(list, bytes);
	list->len += bytes;
	return list->data + list->len - bytes;
}

static void
begin_segment(SegmentBuilder *builder)
{
	*builder = (SegmentBuilder){0};
	for (int i = 0; i < SECTION_COUNT; i++)
		initStringInfo(&builder->sections[i]);
	APPEND(&builder->sections[SECTION_NAMES], uint32, 0);
	interner_init(&builder->words);
	interner_init(&builder->values);
	interner_init(&builder->sets);
	initStringInfo(&builder->tallies);
	initStringInfo(&builder->postings);
	initStringInfo(&builder->hash_items);
}

/* Record one occurrence of a word.  An entry has one posting for it, however often it occurs. */
static void
add_word(void *argument, const SearchWord *word)
{
	SegmentBuilder *builder = argument;
	uint32 term = interner_add(&builder->words, word->folded);
	TermTally *tally;

	Assert(word->folded.length <= MAX_WORD_BYTES);
	Assert(term <= ITEM_COUNT(TermTally, builder->tallies));
	*builder->word_count += word->role == WORD_PLAIN;
	if (term == ITEM_COUNT(TermTally, builder->tallies))
		APPEND(&builder->tallies, TermTally, 0, 0);
	tally = &ITEMS(TermTally, builder->tallies)[term];
	if (tally->count > 0 && tally->last >= builder->first_posting)
	{
		Posting *posting = &ITEMS(Posting, builder->postings)[tally->last];

		posting->code = code_sum(posting->code, builder->code);
		return;
	}
	*tally = (TermTally){tally->count + 1, ITEM_COUNT(Posting, builder->postings)};
	APPEND(&builder->postings, Posting, term, builder->header.entries, builder->code);
}

/* Return the number of a set of facet values, adding the set and its values if they are new. */
static uint32
intern_set(SegmentBuilder *builder, const List *values)
{
	uint32 *members = palloc(list_length(values) * sizeof(uint32));

	for (int i = 0; i < list_length(values); i++)
		members[i] = interner_add(&builder->values, span_of(list_nth(values, i)));
	Assert(builder->sets.count <= PG_UINT16_MAX);
	return interner_add(&builder->sets,
						(TextSpan){(char *) members, list_length(values) * (int) sizeof(uint32)});
}

static uint8
quantize_factor(double factor)
{
	return (uint8) rint(FACTOR_STEPS * Min(factor, 1));
}

/* Store the reference or name by which exact matches and access checks identify an entry. */
static void
add_name(SegmentBuilder *builder, const SearchEntry *entry)
{
	StringInfo names = &builder->sections[SECTION_NAME_BYTES];
	TextSpan name = entry->connection != NULL ? entry->ref : entry->name;

	appendBinaryStringInfo(names, name.text, name.length);
	APPEND(&builder->sections[SECTION_NAMES], uint32, names->len);
	APPEND(&builder->hash_items, SegmentHashItem,
		   segment_hash(HASHED_NAME, span_of(utf8_lower(span_copy(entry->name).text))),
		   builder->header.entries);
}

static void
add_entry(SegmentBuilder *builder, const SearchEntry *entry)
{
	SegmentHeader *header = &builder->header;
	CorpusStats *stats = &header->stats[entry->removed];
	uint16 location = intern_set(builder, entry->location_facets);
	uint16 curated = intern_set(builder, entry->curated_facets);
	int64 name_words = 0;
	int64 body_words = 0;
	EntryFeatures features;

	Assert(header->entries < SEGMENT_ENTRIES);
	Assert(header->entries == 0 || entry->key > header->last_key);
	builder->first_posting = ITEM_COUNT(Posting, builder->postings);
	for (int i = 0; i < entry->text_count; i++)
	{
		const FieldText *field_text = &entry->texts[i];

		builder->code = field_codes[field_text->field];
		builder->word_count = field_text->field == FIELD_NAME ? &name_words : &body_words;
		words_split(field_text->text, add_word, builder);
	}
	builder->word_count = NULL;

	features = (EntryFeatures){
		.body_words = Min(body_words, PG_UINT16_MAX),
		.changed_day = (uint16) (entry->changed_at / USECS_PER_DAY),
		.name_words = Min(name_words, MAX_NAME_WORDS),
		.popularity = quantize_factor(log1p((double) entry->calls) / log1p(MAX_COUNTED_CALLS)),
		.quality = quantize_factor(entry->quality),
		.completeness = quantize_factor(entry->completeness)};
	*(EntryFeatures *) extend(&builder->sections[SECTION_FEATURES], sizeof(EntryFeatures)) =
		features;
	APPEND(&builder->sections[SECTION_SCORE_BOUNDS], uint8, static_score_bound(&features));
	APPEND(&builder->sections[SECTION_SET_IDS], FacetSetIds, location, curated);
	APPEND(&builder->sections[SECTION_ROWS], EntryRows, entry->rows.dataset, entry->rows.subject);
	APPEND(&builder->sections[SECTION_KEYS], int64, entry->key);
	APPEND(&builder->sections[SECTION_STATES], uint8,
		   entry->removed ? STATE_REMOVED : STATE_PRESENT);
	add_name(builder, entry);

	stats->entries++;
	stats->name_words += features.name_words;
	stats->body_words += features.body_words;
	if (header->entries++ == 0)
		header->first_key = entry->key;
	header->last_key = entry->key;
}

/*
 * Build the term dictionary, and return the size of all postings.  Each term's count starts at
 * 0, since write_postings uses it as the position of the term's next posting.
 */
static uint32
make_terms(SegmentBuilder *builder)
{
	StringInfo bytes = &builder->sections[SECTION_TERM_BYTES];
	uint32 postings = 0;

	for (uint32 i = 0; i < builder->words.count; i++)
	{
		TextSpan word = interner_get(&builder->words, i);
		TextSpan stem = word_stem(word);
		uint32 count = ITEMS(TermTally, builder->tallies)[i].count;
		bool is_dense = count >= 8 && count * DENSE_RATIO >= builder->header.entries;
		IndexTerm *term = memset(extend(&builder->sections[SECTION_TERMS], sizeof(IndexTerm)), 0,
								 sizeof(IndexTerm));

		CHECK_FOR_INTERRUPTS();
		Assert(stem.length <= PG_UINT8_MAX && postings % sizeof(uint16) == 0);
		*term = (IndexTerm){bytes->len,	 postings,	  0,	 letters_of(word),
							word.length, stem.length, false, is_dense};
		appendBinaryStringInfo(bytes, word.text, word.length);
		appendBinaryStringInfo(bytes, stem.text, stem.length);
		APPEND(&builder->hash_items, SegmentHashItem, segment_hash(HASHED_STEM, stem), i);
		postings += is_dense ? PADDED(builder->header.entries) : SHORTALIGN(3 * count);
	}
	return postings;
}

/* Move the collected postings to their terms' lists, which take "size" bytes in all. */
static void
write_postings(SegmentBuilder *builder, uint32 size)
{
	char *bytes = memset(extend(&builder->sections[SECTION_POSTINGS], (int) size), 0, size);
	IndexTerm *terms = ITEMS(IndexTerm, builder->sections[SECTION_TERMS]);

	for (uint32 i = 0; i < ITEM_COUNT(Posting, builder->postings); i++)
	{
		Posting posting = ITEMS(Posting, builder->postings)[i];
		IndexTerm *term = &terms[posting.term];
		uint8 *own = (uint8 *) bytes + term->postings;

		Assert(posting.entry < builder->header.entries && posting.code != 0);
		Assert(term->count < ITEMS(TermTally, builder->tallies)[posting.term].count);
		if (term->is_dense)
			own[posting.entry] = posting.code;
		else
		{
			Assert(term->postings + 3 * (term->count + 1) <= size);
			Assert(term->count == 0 || ((uint16 *) own)[term->count - 1] < posting.entry);
			((uint16 *) own)[term->count] = posting.entry;
			own[2 * ITEMS(TermTally, builder->tallies)[posting.term].count + term->count] =
				posting.code;
		}
		term->count++;
		term->is_in_names |= (posting.code & (CODE_IN_NAME | CODE_IN_COLUMN)) != 0;
	}
	pfree(builder->postings.data);
}

/* Hash every run of GRAM_BYTES bytes of the words in names, for searches inside words. */
static void
add_grams(SegmentBuilder *builder)
{
	for (uint32 i = 0; i < builder->words.count; i++)
	{
		TextSpan word = interner_get(&builder->words, i);

		if (!ITEMS(IndexTerm, builder->sections[SECTION_TERMS])[i].is_in_names ||
			word.length < GRAM_BYTES + INSIDE_MARGIN || word_is_number(word))
			continue;
		for (int at = 0; at + GRAM_BYTES <= word.length; at++)
			APPEND(&builder->hash_items, SegmentHashItem,
				   segment_hash(HASHED_GRAM, (TextSpan){word.text + at, GRAM_BYTES}), i);
	}
}

/* Sort the hash items into buckets with a counting sort, which preserves their order. */
static void
make_buckets(SegmentBuilder *builder)
{
	const SegmentHashItem *hash_items = ITEMS(SegmentHashItem, builder->hash_items);
	uint32 count = ITEM_COUNT(SegmentHashItem, builder->hash_items);
	uint32 buckets = pg_nextpower2_32(count / 8 + 1);
	int size = (int) ((buckets + 1) * sizeof(uint32));
	uint32 *starts = memset(extend(&builder->sections[SECTION_BUCKETS], size), 0, size);
	char *sorted = extend(&builder->sections[SECTION_BUCKET_BYTES], builder->hash_items.len);

	for (uint32 i = 0; i < count; i++)
		starts[hash_items[i].hash & (buckets - 1)] += sizeof(SegmentHashItem);
	for (uint32 i = 1; i <= buckets; i++)
		starts[i] += starts[i - 1];
	for (uint32 i = count; i-- > 0;)
	{
		uint32 *start = &starts[hash_items[i].hash & (buckets - 1)];

		*start -= sizeof(SegmentHashItem);
		*(SegmentHashItem *) (sorted + *start) = hash_items[i];
	}
	Assert(starts[0] == 0 && starts[buckets] == count * sizeof(SegmentHashItem));
	builder->header.buckets = buckets;
}

/* Make an interner's strings the items of a list.  Returns how many there are. */
static uint32
store_list(SegmentBuilder *builder, SegmentSection list, const Interner *interner)
{
	appendBinaryStringInfo(&builder->sections[list], (char *) interner->starts,
						   (int) ((interner->count + 1) * sizeof(uint32)));
	builder->sections[list + 1] = interner->bytes;
	return interner->count;
}

/* Finish the remaining sections, and join them all into one image. */
static const SegmentHeader *
make_image(SegmentBuilder *builder)
{
	SegmentHeader *header = &builder->header;
	char *image;

	write_postings(builder, make_terms(builder));
	add_grams(builder);
	make_buckets(builder);
	header->terms = builder->words.count;
	header->values = store_list(builder, SECTION_VALUES, &builder->values);
	header->sets = store_list(builder, SECTION_SETS, &builder->sets);

	Assert(ITEM_COUNT(int64, builder->sections[SECTION_KEYS]) == header->entries);
	Assert(ITEM_COUNT(uint32, builder->sections[SECTION_NAMES]) == header->entries + 1);
	Assert(ITEM_COUNT(IndexTerm, builder->sections[SECTION_TERMS]) == header->terms);
	header->starts[0] = sizeof(SegmentHeader);
	for (int i = 0; i < SECTION_COUNT; i++)
		header->starts[i + 1] = header->starts[i] + PADDED(builder->sections[i].len);
	image = palloc0(header->starts[SECTION_COUNT]);
	memcpy(image, header, sizeof(SegmentHeader));
	for (int i = 0; i < SECTION_COUNT; i++)
		memcpy(image + header->starts[i], builder->sections[i].data, builder->sections[i].len);
	return (SegmentHeader *) image;
}

/*
 * Return whether the segment can take no more entries. Sets of facet values have uint16 numbers,
 * and one entry may add two sets, so two numbers must be left.
 */
static bool
is_full(const SegmentBuilder *builder)
{
	return builder->header.entries == SEGMENT_ENTRIES || builder->sets.count >= PG_UINT16_MAX ||
		   ITEM_COUNT(Posting, builder->postings) >= SEGMENT_POSTINGS ||
		   builder->words.count >= SEGMENT_TERMS ||
		   builder->values.bytes.len + builder->sets.bytes.len >= SEGMENT_TEXT_BYTES;
}

void
segments_build(const EntryKeys *keys, ImageCallback callback, void *argument)
{
	MemoryContext for_segment = scratch_begin();

	Assert(keys_are_sorted(keys));
	for (int64 next = 0; next < keys->count; scratch_reset(for_segment))
	{
		EntryReader *reader = entry_reader_begin(true);
		MemoryContext for_entry;
		SegmentBuilder builder;
		SearchEntry entry;

		begin_segment(&builder);
		for (for_entry = scratch_begin(); next < keys->count && !is_full(&builder);
			 scratch_reset(for_entry))
		{
			if (entry_read(reader, keys->items[next++], NULL, &entry))
				add_entry(&builder, &entry);
		}
		scratch_end(for_entry);
		entry_reader_end(reader);
		if (builder.header.entries > 0)
			callback(argument, make_image(&builder));
	}
	scratch_end(for_segment);
}
