/*
 * upstream.c
 *		The edges that an import brings into one dataset.
 *
 * Their origin is the source, and the script that recorded them names the scope.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"

#include "base/limits.h"
#include "import/upstream.h"
#include "json/jsonb_values.h"

typedef struct Wanted
{
	const char *from;
	const char *to;
	Edge edge;
	bool is_stored;
} Wanted;

typedef struct Upstream
{
	Merge *merge;
	const Holding *dataset;
	const Columns *columns;
	const char *origin; /* the record */
	Edge model;
	List *wanted;
	StringMap *by_ends;
	StringMap *columns_by_ref;
} Upstream;

static char *
ends_name(const char *from, const char *to)
{
	return psprintf("%s %s", from, to);
}

static Wanted *
want(Upstream *upstream, const char *from, const char *to, EdgeKind kind)
{
	const char *name = ends_name(from, to);
	Wanted *wanted = map_get(upstream->by_ends, name);

	if (wanted == NULL)
	{
		wanted = palloc(sizeof(Wanted));
		*wanted = (Wanted){from, to, upstream->model, false};
		wanted->edge.kind = kind;
		if (kind == EDGE_TABLE)
			wanted->edge.unresolved_by = graph_hash(upstream->model.recorded_by);
		map_put(upstream->by_ends, name, wanted);
		upstream->wanted = lappend(upstream->wanted, wanted);
		upstream->merge->import->report
			.counts[kind == EDGE_TABLE ? COUNT_LINEAGE_EDGES : COUNT_COLUMN_EDGES]++;
	}
	return wanted;
}

static const char *
column_ref(const Holding *dataset, const Columns *columns, const char *name)
{
	const char *column = columns_find(columns, name);

	return column == NULL || ref_of_column_length(strlen(dataset->ref), column) > MAX_REF_BYTES
			   ? NULL
			   : ref_of_column(dataset->ref, column);
}

static bool
want_column_edge(Upstream *upstream, const Holding *source, const Fact *fact)
{
	const char *to = column_ref(upstream->dataset, upstream->columns, fact->column);
	Columns *columns = map_get(upstream->columns_by_ref, source->ref);
	const char *from;

	if (columns == NULL)
		map_put(upstream->columns_by_ref, source->ref, columns = columns_of(source));
	from = column_ref(source, columns, fact->value);
	if (from == NULL || to == NULL)
	{
		report_lost(
			&upstream->merge->import->report, upstream->origin,
			psprintf("lineage of column %s from %s of %s", fact->column, fact->value, fact->key),
			"the table has no such top-level column");
		return false;
	}
	want(upstream, from, to, EDGE_VALUE);
	return true;
}

static void
want_edges(Upstream *upstream, const List *facts)
{
	Import *import = upstream->merge->import;
	StringMap *missing = map_create();

	for (int i = 0; i < list_length(facts); i++)
	{
		const Fact *fact = list_nth(facts, i);
		List *sources = holdings_near(upstream->dataset, import->find_datasets(import, fact->key));

		CHECK_FOR_INTERRUPTS();
		if (sources == NIL && map_get(missing, fact->key) == NULL)
		{
			map_put(missing, fact->key, fact);
			report_lost(&import->report, upstream->origin, psprintf("upstream: %s", fact->key),
						"no connection catalogs it");
		}
		for (int j = 0; j < list_length(sources); j++)
		{
			const Holding *source = list_nth(sources, j);
			Wanted *table;

			if (source == upstream->dataset)
				continue;
			table = want(upstream, source->ref, upstream->dataset->ref, EDGE_TABLE);
			if (fact->column != NULL && want_column_edge(upstream, source, fact))
				table->edge.unresolved_by = 0;
		}
	}
}

/* The side is "before" for an edge that goes, and "after" for one that comes. */
static void
add_step(Merge *merge, const char *side, const char *from, const char *to, const Edge *edge)
{
	Builder out = build_document();
	MemoryContext caller;
	Jsonb *step;

	build_object(&out, side);
	build_string(&out, "from", from);
	build_string(&out, "to", to);
	build_string(&out, "origin", edge->origin);
	build_string(&out, "recorded_by", edge->recorded_by);
	build_string(&out, "kind", edge_kind_names[edge->kind]);
	build_bool(&out, "defines", edge->defines);
	build_string(&out, "unresolved_by", psprintf(INT64_FORMAT, edge->unresolved_by));
	build_time(&out, "first_seen_at", edge->first_seen_at);
	build_time(&out, "last_seen_at", edge->last_seen_at);
	step = build_finish(&out);

	caller = MemoryContextSwitchTo(merge->context);
	merge->steps = lappend(merge->steps, jsonb_copy(step));
	MemoryContextSwitchTo(caller);
}

static void
drop_outdated(Upstream *upstream)
{
	Merge *merge = upstream->merge;
	Graph *graph = graph_open();
	List *edges =
		graph_edges_into_dataset(graph, graph_node_named(graph, upstream->dataset->ref)->id);

	for (int i = 0; i < list_length(edges); i++)
	{
		const Edge *edge = list_nth(edges, i);
		const GraphNode *from;
		const GraphNode *to;
		Wanted *wanted;

		if (strcmp(edge->origin, upstream->model.origin) != 0)
			continue;
		from = graph_node(graph, edge->from_id);
		to = graph_node(graph, edge->to_id);
		if (from == NULL || to == NULL)
			continue;
		wanted = map_get(upstream->by_ends, ends_name(from->ref, to->ref));
		if (strcmp(edge->recorded_by, upstream->model.recorded_by) == 0 &&
			(wanted == NULL || wanted->edge.unresolved_by != edge->unresolved_by))
		{
			add_step(merge, "before", from->ref, to->ref, edge);
			merge->import->report.counts[COUNT_EDGES_REMOVED]++;
		}
		else if (wanted != NULL)
			wanted->is_stored = true;
	}
	graph_close(graph);
}

int
upstream_merge(Merge *merge, const Holding *dataset, const Columns *columns, const Wish *wish)
{
	Import *import = merge->import;
	int earlier_steps = list_length(merge->steps);
	Ref script = {.entity = REF_SCRIPT,
				  .name = psprintf("%s-import-%s", import->source, import->scope)};
	Upstream upstream = {.merge = merge,
						 .dataset = dataset,
						 .columns = columns,
						 .origin = wish != NULL ? wish->origin : NULL,
						 .model = {.first_seen_at = GetCurrentTransactionStartTimestamp(),
								   .last_seen_at = GetCurrentTransactionStartTimestamp(),
								   .origin = import->source,
								   .recorded_by = ref_print(&script)},
						 .by_ends = map_create(),
						 .columns_by_ref = map_create()};

	want_edges(&upstream, wish != NULL ? wish->facts : NIL);
	if (graph_knows(dataset->ref))
		drop_outdated(&upstream);
	for (int i = 0; i < list_length(upstream.wanted); i++)
	{
		const Wanted *wanted = list_nth(upstream.wanted, i);

		if (!wanted->is_stored)
			add_step(merge, "after", wanted->from, wanted->to, &wanted->edge);
		import->report.counts[COUNT_EDGES_ADDED] += !wanted->is_stored;
	}
	if (list_length(merge->steps) > earlier_steps)
	{
		MemoryContext caller = MemoryContextSwitchTo(merge->context);

		merge->fed = lappend(merge->fed, jsonb_of_string(dataset->ref));
		MemoryContextSwitchTo(caller);
	}
	return list_length(upstream.wanted);
}
