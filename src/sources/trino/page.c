/*
 * page.c
 *		Parsing one page of Trino's answer to a query into its rows and its other members.
 *
 * A scan reads a row for each column of the source. Building a json-c tree of those rows would take
 * a third of its time, and PostgreSQL's JSON lexer a ninth. So the rows are read here, and json-c
 * parses only the rest of the page.
 *
 * This file reads only "plain" rows, which are lists of strings, small natural numbers and nulls.
 * A page with anything else, or with any error, is left to json-c as a whole. So json-c alone
 * decides what is accepted, how ill-formed text is repaired, and how an error is worded.
 * test/fuzz/fuzz_trino.c checks that both ways give the same result.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/trino/page.h"
#include "text/utf8.h"

/*
 * The most values, and the most rows, that a plain page may have.  This bounds its memory, and is
 * below what jsonc_parse() refuses as too large.
 */
#define MAX_PLAIN_VALUES (1 << 21)
#define MAX_PLAIN_ROWS (1 << 20)

#define FIRST_CAPACITY 256

/* A number with this many digits always fits an int64. */
#define MAX_PLAIN_DIGITS 18

#define DATA_KEY "\"data\""

/*
 * The functions below take a position in a copy of the page, which ends with its only NUL.  They
 * return the position after what they have read, or NULL if the page is not plain.
 */

static inline char *
skip_space(char *at)
{
	while ((unsigned char) *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
		at++;
	return at;
}

/* Skip the string that starts here.  Sets *has_escapes if it has any. */
static inline char *
skip_string(char *at, bool *has_escapes)
{
	Assert(*at == '"');
	for (at++; *at != '"'; at++)
	{
		if (*at == '\\')
		{
			*has_escapes = true;
			at++;
		}
		if ((unsigned char) *at < ' ')
			return NULL;
	}
	return at + 1;
}

/* Return where the key of the page's member "data" starts, or NULL if there is none. */
static char *
find_data_key(char *at)
{
	int64 depth = 0;
	bool has_escapes = false;

	while (at != NULL && *at != '\0')
	{
		CHECK_FOR_INTERRUPTS();
		if (depth == 1 && strncmp(at, DATA_KEY, strlen(DATA_KEY)) == 0)
			return at;
		depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		at = *at == '"' ? skip_string(at, &has_escapes) : at + 1;
	}
	return NULL;
}

/* Read a string.  One without escapes stays where it is, with a NUL over its closing quote. */
static inline char *
read_string(char *at, TrinoValue *value)
{
	bool has_escapes = false;
	char *end = skip_string(at, &has_escapes);
	JsonValue *string;
	JsonProblem problem;

	if (end == NULL)
		return NULL;
	if (!has_escapes)
	{
		end[-1] = '\0';
		value->text = at + 1;
	}
	else if (jsonc_parse(at, end - at, &string, &problem))
		value->text = jsonc_text(string);
	return value->text != NULL ? end : NULL;
}

static inline char *
read_value(char *at, TrinoValue *value)
{
	const char *start = at;

	*value = (TrinoValue){0};
	if (*at == '"')
		return read_string(at, value);
	if (at[0] == 'n' && at[1] == 'u' && at[2] == 'l' && at[3] == 'l')
		return at + 4;
	if (*at == '0')
		return at + 1;

	/* What is left of a longer number, or of a fraction, makes read_row fail. */
	while (*at >= '0' && *at <= '9' && at - start < MAX_PLAIN_DIGITS)
		value->integer = 10 * value->integer + (*at++ - '0');
	return at > start ? at : NULL;
}

/* Read a row that is not empty, with its brackets.  *capacity is that of page->values. */
static inline char *
read_row(char *at, TrinoPage *page, uint32 *capacity)
{
	uint32 count = page->row_starts[page->row_count];

	if (*at != '[')
		return NULL;
	do
	{
		if (count == MAX_PLAIN_VALUES)
			return NULL;
		if (count == *capacity)
		{
			*capacity *= 2;
			page->values = repalloc(page->values, *capacity * sizeof(TrinoValue));
		}
		at = read_value(skip_space(at + 1), &page->values[count++]);
		if (at == NULL)
			return NULL;
		at = skip_space(at);
	} while (*at == ',');
	page->row_starts[++page->row_count] = count;
	return *at == ']' ? at + 1 : NULL;
}

/* Read a list of rows that is not empty, with its brackets. */
static char *
read_rows(char *at, TrinoPage *page)
{
	uint32 value_capacity = FIRST_CAPACITY;
	uint32 row_capacity = FIRST_CAPACITY;

	if (*at != '[')
		return NULL;
	page->values = palloc(value_capacity * sizeof(TrinoValue));
	page->row_starts = palloc0(row_capacity * sizeof(uint32));
	do
	{
		CHECK_FOR_INTERRUPTS();
		if (page->row_count == MAX_PLAIN_ROWS)
			return NULL;
		if (page->row_count + 1 == row_capacity)
		{
			row_capacity *= 2;
			page->row_starts = repalloc(page->row_starts, row_capacity * sizeof(uint32));
		}
		at = read_row(skip_space(at + 1), page, &value_capacity);
		if (at == NULL)
			return NULL;
		at = skip_space(at);
	} while (*at == ',');
	return *at == ']' ? at + 1 : NULL;
}

/* Parse a page that has plain rows.  Returns false for any other page. */
static bool
parse_plain_page(const char *text, size_t length, TrinoPage *page)
{
	char *copy;
	char *key;
	char *at;
	StringInfoData rest;
	JsonProblem problem;

	/* This also refuses a NUL. */
	if (utf8_valid_prefix(text, length) != length)
		return false;
	copy = pnstrdup(text, length);
	key = find_data_key(copy);
	if (key == NULL)
		return false;
	at = skip_space(key + strlen(DATA_KEY));
	at = *at == ':' ? read_rows(skip_space(at + 1), page) : NULL;
	if (at == NULL)
		return false;

	/* An empty member takes the place of the rows, so that the commas around them stay valid. */
	initStringInfo(&rest);
	appendBinaryStringInfo(&rest, copy, (int) (key - copy));
	appendStringInfoString(&rest, "\"\":[]");
	appendStringInfoString(&rest, at);
	return jsonc_parse(rest.data, rest.len, &page->root, &problem) &&
		   !json_object_object_get_ex(page->root, "data", NULL);
}

bool
trino_page_parse(const char *text, size_t length, bool needs_trees, TrinoPage *page,
				 JsonProblem *problem)
{
	*page = (TrinoPage){0};
	if (!needs_trees && parse_plain_page(text, length, page))
		return true;

	*page = (TrinoPage){0};
	if (!jsonc_parse(text, length, &page->root, problem))
		return false;
	page->row_count = jsonc_length(jsonc_member(page->root, "data"));
	return true;
}

static TrinoRow
row_of_tree(JsonValue *tree)
{
	size_t count = jsonc_length(tree);
	TrinoValue *values = palloc(count * sizeof(TrinoValue));

	for (size_t i = 0; i < count; i++)
		values[i] = (TrinoValue){jsonc_text(jsonc_element(tree, i)),
								 jsonc_integer(jsonc_element(tree, i), 0)};
	return (TrinoRow){values, count, tree};
}

TrinoRow
trino_page_row(const TrinoPage *page, size_t number)
{
	const uint32 *starts = page->row_starts;

	Assert(number < page->row_count);
	if (starts == NULL)
		return row_of_tree(jsonc_element(jsonc_member(page->root, "data"), number));
	return (TrinoRow){page->values + starts[number], starts[number + 1] - starts[number], NULL};
}
