/*
 * corrections.c
 *		Planning a person's correction of lineage: adding an edge, or removing one.
 *
 * A removed edge leaves a row in removed_edge, which keeps the same producer from recording it
 * again.  Any other producer, such as a changed statement, still can.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"

#include "lineage/corrections.h"

static const StepEdge no_edge = {0};

/* Add the step for one manual edge, unless it is stored already.  Returns whether it was added. */
static bool
plan_manual_edge(LineageGraph *graph, JsonbBuilder *out, StepEdge added)
{
	StepEdge stored;

	added.exists = true;
	added.edge.origin = MANUAL_ORIGIN;
	added.edge.recorded_by = ref_without_column(added.to->ref);
	added.edge.first_seen_at = added.edge.last_seen_at = GetCurrentTransactionStartTimestamp();
	stored = step_edge_stored(graph, &added);
	if (stored.exists && stored.edge.kind == added.edge.kind &&
		(stored.edge.unresolved_by != 0 || added.edge.unresolved_by == 0))
		return false;
	step_build(out, &stored, &added);
	return true;
}

CorrectionPlan
correction_to_add(LineageGraph *graph, GraphNode *from, GraphNode *to, EdgeKind kind)
{
	StepEdge asked = {.from = from, .to = to, .edge.kind = kind};
	StepEdge datasets = {.from = graph_node_named(graph, ref_without_column(from->ref)),
						 .to = graph_node_named(graph, ref_without_column(to->ref)),
						 .edge.kind = EDGE_TABLE};
	JsonbBuilder out = {0};
	int count = 0;

	/* An edge from a whole dataset does not say which of its columns are used. */
	if (kind == EDGE_TABLE && ref_names_dataset(from->ref))
		asked.edge.unresolved_by = graph_hash(MANUAL_ORIGIN);
	build_array(&out, NULL);
	if (kind != EDGE_TABLE && datasets.from != datasets.to)
		count += plan_manual_edge(graph, &out, datasets);
	count += plan_manual_edge(graph, &out, asked);
	return (CorrectionPlan){build_finish(&out), count};
}

/* Add the step that keeps an edge's producer from recording it again between these nodes. */
static void
plan_removal_row(JsonbBuilder *out, const LineageEdge *edge, GraphNode *from, GraphNode *to)
{
	StepEdge removal = {true, true, from, to, *edge};

	removal.edge.producer = edge_producer(edge);
	step_build(out, &no_edge, &removal);
}

CorrectionPlan
correction_to_remove(LineageGraph *graph, GraphNode *from, GraphNode *to, const char *origin)
{
	bool takes_columns = !ref_names_column(from->ref) && !ref_names_column(to->ref);
	List *edges =
		takes_columns ? graph_edges_into_dataset(graph, to->id) : graph_edges_into(graph, to);
	JsonbBuilder out = {0};
	int count = 0;

	build_array(&out, NULL);
	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		StepEdge stored = {true, false, graph_node(graph, edge->from_id),
						   graph_node(graph, edge->to_id), *edge};

		CHECK_FOR_INTERRUPTS();
		if (stored.from == NULL || stored.to == NULL ||
			(takes_columns ? stored.from->dataset_id : stored.from->id) != from->id ||
			(origin != NULL && strcmp(edge->origin, origin) != 0))
			continue;
		count++;
		step_build(&out, &stored, &no_edge);
		if (strcmp(edge->origin, MANUAL_ORIGIN) == 0)
			continue;
		plan_removal_row(&out, edge, stored.from, stored.to);

		/* The edge between the datasets names only the latest of their columns' producers. */
		if (stored.from != from)
			plan_removal_row(&out, edge, from, to);
	}
	return (CorrectionPlan){build_finish(&out), count};
}
