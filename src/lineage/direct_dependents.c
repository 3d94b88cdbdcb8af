/*
 * direct_dependents.c
 *		Whether anything depends directly on a dataset, a column or a key.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "db/lookup.h"
#include "json/jsonb_values.h"
#include "lineage/dependencies.h"
#include "lineage/direct_dependents.h"
#include "lineage/foreign_keys.h"
#include "lineage/graph.h"
#include "ref/type.h"
#include "text/utf8.h"

struct DependentFinder
{
	Lookup edges;
	Lookup dependencies;
	Lookup keys;
};

/* Whether a dataset is known to be gone.  A file, or a table that is not cataloged, may exist. */
static bool
is_gone(const char *dataset)
{
	SqlRow row;

	if (lookup_row("dataset", "ref", CStringGetTextDatum(dataset), LOOKUP_COLUMNS("removed_at"),
				   &row))
		return !row_is_null(row, 0);
	return graph_table_was_dropped(dataset);
}

/* Whether an edge leads from "ref" to something that exists, other than to itself. */
static bool
has_edge(LineageGraph *graph, const char *ref, bool only_unresolved)
{
	List *edges = graph_edges_from(graph, graph_hash(ref));

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		const GraphNode *target;

		if (edge->to_id == edge->from_id || (only_unresolved && edge->unresolved_by == 0))
			continue;
		target = graph_node(graph, edge->to_id);
		if (target != NULL && !is_gone(ref_without_column(target->ref)))
			return true;
	}
	return false;
}

/* Whether the object would break or keep the source from dropping the dataset or the column. */
static bool
object_depends(const Dependency *dependency, const char *dataset, const char *column)
{
	static const char *const parts_of_table[] = {"partition", "partition_key", "inherited_column",
												 "typed_table"};

	for (size_t i = 0; i < lengthof(parts_of_table); i++)
	{
		if (strcmp(dependency->kind, parts_of_table[i]) == 0)
			return false;
	}
	if (column == NULL)
		return dependency->blocks_drop && !same_text(dependency->dataset, dataset);
	return names_include(dependency->blocking_columns, column) ||
		   names_include(dependency->named_columns, column);
}

bool
has_dependents(const char *dataset, const char *column)
{
	LineageGraph *graph = graph_open();
	bool found = has_edge(graph, dataset, column != NULL) ||
				 (column != NULL && has_edge(graph, ref_of_column(dataset, column), false));
	List *dependencies = found ? NIL : dependencies_on(dataset);

	graph_close(graph);
	for (int i = 0; i < list_length(dependencies) && !found; i++)
		found = object_depends(list_nth(dependencies, i), dataset, column);
	return found;
}

DependentFinder *
dependent_finder_begin(void)
{
	static const char *const edge_columns[] = {"from_id", NULL};
	static const char *const dependency_columns[] = {"hash", NULL};
	static const char *const key_columns[] = {"dataset_id", NULL};
	DependentFinder *finder = palloc(sizeof(DependentFinder));

	lookup_init(&finder->edges, "lineage_edge", "lineage_edge_pkey", 1, edge_columns);
	lookup_init(&finder->dependencies, "dependency", "dependency_pkey", 1, dependency_columns);
	lookup_init(&finder->keys, "key_target", "key_target_pkey", 1, key_columns);
	return finder;
}

bool
dependent_finder_finds(DependentFinder *finder, const char *dataset, const char *column)
{
	Datum key = CStringGetTextDatum(dataset);
	bool is_mentioned =
		lookup_find(&finder->edges, Int64GetDatum(graph_hash(dataset))) ||
		lookup_find(&finder->dependencies, key) || lookup_find(&finder->keys, key) ||
		(column != NULL &&
		 lookup_find(&finder->edges, Int64GetDatum(graph_hash(ref_of_column(dataset, column)))));

	return is_mentioned && has_dependents(dataset, column);
}

void
dependent_finder_end(DependentFinder *finder)
{
	lookup_close(&finder->edges);
	lookup_close(&finder->dependencies);
	lookup_close(&finder->keys);
}

static bool
contains(Jsonb *whole, Jsonb *part)
{
	return DatumGetBool(
		DirectFunctionCall2(jsonb_contains, JsonbPGetDatum(whole), JsonbPGetDatum(part)));
}

bool
key_has_dependents(const char *dataset, Jsonb *columns)
{
	bool is_truncated = false;
	List *keys = foreign_keys_to(dataset, PG_INT32_MAX, &is_truncated);

	for (int i = 0; i < list_length(keys); i++)
	{
		Jsonb *referenced =
			member_of(((ReferencingKey *) list_nth(keys, i))->key, "referenced_columns");

		if (referenced != NULL && contains(referenced, columns) && contains(columns, referenced))
			return true;
	}
	return false;
}

PG_FUNCTION_INFO_V1(catalog_store_has_dependents);
Datum
catalog_store_has_dependents(PG_FUNCTION_ARGS)
{
	const char *ref = PG_GETARG_REF_TEXT(0);

	PG_RETURN_BOOL(has_dependents(ref_without_column(ref),
								  ref_names_column(ref) ? ref_parse(ref).name : NULL));
}
