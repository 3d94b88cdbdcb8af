/*
 * partitions.c
 *		Counting a partition or a chunk as the table that it is a part of.
 */
#include "postgres.h"

#include "lib/qunique.h"

#include "base/string_map.h"
#include "db/lookup.h"
#include "lineage/partitions.h"

const char *
partition_parent(const char *ref)
{
	SqlRows rows = lookup_prefix("dependency", "dependency_part", LOOKUP_COLUMNS("used"),
								 CStringGetTextDatum(ref));

	return rows.count > 0 ? row_text(sql_row(rows, 0), 0) : NULL;
}

NamePath
partition_counted_path(const Connection *connection, const Caller *caller, NamePath table)
{
	const char *parent;

	if (connection == NULL || !connection->source->reports_dependencies || !path_is_complete(table))
		return table;
	parent = partition_parent(
		ref_print(&(Ref){REF_DATASET, connection->source->kind, connection->name, table, NULL}));
	if (parent == NULL || (caller != NULL && !caller_can_see_ref(caller, parent)))
		return table;
	return ref_parse(parent).path;
}

/* "parents" maps the text of a part's path to its parent's NamePath. */
static void
replace_path(StringMap *parents, NamePath *path)
{
	char *text;
	const NamePath *parent;

	if (!path_is_complete(*path))
		return;
	text = path_text(*path);
	parent = map_get(parents, text);
	if (parent != NULL)
		*path = *parent;
	pfree(text);
}

static int
compare_paths(const void *left, const void *right)
{
	return path_compare(*(const NamePath *) left, *(const NamePath *) right);
}

/* Replace the parts in a list, and keep it sorted and free of duplicates. */
static void
replace_in_list(StringMap *parents, NamePath *paths, int *count)
{
	bool can_sort = *count > 1;

	for (int i = 0; i < *count; i++)
	{
		replace_path(parents, &paths[i]);
		can_sort = can_sort && path_is_complete(paths[i]);
	}
	if (!can_sort)
		return;
	qsort(paths, *count, sizeof(NamePath), compare_paths);
	*count = (int) qunique(paths, *count, sizeof(NamePath), compare_paths);
}

/* Add the parts among some paths to "parents", which is created when the first is found. */
static StringMap *
add_parents(StringMap *parents, const Connection *connection, const Caller *caller,
			const NamePath *paths, int count)
{
	for (int i = 0; i < count; i++)
	{
		NamePath counted = partition_counted_path(connection, caller, paths[i]);
		NamePath *parent;

		if (counted.parts == paths[i].parts)
			continue;
		parent = palloc(sizeof(NamePath));
		*parent = counted;
		if (parents == NULL)
			parents = map_create();
		map_put(parents, path_text(paths[i]), parent);
	}
	return parents;
}

void
partitions_replace(const Connection *connection, const Caller *caller, SqlAnalysis *analysis)
{
	bool changes_rows = analysis->kind >= STATEMENT_INSERT && analysis->kind <= STATEMENT_DELETE;
	StringMap *parents =
		add_parents(NULL, connection, caller, analysis->reads, analysis->read_count);

	parents = add_parents(parents, connection, caller, &analysis->writes, changes_rows ? 1 : 0);
	parents = add_parents(parents, connection, caller, analysis->other_writes,
						  analysis->other_write_count);
	if (parents == NULL)
		return;

	replace_path(parents, &analysis->writes);
	replace_in_list(parents, analysis->reads, &analysis->read_count);
	replace_in_list(parents, analysis->named, &analysis->named_count);
	replace_in_list(parents, analysis->other_writes, &analysis->other_write_count);
	replace_in_list(parents, analysis->uncertain, &analysis->uncertain_count);
	for (int i = 0; i < analysis->indirect_count; i++)
		replace_path(parents, &analysis->indirect[i].table);
	for (int i = 0; i < analysis->output_count; i++)
	{
		for (int j = 0; j < analysis->outputs[i].source_count; j++)
			replace_path(parents, &analysis->outputs[i].sources[j].column.table);
	}
}
