/*
 * highlight.c
 *		Snippets that show where a hit matched, as escaped HTML with <em>.
 *
 * The index has no word positions, so the hit's text is split into words again, and each word is
 * compared with the query.
 */
#include "postgres.h"

#include "search/search.h"
#include "text/utf8.h"

#define SNIPPETS_PER_FIELD 5
#define SNIPPET_BYTES 240

/* About this much of a long text is shown before its first match. */
#define CONTEXT_BYTES 60
#define MARKS_PER_SNIPPET 64
#define ELLIPSIS "\xE2\x80\xA6"

/* Each field's key in "highlights".  See shown_as for FIELD_COLUMN_COMMENT. */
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

/* What a text must contain to be worth splitting into words. */
typedef struct TextFilter
{
	TextSpan prefixes[2 * MAX_QUERY_WORDS]; /* from query_prefixes */
	int count;
	bool starts[PG_UINT8_MAX + 1]; /* true for their first bytes in either case, and beyond ASCII */
} TextFilter;

/* The state of marking the matches in one text. */
typedef struct Highlighter
{
	const SearchQuery *query;
	WordMatch weakest_match; /* the weakest kind of match that counts in this field */
	int count;
	TextSpan marks[MARKS_PER_SNIPPET]; /* the ranges to put in <em>, in order */
} Highlighter;

static const char *
end_of(TextSpan span)
{
	return span.text + span.length;
}

/* Add a range to highlight.  Ranges that overlap or touch are joined. */
static void
add_mark(Highlighter *highlighter, TextSpan mark)
{
	while (highlighter->count > 0 &&
		   end_of(highlighter->marks[highlighter->count - 1]) >= mark.text)
	{
		TextSpan last = highlighter->marks[--highlighter->count];
		const char *start = Min(last.text, mark.text);

		mark = (TextSpan){start, (int) (Max(end_of(last), end_of(mark)) - start)};
	}
	if (highlighter->count < MARKS_PER_SNIPPET)
		highlighter->marks[highlighter->count++] = mark;
}

/* Highlight a word if it matches any clause. */
static void
mark_word(void *argument, const SearchWord *word)
{
	Highlighter *highlighter = argument;

	/*
	 * A camelCase word comes after its parts.  If one of them is marked already, a match inside
	 * the whole word is probably the same one, and must not widen the mark.
	 */
	bool has_marked_part = word->role == WORD_JOINED && highlighter->count > 0 &&
						   end_of(highlighter->marks[highlighter->count - 1]) > word->written.text;
	WordMatch weakest_match = has_marked_part ? MATCH_WHOLE : highlighter->weakest_match;

	for (int i = 0; i < highlighter->query->count; i++)
	{
		if (clause_match(&highlighter->query->clauses[i], word->folded, (TextSpan){0}) >=
			weakest_match)
		{
			add_mark(highlighter, word->written);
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

/* Return the part of a text to show: all of a short one, or else what surrounds the mark. */
static TextSpan
window_of(TextSpan text, TextSpan mark)
{
	size_t before = mark.text - text.text;
	const char *start = text.text;

	if (text.length <= SNIPPET_BYTES)
		return text;
	if (before > CONTEXT_BYTES)
	{
		const char *space;

		start += utf8_clip(text.text, text.length, before - CONTEXT_BYTES);
		space = memchr(start, ' ', mark.text - start);
		start = space != NULL ? space + 1 : start;
	}
	return (TextSpan){start, (int) utf8_clip(start, end_of(text) - start, SNIPPET_BYTES)};
}

/* Return the HTML for a text that has at least one mark. */
static char *
make_snippet(TextSpan text, const Highlighter *highlighter)
{
	TextSpan window = window_of(text, highlighter->marks[0]);
	const char *at = window.text;
	StringInfoData out;

	initStringInfo(&out);
	if (window.text > text.text)
		appendStringInfoString(&out, ELLIPSIS);
	for (int i = 0; i < highlighter->count && highlighter->marks[i].text < end_of(window); i++)
	{
		Assert(at <= highlighter->marks[i].text);
		append_escaped(&out, at, highlighter->marks[i].text);
		at = Min(end_of(highlighter->marks[i]), end_of(window));
		appendStringInfoString(&out, "<em>");
		append_escaped(&out, highlighter->marks[i].text, at);
		appendStringInfoString(&out, "</em>");
	}
	append_escaped(&out, at, end_of(window));
	if (end_of(window) < end_of(text))
		appendStringInfoString(&out, ELLIPSIS);
	return out.data;
}

static void
filter_init(TextFilter *filter, const SearchQuery *query)
{
	filter->count = query_prefixes(query, filter->prefixes);
	memset(filter->starts, false, HIGHBIT);
	memset(filter->starts + HIGHBIT, true, HIGHBIT);
	for (int i = 0; i < filter->count; i++)
	{
		unsigned char first = filter->prefixes[i].text[0];

		filter->starts[first] = filter->starts[pg_ascii_toupper(first)] = true;
	}
}

static bool
starts_in_any_case(TextSpan text, TextSpan lower)
{
	int same = 0;

	while (same < Min(text.length, lower.length) &&
		   pg_ascii_tolower(text.text[same]) == (unsigned char) lower.text[same])
		same++;
	return same == lower.length;
}

/*
 * Return false if a text cannot match, which saves splitting most column names.  Text that is not
 * ASCII always passes, since case folding may turn it into any letters.
 */
static bool
may_match(const TextFilter *filter, TextSpan text)
{
	for (const char *at = text.text; at < end_of(text); at++)
	{
		if (!filter->starts[(unsigned char) *at])
			continue;
		if (IS_HIGHBIT_SET(*at))
			return true;
		for (int i = 0; i < filter->count; i++)
		{
			if (starts_in_any_case((TextSpan){at, (int) (end_of(text) - at)}, filter->prefixes[i]))
				return true;
		}
	}
	return false;
}

/*
 * Return the field under which a text is shown.  A source's comment counts as the description if
 * there is no curated one, and a column's comment always does.
 */
static EntryField
shown_as(const SearchEntry *entry, const FieldText *field_text)
{
	if (field_text->field == FIELD_COMMENT && field_text->text.text == entry->description.text)
		return FIELD_DESCRIPTION;
	return field_text->field == FIELD_COLUMN_COMMENT ? FIELD_COLUMN_DESCRIPTION : field_text->field;
}

void
highlights_build(const SearchQuery *query, const SearchEntry *entry, JsonbBuilder *out)
{
	const char *snippets[FIELD_COUNT][SNIPPETS_PER_FIELD];
	int counts[FIELD_COUNT] = {0};
	Highlighter highlighter = {.query = query};
	TextFilter filter;

	filter_init(&filter, query);
	for (int i = 0; i < entry->text_count && query->count > 0; i++)
	{
		const FieldText *field_text = &entry->texts[i];
		EntryField field = shown_as(entry, field_text);

		if (counts[field] == SNIPPETS_PER_FIELD || !may_match(&filter, field_text->text))
			continue;
		highlighter.weakest_match =
			field == FIELD_NAME || field == FIELD_COLUMN ? MATCH_INSIDE : MATCH_WHOLE;
		highlighter.count = 0;
		words_split(field_text->text, mark_word, &highlighter);
		if (highlighter.count > 0)
			snippets[field][counts[field]++] = make_snippet(field_text->text, &highlighter);
	}

	build_object(out, "highlights");
	for (int field = 0; field < FIELD_COUNT; field++)
	{
		if (counts[field] > 0)
			build_strings(out, field_keys[field], snippets[field], counts[field]);
	}
	build_end(out);
}
