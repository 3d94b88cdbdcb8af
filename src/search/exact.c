/*
 * exact.c
 *		Finding the entries that a query names exactly: by name, dotted path or reference.
 *
 * Such an entry is a hit even if it lacks the query's words, and ranks above all other hits.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "ref/syntax.h"
#include "search/search.h"
#include "text/utf8.h"

#define DATASET_PREFIX "mcp:dataset:("
#define COLUMN_PREFIX "mcp:column:("

/* One way to read the query as the end of "connection.path.name". */
typedef struct QueryPath
{
	List *parts;   /* as written */
	List *lowered; /* in lower case */
} QueryPath;

static QueryPath *
make_query_path(List *parts)
{
	QueryPath *path = palloc0(sizeof(QueryPath));

	path->parts = parts;
	for (int i = 0; i < list_length(parts); i++)
		path->lowered = lappend(path->lowered, utf8_lower(list_nth(parts, i)));
	return path;
}

/*
 * Split text at the separators, except within double quotes or backticks.  Unlike the parser of
 * references, this accepts any text.
 */
static List *
split_parts(const char *text, const char *separators)
{
	List *parts = NIL;
	StringInfoData part;
	char quote = '\0';

	initStringInfo(&part);
	for (; *text != '\0'; text++)
	{
		if (quote != '\0' && text[0] == quote && text[1] == quote)
			appendStringInfoChar(&part, *text++);
		else if (quote != '\0' ? *text == quote : *text == '"' || *text == '`')
			quote = quote == '\0' ? *text : '\0';
		else if (quote != '\0' || strchr(separators, *text) == NULL)
			appendStringInfoChar(&part, *text);
		else
		{
			parts = lappend(parts, pstrdup(part.data));
			resetStringInfo(&part);
		}
	}
	return part.len > 0 ? lappend(parts, part.data) : parts;
}

/*
 * Return the QueryPaths of a query. The whole query is always tried as a name. It is also tried as
 * a path if it has a dot or a quote, or is the reference of a dataset or column. Of a reference,
 * only the connection and the dataset's path are kept: the first part, which ends with the source
 * kind, is dropped, and so is a column's name.
 */
List *
exact_paths_of(const char *text)
{
	List *paths = list_make1(make_query_path(list_make1(unconstify(char *, text))));
	List *parts = NIL;

	if (starts_with(text, DATASET_PREFIX))
		parts = list_copy_tail(split_parts(text, ".,)"), 1);
	else if (starts_with(text, COLUMN_PREFIX))
		parts = list_delete_last(list_copy_tail(split_parts(text, ".,)"), 1));
	else if (strpbrk(text, ".\"`") != NULL)
		parts = split_parts(text, ".");
	if (parts != NIL && list_length(parts) <= MAX_PATH_PARTS + 1)
		paths = lappend(paths, make_query_path(parts));
	return paths;
}

/*
 * Compare a query's path with the end of a dataset's path. The query may have one part more, which
 * must then be the connection's name.
 */
static HitExactness
dataset_exactness(const QueryPath *path, const char *ref_text)
{
	Ref ref = ref_parse(ref_text);
	int first = ref.path.length - list_length(path->parts);
	HitExactness exactness = EXACT_AS_WRITTEN;

	if (first < -1)
		return EXACT_NOT;
	for (int i = 0; i < list_length(path->parts); i++)
	{
		const char *part = first + i < 0 ? ref.connection : ref.path.parts[first + i];

		if (strcmp(part, list_nth(path->parts, i)) == 0)
			continue;
		if (strcmp(utf8_lower(part), list_nth(path->lowered, i)) != 0)
			return EXACT_NOT;
		exactness = EXACT_IN_ANY_CASE;
	}
	return exactness;
}

/*
 * Return how exactly a path names an entry, which the hash table gave for the path's last part. A
 * positive key means that the entry is a dataset.
 */
static HitExactness
exactness_of(const QueryPath *path, IndexSegment *segment, uint32 entry)
{
	const char *name = span_copy(segment_list_item(segment, SECTION_NAMES, entry)).text;

	if (*SEGMENT_ITEM(segment, SECTION_KEYS, int64, entry) > 0)
		return dataset_exactness(path, name);
	if (list_length(path->parts) == 1 && strcmp(utf8_lower(name), linitial(path->lowered)) == 0)
		return EXACT_DEFINITION;
	return EXACT_NOT;
}

bool
exact_mark(const SearchState *search, const SegmentMatches *matches, uint8 *marks)
{
	bool has_any = false;

	for (int i = 0; i < list_length(search->exact_paths); i++)
	{
		const QueryPath *path = list_nth(search->exact_paths, i);
		List *entries =
			segment_hash_find(matches->segment, HASHED_NAME, span_of(llast(path->lowered)));

		for (int j = 0; j < list_length(entries); j++)
		{
			int entry = list_nth_int(entries, j);
			HitExactness exactness;

			CHECK_FOR_INTERRUPTS();
			Assert((uint32) entry < matches->segment->header->entries);
			if ((matches->visible->states[entry] & search->states) == 0)
				continue;
			exactness = exactness_of(path, matches->segment, entry);
			if (exactness == EXACT_NOT)
				continue;
			marks[entry] = Max(marks[entry], MATCH_BIT | exactness);
			has_any = true;
		}
	}
	return has_any;
}
