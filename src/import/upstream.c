/*
 * upstream.c
 *		Plans the lineage edges that an import brings into one dataset.
 *
 * An imported edge has "datahub" or "dbt" as its origin. Its recorded_by is a made-up script
 * whose name holds the import's scope (the DataHub platform or dbt project), such as
 * mcp:script:datahub-import-trino. That is how a later import tells its own edges from those of
 * other platforms or projects.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"

#include "base/limits.h"
#include "import/upstream.h"
#include "json/jsonb_values.h"

/* An edge that the source has, between two references. */
typedef struct IncomingEdge
{
	const char *from;
	const char *to;
	LineageEdge edge;
	bool is_stored; /* it exists already, and need not be written */
} IncomingEdge;

/* The incoming edges of one dataset and its columns. */
typedef struct Upstream
{
	ImportMerge *merge;
	const ImportTarget *dataset;
	const TargetColumns *columns;
	const char *record_id;	   /* the source's record that they come from */
	LineageEdge prototype;	   /* the fields that all of the edges share */
	List *edges;			   /* of IncomingEdge */
	StringMap *by_ends;		   /* the same, by ends_key */
	StringMap *columns_by_ref; /* a cache of the upstream datasets' columns */
} Upstream;

static char *
ends_key(const char *from, const char *to)
{
	return psprintf("%s %s", from, to);
}

/*
 * Find or add an incoming edge. An edge between tables begins as unresolved, which means that
 * any column of the upstream table may be used. A nonzero unresolved_by says so: it is the hash
 * of the script's reference.
 */
static IncomingEdge *
add_edge(Upstream *upstream, const char *from, const char *to, EdgeKind kind)
{
	const char *name = ends_key(from, to);
	IncomingEdge *incoming_edge = map_get(upstream->by_ends, name);

	if (incoming_edge == NULL)
	{
		incoming_edge = palloc(sizeof(IncomingEdge));
		*incoming_edge = (IncomingEdge){from, to, upstream->prototype, false};
		incoming_edge->edge.kind = kind;
		if (kind == EDGE_TABLE)
			incoming_edge->edge.unresolved_by = graph_hash(upstream->prototype.recorded_by);
		map_put(upstream->by_ends, name, incoming_edge);
		upstream->edges = lappend(upstream->edges, incoming_edge);
		upstream->merge->import->report
			.counts[kind == EDGE_TABLE ? COUNT_LINEAGE_EDGES : COUNT_COLUMN_EDGES]++;
	}
	return incoming_edge;
}

/* Return a column's reference, or NULL if there is no such column or the reference is too long. */
static const char *
column_ref(const ImportTarget *dataset, const TargetColumns *columns, const char *name)
{
	const char *column = target_columns_find(columns, name);

	return column == NULL || ref_of_column_length(strlen(dataset->ref), column) > MAX_REF_BYTES
			   ? NULL
			   : ref_of_column(dataset->ref, column);
}

/* Add the edge between two columns. If either is missing, report that and return false. */
static bool
add_column_edge(Upstream *upstream, const ImportTarget *source, const RawItem *raw)
{
	const char *to = column_ref(upstream->dataset, upstream->columns, raw->column);
	TargetColumns *columns = map_get(upstream->columns_by_ref, source->ref);
	const char *from;

	if (columns == NULL)
		map_put(upstream->columns_by_ref, source->ref, columns = target_columns_load(source));
	from = column_ref(source, columns, raw->value);
	if (from == NULL || to == NULL)
	{
		report_skipped_part(
			&upstream->merge->import->report, upstream->record_id,
			psprintf("lineage of column %s from %s of %s", raw->column, raw->value, raw->key),
			"the table has no such top-level column");
		return false;
	}
	add_edge(upstream, from, to, EDGE_VALUE);
	return true;
}

/* Turn raw items into edges. An edge between tables is resolved once it has a column edge. */
static void
add_edges(Upstream *upstream, const List *raw_items)
{
	Import *import = upstream->merge->import;
	StringMap *missing = map_create();

	for (int i = 0; i < list_length(raw_items); i++)
	{
		const RawItem *raw = list_nth(raw_items, i);
		List *sources = targets_prefer_same_connection(upstream->dataset,
													   import->find_datasets(import, raw->key));

		CHECK_FOR_INTERRUPTS();
		if (sources == NIL && map_get(missing, raw->key) == NULL)
		{
			map_put(missing, raw->key, raw);
			report_skipped_part(&import->report, upstream->record_id,
								psprintf("upstream: %s", raw->key), "no connection catalogs it");
		}
		for (int j = 0; j < list_length(sources); j++)
		{
			const ImportTarget *source = list_nth(sources, j);
			IncomingEdge *table;

			if (source == upstream->dataset)
				continue;
			table = add_edge(upstream, source->ref, upstream->dataset->ref, EDGE_TABLE);
			if (raw->column != NULL && add_column_edge(upstream, source, raw))
				table->edge.unresolved_by = 0;
		}
	}
}

/* Add a step to the batch. The side is "before" to remove the edge, and "after" to add it. */
static void
add_step(ImportMerge *merge, const char *side, const char *from, const char *to,
		 const LineageEdge *edge)
{
	JsonbBuilder out = build_document();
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
	merge->edge_steps = lappend(merge->edge_steps, jsonb_copy(step));
	MemoryContextSwitchTo(caller);
}

/*
 * Plan to remove this scope's stored edges that the source lacks, or that have become resolved
 * or unresolved; the latter are then added again. Mark the incoming edges that are stored
 * already, by any scope.
 */
static void
drop_outdated(Upstream *upstream)
{
	ImportMerge *merge = upstream->merge;
	LineageGraph *graph = graph_open();
	List *edges =
		graph_edges_into_dataset(graph, graph_node_named(graph, upstream->dataset->ref)->id);

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		const GraphNode *from;
		const GraphNode *to;
		IncomingEdge *incoming_edge;

		if (strcmp(edge->origin, upstream->prototype.origin) != 0)
			continue;
		from = graph_node(graph, edge->from_id);
		to = graph_node(graph, edge->to_id);
		if (from == NULL || to == NULL)
			continue;
		incoming_edge = map_get(upstream->by_ends, ends_key(from->ref, to->ref));
		if (strcmp(edge->recorded_by, upstream->prototype.recorded_by) == 0 &&
			(incoming_edge == NULL || incoming_edge->edge.unresolved_by != edge->unresolved_by))
		{
			add_step(merge, "before", from->ref, to->ref, edge);
			merge->import->report.counts[COUNT_EDGES_REMOVED]++;
		}
		else if (incoming_edge != NULL)
			incoming_edge->is_stored = true;
	}
	graph_close(graph);
}

/*
 * Count the edges that a person has removed as stored, so that they stay away.  A new edge between
 * columns brings back that of their datasets.
 */
static void
leave_out_removed(const Upstream *upstream)
{
	LineageGraph *graph = graph_open();
	StringMap *needed = map_create(); /* the sources of new edges, as datasets */

	/* An edge between datasets comes before those of their columns. */
	for (int i = list_length(upstream->edges) - 1; i >= 0; i--)
	{
		IncomingEdge *incoming = list_nth(upstream->edges, i);

		if (incoming->is_stored || map_get(needed, incoming->from) != NULL)
			continue;
		incoming->edge.from_id = graph_hash(incoming->from);
		incoming->edge.to_id = graph_hash(incoming->to);
		incoming->is_stored = graph_edge_was_removed(graph, &incoming->edge);
		if (!incoming->is_stored)
			map_put(needed, ref_without_column(incoming->from), incoming);
	}
	graph_close(graph);
}

int
upstream_merge(ImportMerge *merge, const ImportTarget *dataset, const TargetColumns *columns,
			   const IncomingAspect *incoming)
{
	Import *import = merge->import;
	int earlier_steps = list_length(merge->edge_steps);
	Ref script = {.entity = REF_SCRIPT,
				  .name = psprintf("%s-import-%s", import->source, import->scope)};
	Upstream upstream = {.merge = merge,
						 .dataset = dataset,
						 .columns = columns,
						 .record_id = incoming != NULL ? incoming->record_id : NULL,
						 .prototype = {.first_seen_at = GetCurrentTransactionStartTimestamp(),
									   .last_seen_at = GetCurrentTransactionStartTimestamp(),
									   .origin = import->source,
									   .recorded_by = ref_print(&script)},
						 .by_ends = map_create(),
						 .columns_by_ref = map_create()};

	add_edges(&upstream, incoming != NULL ? incoming->raw_items : NIL);
	if (graph_has_node(dataset->ref))
	{
		drop_outdated(&upstream);
		leave_out_removed(&upstream);
	}
	for (int i = 0; i < list_length(upstream.edges); i++)
	{
		const IncomingEdge *incoming_edge = list_nth(upstream.edges, i);

		if (!incoming_edge->is_stored)
			add_step(merge, "after", incoming_edge->from, incoming_edge->to, &incoming_edge->edge);
		import->report.counts[COUNT_EDGES_ADDED] += !incoming_edge->is_stored;
	}
	if (list_length(merge->edge_steps) > earlier_steps)
	{
		MemoryContext caller = MemoryContextSwitchTo(merge->context);

		merge->edge_targets = lappend(merge->edge_targets, jsonb_of_string(dataset->ref));
		MemoryContextSwitchTo(caller);
	}
	return list_length(upstream.edges);
}
