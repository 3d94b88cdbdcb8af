/*
 * highlight.c
 *		Showing where a hit matched, as escaped HTML with <em>.
 */
#include "postgres.h"

#include "search/search.h"
#include "text/utf8.h"

#define FRAGMENTS_PER_FIELD 5
#define FRAGMENT_BYTES 240
#define LEAD_IN_BYTES 60
#define MARKS_PER_FRAGMENT 64
#define ELLIPSIS "\xE2\x80\xA6"

static const char *const field_keys[FIELD_COUNT] = {
	[FIELD_NAME] = "name",
	[FIELD_PATH] = "path",
	[FIELD_DESCRIPTION] = "description",
	[FIELD_COMMENT] = "comment",
	[FIELD_TAG] = "tags",
	[FIELD_TERM] = "glossary_terms",
	[FIELD_SYNONYM] = "synonyms",
	[FIELD_BODY] = "body",
	[FIELD_COLUMN] = "columns",
	[FIELD_COLUMN_DESCRIPTION] = "column_descriptions",
	[FIELD_COLUMN_TAG] = "column_tags",
	[FIELD_COLUMN_TERM] = "column_terms",
};

typedef struct Marker
{
	const SearchQuery *query;
	Fit least; /* that counts in this passage */
	uint32 letters[2 * MAX_QUERY_WORDS];
	int letter_sets;
	int count;
	Span marks[MARKS_PER_FRAGMENT];
} Marker;

static const char *
end_of(Span span)
{
	return span.text + span.length;
}

/* Marks that overlap or touch become one. */
static void
add_mark(Marker *marker, Span mark)
{
	while (marker->count > 0 && end_of(marker->marks[marker->count - 1]) >= mark.text)
	{
		Span last = marker->marks[--marker->count];
		const char *start = Min(last.text, mark.text);

		mark = (Span){start, (int) (Max(end_of(last), end_of(mark)) - start)};
	}
	if (marker->count < MARKS_PER_FRAGMENT)
		marker->marks[marker->count++] = mark;
}

static void
mark_word(void *argument, const Word *word)
{
	Marker *marker = argument;

	/* What fits inside a camelCase word has mostly marked one of its parts already. */
	bool has_marked_part = word->role == WORD_JOINED && marker->count > 0 &&
						   end_of(marker->marks[marker->count - 1]) > word->written.text;
	Fit least = has_marked_part ? FIT_WHOLE : marker->least;

	for (int i = 0; i < marker->query->count; i++)
	{
		if (clause_fit(&marker->query->clauses[i], word->folded, (Span){0}) >= least)
		{
			add_mark(marker, word->written);
			return;
		}
	}
}

static void
append_escaped(StringInfo out, const char *from, const char *to)
{
	static const char *const entities[PG_UINT8_MAX + 1] = {
		['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};

	for (; from < to; from++)
	{
		if (entities[(unsigned char) *from] != NULL)
			appendStringInfoString(out, entities[(unsigned char) *from]);
		else
			appendStringInfoCharMacro(out, *from);
	}
}

/* All of a short text; of a long one, what lies around its first mark. */
static Span
window_of(Span text, Span mark)
{
	size_t before = mark.text - text.text;
	const char *start = text.text;

	if (text.length <= FRAGMENT_BYTES)
		return text;
	if (before > LEAD_IN_BYTES)
	{
		const char *space;

		start += utf8_clip(text.text, text.length, before - LEAD_IN_BYTES);
		space = memchr(start, ' ', mark.text - start);
		start = space != NULL ? space + 1 : start;
	}
	return (Span){start, (int) utf8_clip(start, end_of(text) - start, FRAGMENT_BYTES)};
}

static char *
fragment_of(Span text, const Marker *marker)
{
	Span window = window_of(text, marker->marks[0]);
	const char *at = window.text;
	StringInfoData out;

	initStringInfo(&out);
	if (window.text > text.text)
		appendStringInfoString(&out, ELLIPSIS);
	for (int i = 0; i < marker->count && marker->marks[i].text < end_of(window); i++)
	{
		append_escaped(&out, at, marker->marks[i].text);
		at = Min(end_of(marker->marks[i]), end_of(window));
		appendStringInfoString(&out, "<em>");
		append_escaped(&out, marker->marks[i].text, at);
		appendStringInfoString(&out, "</em>");
	}
	append_escaped(&out, at, end_of(window));
	if (end_of(window) < end_of(text))
		appendStringInfoString(&out, ELLIPSIS);
	return out.data;
}

/* This spares most names of columns the splitting.  Other letters than ASCII's may fold to any. */
static bool
may_fit(const Marker *marker, Span text)
{
	uint32 letters = letters_of(text);
	char bits = 0;

	for (int i = 0; i < marker->letter_sets; i++)
	{
		if ((letters & marker->letters[i]) == marker->letters[i])
			return true;
	}
	for (int i = 0; i < text.length; i++)
		bits |= text.text[i];
	return IS_HIGHBIT_SET(bits);
}

/* A comment is shown as the description where none was written. */
static Field
shown_as(const Entry *entry, const Passage *passage)
{
	if (passage->field == FIELD_COMMENT && passage->text.text == entry->description.text)
		return FIELD_DESCRIPTION;
	return passage->field == FIELD_COLUMN_COMMENT ? FIELD_COLUMN_DESCRIPTION : passage->field;
}

void
highlights_build(const SearchQuery *query, const Entry *entry, Builder *out)
{
	const char *fragments[FIELD_COUNT][FRAGMENTS_PER_FIELD];
	int counts[FIELD_COUNT] = {0};
	Marker marker = {.query = query};

	marker.letter_sets = query_letters(query, marker.letters);
	for (int i = 0; i < entry->passage_count && query->count > 0; i++)
	{
		const Passage *passage = &entry->passages[i];
		Field field = shown_as(entry, passage);

		if (counts[field] == FRAGMENTS_PER_FIELD || !may_fit(&marker, passage->text))
			continue;
		marker.least = field == FIELD_NAME || field == FIELD_COLUMN ? FIT_INSIDE : FIT_WHOLE;
		marker.count = 0;
		words_split(passage->text, mark_word, &marker);
		if (marker.count > 0)
			fragments[field][counts[field]++] = fragment_of(passage->text, &marker);
	}

	build_object(out, "highlights");
	for (int field = 0; field < FIELD_COUNT; field++)
	{
		if (counts[field] > 0)
			build_strings(out, field_keys[field], fragments[field], counts[field]);
	}
	build_end(out);
}
