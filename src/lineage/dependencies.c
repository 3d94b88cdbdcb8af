/*
 * dependencies.c
 *		Reading the objects that a source knows to depend on a dataset.
 */
#include "postgres.h"

#include "base/string_map.h"
#include "db/lookup.h"
#include "json/jsonb_values.h"
#include "lineage/dependencies.h"
#include "lineage/foreign_keys.h"
#include "sources/source.h"
#include "text/utf8.h"

enum
{
	ROW_KIND,
	ROW_NAME,
	ROW_DATASET,
	ROW_OBJECT_ID,
	ROW_BLOCKING_COLUMNS,
	ROW_DROPPING_COLUMNS,
	ROW_NAMED_COLUMNS,
	ROW_USED_PARTS,
	ROW_BLOCKS_DROP,
	ROW_USES_ROWS
};

/* clang-format off */
static const char *const columns[] = {"kind", "name", "dataset", "object_id", "blocking_columns",
	"dropping_columns", "named_columns", "used_parts", "blocks_drop", "uses_rows", NULL};
/* clang-format on */

bool
names_include(const List *names, const char *name)
{
	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(list_nth(names, i), name) == 0)
			return true;
	}
	return false;
}

static List *
row_names(SqlRow row, int column)
{
	int count;
	const char **names = text_array_elements(row_datum(row, column), &count);
	List *list = NIL;

	for (int i = 0; i < count; i++)
		list = lappend(list, unconstify(char *, names[i]));
	return list;
}

static Dependency *
dependency_of_row(SqlRow row)
{
	Dependency *dependency = palloc(sizeof(Dependency));

	*dependency = (Dependency){.kind = row_text(row, ROW_KIND),
							   .name = row_text(row, ROW_NAME),
							   .dataset = row_text(row, ROW_DATASET),
							   .object_id = row_int8(row, ROW_OBJECT_ID),
							   .blocking_columns = row_names(row, ROW_BLOCKING_COLUMNS),
							   .dropping_columns = row_names(row, ROW_DROPPING_COLUMNS),
							   .named_columns = row_names(row, ROW_NAMED_COLUMNS),
							   .used_parts = row_names(row, ROW_USED_PARTS),
							   .blocks_drop = row_bool(row, ROW_BLOCKS_DROP),
							   .uses_rows = row_bool(row, ROW_USES_ROWS)};
	return dependency;
}

static Dependency *
dependency_of_key(const ReferencingKey *key)
{
	List *referenced = list_of_jsonb(member_of(key->key, "referenced_columns"));
	Dependency *dependency = palloc(sizeof(Dependency));

	*dependency = (Dependency){.kind = "foreign_key",
							   .name = member_string(key->key, "name"),
							   .dataset = key->dataset,
							   .blocks_drop = true};
	for (int i = 0; i < list_length(referenced); i++)
		dependency->blocking_columns =
			lappend(dependency->blocking_columns, string_of_jsonb(list_nth(referenced, i)));
	return dependency;
}

/* Append the foreign keys of datasets whose source has not reported any as a dependency. */
static List *
append_declared_keys(List *dependencies, const char *dataset)
{
	bool is_truncated = false;
	List *keys = foreign_keys_to(dataset, PG_INT32_MAX, &is_truncated);
	StringMap *reported = keys != NIL ? map_create() : NULL;

	for (int i = 0; keys != NIL && i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);

		if (dependency->dataset != NULL && strcmp(dependency->kind, "foreign_key") == 0)
			map_put(reported, dependency->dataset, dependency);
	}
	for (int i = 0; i < list_length(keys); i++)
	{
		const ReferencingKey *key = list_nth(keys, i);

		if (map_get(reported, key->dataset) == NULL)
			dependencies = lappend(dependencies, dependency_of_key(key));
	}
	return dependencies;
}

List *
dependencies_on(const char *dataset)
{
	SqlRows rows =
		lookup_prefix("dependency", "dependency_pkey", columns, CStringGetTextDatum(dataset));
	List *dependencies = NIL;

	for (int64 i = 0; i < rows.count; i++)
		dependencies = lappend(dependencies, dependency_of_row(sql_row(rows, i)));
	return append_declared_keys(dependencies, dataset);
}

/* An index is in its table's schema, whose datasets' references all have the same beginning. */
const char *
index_table(const char *connection_name, NamePath index)
{
	static const char *const dataset_column[] = {"dataset", NULL};
	char *prefix;
	const char *table = NULL;
	Lookup indexes;

	Assert(index.length == 3);
	prefix = ref_print(&(Ref){REF_DATASET, postgres_source.kind, connection_name,
							  NAME_PATH(index.parts[0], index.parts[1], "x"), NULL});
	prefix[strlen(prefix) - strlen("x)")] = '\0';
	lookup_init_from(&indexes, "dependency", "dependency_index", 2, dataset_column);
	if (lookup_find(&indexes, CStringGetTextDatum(index.parts[2]), CStringGetTextDatum(prefix)))
		table = TextDatumGetCString(indexes.values[0]);
	lookup_close(&indexes);
	return table != NULL && starts_with(table, prefix) ? table : NULL;
}
