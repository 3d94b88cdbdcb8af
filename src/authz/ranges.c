/*
 * ranges.c
 *		The datasets that a caller may see, as ranges in the order of their references.
 *
 * References sort by their bytes, so each range is all the references that have some prefix:
 *
 *		mcp:dataset:(trino,lake,				a connection that needs no grants
 *		mcp:dataset:(trino,lake,hive.sales.		a granted space
 *		mcp:dataset:(trino,lake,hive.hr.staff)	a granted dataset
 *
 * The ranges let a read skip or count datasets without checking each one.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"

#include "authz/ranges.h"
#include "authz/rights.h"
#include "base/scratch.h"
#include "json/arguments.h"
#include "ref/syntax.h"
#include "text/utf8.h"

/* Every dataset's reference sorts between these two. */
#define BEFORE_DATASETS "mcp:dataset:("
#define AFTER_DATASETS "mcp:dataset:)"

struct DatasetRanges
{
	int count;
	const char *prefixes[FLEXIBLE_ARRAY_MEMBER]; /* sorted; none begins with another */
};

static int
compare_prefixes(const ListCell *left, const ListCell *right)
{
	return strcmp(lfirst(left), lfirst(right));
}

static List *
unsorted_prefixes(const Caller *caller)
{
	const List *connections = caller->rights->connections;
	const List *spaces = caller_granted_refs(caller, true);
	List *prefixes = caller_granted_refs(caller, false);

	for (int i = 0; i < list_length(spaces); i++)
	{
		const char *inside = strchr(list_nth(spaces, i), '(') + 1;

		prefixes =
			lappend(prefixes, psprintf(BEFORE_DATASETS "%.*s.", (int) strlen(inside) - 1, inside));
	}
	for (int i = 0; i < list_length(connections); i++)
	{
		const AllowedConnection *connection = list_nth(connections, i);

		if (!connection->needs_grant)
			prefixes = lappend(prefixes, psprintf(BEFORE_DATASETS "%s,%s,", connection->kind,
												  connection->quoted_name));
	}
	return prefixes;
}

/* Copy the prefixes into one allocation, since a process may keep the ranges of many roles. */
static DatasetRanges *
pack(const List *prefixes, MemoryContext context)
{
	Size size = offsetof(DatasetRanges, prefixes) + list_length(prefixes) * sizeof(char *);
	DatasetRanges *ranges;
	char *next;

	for (int i = 0; i < list_length(prefixes); i++)
		size += strlen(list_nth(prefixes, i)) + 1;
	ranges = MemoryContextAlloc(context, size);
	ranges->count = list_length(prefixes);
	next = (char *) &ranges->prefixes[ranges->count];
	for (int i = 0; i < ranges->count; i++)
	{
		ranges->prefixes[i] = next;
		next = stpcpy(next, list_nth(prefixes, i)) + 1;
	}
	return ranges;
}

/* Most requests need no ranges, so they are made at first use and then kept with the rights. */
const DatasetRanges *
dataset_ranges_of(const Caller *caller)
{
	Rights *rights = unconstify(Rights *, caller->rights);

	if (rights->ranges == NULL)
	{
		MemoryContext scratch = scratch_begin();
		List *prefixes = unsorted_prefixes(caller);

		list_sort(prefixes, compare_prefixes);
		rights->ranges = pack(prefixes, GetMemoryChunkContext(rights));
		scratch_end(scratch);
	}
	return rights->ranges;
}

/* Return the first range that contains the text or lies after it, or else the number of ranges. */
static int
first_range_from(const DatasetRanges *ranges, const char *text)
{
	int low = 0;
	int high = ranges->count;

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (strncmp(ranges->prefixes[middle], text, strlen(ranges->prefixes[middle])) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static char
last_character(const char *prefix)
{
	return prefix[strlen(prefix) - 1];
}

/* Return a text that no reference with this prefix sorts after, and that all later ones do. */
static char *
range_end(const char *prefix)
{
	char *end = pstrdup(prefix);

	if (last_character(prefix) != ')')
		end[strlen(end) - 1]++;
	return end;
}

/*
 * Columns sort as their datasets do, with one exception. A path ends in ")" in a dataset's
 * reference and in "," in a column's, and the bytes "*" and "+" lie between those. So "t" sorts
 * before "t+", but its columns sort after those of "t+".
 */
static bool
may_sort_otherwise(const char *text)
{
	return strpbrk(text, "*+") != NULL;
}

/* Like dataset_ranges_skip for a hidden column, given the first range after its dataset. */
static const char *
skip_columns(const DatasetRanges *ranges, int next, const char *dataset, bool backward)
{
	const char *before = next > 0 ? ranges->prefixes[next - 1] : NULL;
	const char *after = next < ranges->count ? ranges->prefixes[next] : AFTER_DATASETS;
	const char *inside;

	if (may_sort_otherwise(dataset) || may_sort_otherwise(after) ||
		(backward && before != NULL && may_sort_otherwise(before)))
		return NULL;
	if (!backward)
		return psprintf("mcp:column:%s", after + strlen("mcp:dataset:"));
	if (before == NULL)
		return "mcp:column:";

	/* "-" is the byte after the comma that follows a path or a connection, and "/" after a dot. */
	inside = before + strlen("mcp:dataset:");
	return psprintf("mcp:column:%.*s%c", (int) strlen(inside) - 1, inside,
					last_character(before) == '.' ? '/' : '-');
}

/* Does a range contain the space, or lie in it?  "inside" is its reference from the parenthesis. */
static bool
touches_space(const DatasetRanges *ranges, const char *inside)
{
	const char *below = psprintf("mcp:dataset:%.*s.", (int) strlen(inside) - 1, inside);
	int next = first_range_from(ranges, below);

	return next < ranges->count && (starts_with(below, ranges->prefixes[next]) ||
									starts_with(ranges->prefixes[next], below));
}

/*
 * Like dataset_ranges_skip, going forward from a space. The spaces above the next range are visible
 * too, so the result follows that range's prefix only up to where a name could end.
 */
static const char *
skip_spaces(const DatasetRanges *ranges, const char *space)
{
	const char *inside = space + strlen("mcp:space:");
	const char *same_path = psprintf("mcp:dataset:%s", inside);
	int next = first_range_from(ranges, same_path);
	const char *after;
	int length = 0;

	if (touches_space(ranges, inside))
		return NULL;
	if (next < ranges->count && strcmp(ranges->prefixes[next], same_path) == 0)
		next++;
	if (next == ranges->count)
		return "mcp:space:)";

	after = ranges->prefixes[next] + strlen("mcp:dataset:");
	while (inside[length] != '\0' && inside[length] == after[length])
		length++;

	/* The shared text may be the name of a visible space that is still to come. */
	if ((unsigned char) inside[length] < ')')
		return NULL;
	for (length++; (unsigned char) after[length] > '.';)
		length++;
	return psprintf("mcp:space:%.*s", length, after);
}

const char *
dataset_ranges_skip(const DatasetRanges *ranges, const char *ref, bool backward)
{
	const char *dataset = ref_without_column(ref);
	int next;

	if (!backward && starts_with(ref, "mcp:space:"))
		return skip_spaces(ranges, ref);
	if (!ref_names_dataset(dataset))
		return NULL;
	next = first_range_from(ranges, dataset);
	if (next < ranges->count && starts_with(dataset, ranges->prefixes[next]))
		return NULL;
	if (ref_names_column(ref))
		return skip_columns(ranges, next, dataset, backward);
	if (backward)
		return next > 0 ? range_end(ranges->prefixes[next - 1]) : BEFORE_DATASETS;
	return next < ranges->count ? ranges->prefixes[next] : AFTER_DATASETS;
}

/* Add the row (low, high, is_space, granted) of a range. A whole connection has no "granted". */
static void
return_range(const ReturnSetInfo *result, const char *prefix)
{
	const char *inside = prefix + strlen(BEFORE_DATASETS);
	bool is_space = last_character(prefix) == '.';
	const char *granted =
		is_space ? psprintf("mcp:space:(%.*s)", (int) strlen(inside) - 1, inside) : prefix;
	Datum values[] = {CStringGetTextDatum(prefix), CStringGetTextDatum(range_end(prefix)),
					  BoolGetDatum(is_space), CStringGetTextDatum(granted)};
	bool nulls[] = {false, false, false, last_character(prefix) == ','};

	tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* Return the ranges that begin with a text, or the one that contains it. */
PG_FUNCTION_INFO_V1(catalog_store_caller_ranges);
Datum
catalog_store_caller_ranges(PG_FUNCTION_ARGS)
{
	const char *start = optional_text_argument(fcinfo, 0);
	Caller caller = caller_load();
	const DatasetRanges *ranges = dataset_ranges_of(&caller);
	MemoryContext scratch;

	InitMaterializedSRF(fcinfo, 0);
	scratch = scratch_begin();
	for (int i = first_range_from(ranges, start);
		 i < ranges->count &&
		 (starts_with(ranges->prefixes[i], start) || starts_with(start, ranges->prefixes[i]));
		 i++, scratch_reset(scratch))
		return_range((ReturnSetInfo *) fcinfo->resultinfo, ranges->prefixes[i]);
	scratch_end(scratch);
	return (Datum) 0;
}

/* Return the connection that the function's argument names, if the caller may use it. */
static const AllowedConnection *
connection_argument(FunctionCallInfo fcinfo)
{
	const char *name = optional_text_argument(fcinfo, 0);
	const List *connections = caller_load().rights->connections;

	for (int i = 0; i < list_length(connections); i++)
	{
		const AllowedConnection *connection = list_nth(connections, i);

		if (strcmp(connection->name, name) == 0)
			return connection;
	}
	return NULL;
}

PG_FUNCTION_INFO_V1(catalog_connection_kind);
Datum
catalog_connection_kind(PG_FUNCTION_ARGS)
{
	const AllowedConnection *connection = connection_argument(fcinfo);

	if (connection == NULL)
		PG_RETURN_NULL();
	PG_RETURN_TEXT_P(cstring_to_text(connection->kind));
}

PG_FUNCTION_INFO_V1(catalog_connection_id);
Datum
catalog_connection_id(PG_FUNCTION_ARGS)
{
	const AllowedConnection *connection = connection_argument(fcinfo);

	if (connection == NULL)
		PG_RETURN_NULL();
	PG_RETURN_INT32(connection->id);
}
