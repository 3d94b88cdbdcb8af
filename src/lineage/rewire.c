/*
 * rewire.c
 *		Replacing lineage edges by others: for catalog_move(), imports and people's corrections,
 *		and when one of those is rolled back.
 *
 * The input is a JSON array of steps, each {"before": edge, "after": edge}, where either may
 * be null.  A step deletes its "before" and inserts its "after".  The output lists the steps
 * that were really taken, in the same form.  To undo them, pass that list back with "before"
 * and "after" swapped.  An edge with "removal": true stands for the note that it was removed.
 */
#include "postgres.h"

#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/string_map.h"
#include "json/arguments.h"
#include "lineage/edge_rows.h"
#include "lineage/rewire.h"

static TimestampTz
time_at(JsonbContainer *object, const char *key)
{
	return DatumGetTimestampTz(
		DirectFunctionCall3(timestamptz_in, CStringGetDatum(object_get_string(object, key)),
							ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

/*
 * Parse the "before" or the "after" of one step.  An edge with an end on a connection that is being
 * purged counts as absent: the purge deletes it, and it must not be written again.
 */
static StepEdge
read_side(LineageGraph *graph, Jsonb *steps, uint32 index, const char *key)
{
	JsonbValue *step = getIthJsonbValueFromContainer(&steps->root, index);
	const JsonbValue *given = object_get(value_as_object(step, "step"), key);
	StepEdge side = {.exists = given != NULL};
	JsonbContainer *object;
	const char *producer;

	if (given == NULL)
		return side;
	object = value_as_object(given, key);
	producer = object_get_string(object, "producer");
	side.is_removal = object_has(object, "removal");
	side.from = graph_node_named(graph, object_get_string(object, "from"));
	side.to = graph_node_named(graph, object_get_string(object, "to"));
	side.exists = graph_node_try_hold(side.from) && graph_node_try_hold(side.to);
	side.edge =
		(LineageEdge){.from_id = side.from->id,
					  .to_id = side.to->id,
					  .first_seen_at = time_at(object, "first_seen_at"),
					  .last_seen_at = time_at(object, "last_seen_at"),
					  .unresolved_by = pg_strtoint64(object_get_string(object, "unresolved_by")),
					  .producer = producer != NULL ? pg_strtoint64(producer) : 0,
					  .origin = object_get_string(object, "origin"),
					  .recorded_by = object_get_string(object, "recorded_by"),
					  .kind = choose(object_get_string(object, "kind"), edge_kind_names, "kind"),
					  .defines = value_as_bool(object_get(object, "defines"), "defines")};
	return side;
}

StepEdge
step_edge_stored(LineageGraph *graph, const StepEdge *side)
{
	List *rows = graph_rows_between(graph, side->from->id, side->to->id);
	StepEdge duplicate = {.from = side->from, .to = side->to};

	for (int i = 0; i < list_length(rows); i++)
	{
		const LineageEdge *row = list_nth(rows, i);

		if (strcmp(row->origin, side->edge.origin) != 0)
			continue;
		if (duplicate.exists)
			edge_merge(&duplicate.edge, row);
		else
			duplicate.edge = *row;
		duplicate.exists = true;
	}
	return duplicate;
}

static void
build_side(JsonbBuilder *out, const char *key, const StepEdge *side)
{
	const LineageEdge *edge = &side->edge;

	if (!side->exists)
	{
		build_null(out, key);
		return;
	}
	build_object(out, key);
	build_string(out, "from", side->from->ref);
	build_string(out, "to", side->to->ref);
	build_time(out, "first_seen_at", edge->first_seen_at);
	build_time(out, "last_seen_at", edge->last_seen_at);
	build_string(out, "unresolved_by", psprintf(INT64_FORMAT, edge->unresolved_by));
	build_string(out, "producer", psprintf(INT64_FORMAT, edge->producer));
	build_string(out, "origin", edge->origin);
	build_string(out, "recorded_by", edge->recorded_by);
	build_string(out, "kind", edge_kind_names[edge->kind]);
	build_bool(out, "defines", edge->defines);
	if (side->is_removal)
		build_bool(out, "removal", true);
	build_end(out);
}

void
step_build(JsonbBuilder *out, const StepEdge *before, const StepEdge *after)
{
	build_object(out, NULL);
	build_side(out, "before", before);
	build_side(out, "after", after);
	build_end(out);
}

/* Insert a step's "after", and report the step.  Its "before" must be deleted already. */
static void
finish_step(JsonbBuilder *out, EdgeInserts rows, const StepEdge *before, const StepEdge *after)
{
	if (!before->exists && !after->exists)
		return;
	if (after->exists && !after->is_removal)
		edge_rows_insert(rows, after->from, after->to, &after->edge);
	step_build(out, before, after);
}

/*
 * Merge a moved edge into one that is stored already.  That is reported as a step of its own, so
 * that a rollback restores the stored edge.  An edge that is part of a definition is left as it
 * is.
 */
static void
merge_into(JsonbBuilder *out, EdgeInserts rows, const StepEdge *duplicate,
		   const LineageEdge *arriving)
{
	StepEdge merged = *duplicate;

	edge_merge(&merged.edge, arriving);
	if (!duplicate->edge.defines &&
		(merged.edge.kind != duplicate->edge.kind ||
		 merged.edge.unresolved_by != duplicate->edge.unresolved_by ||
		 merged.edge.last_seen_at != duplicate->edge.last_seen_at) &&
		edge_rows_delete(&duplicate->edge))
		finish_step(out, rows, duplicate, &merged);
}

/* Decide whether a step's "after" is to be inserted.  The note of a removal is stored at once. */
static bool
is_to_add(LineageGraph *graph, JsonbBuilder *out, EdgeInserts rows, const StepEdge *added)
{
	StepEdge duplicate;

	if (added->is_removal)
		return edge_rows_insert_removal(&added->edge);
	duplicate = step_edge_stored(graph, added);
	if (duplicate.exists)
		merge_into(out, rows, &duplicate, &added->edge);
	return !duplicate.exists && added->from != added->to;
}

/* Add the edge between two datasets, if their columns have an edge of the same origin. */
static void
complete_pair(LineageGraph *graph, JsonbBuilder *out, EdgeInserts rows, StepEdge pair)
{
	List *edges;

	if (pair.from == pair.to || step_edge_stored(graph, &pair).exists)
		return;
	edges = graph_edges_into_dataset(graph, pair.to->id);
	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		const GraphNode *from = graph_node(graph, edge->from_id);

		if (from != NULL && from->dataset_id == pair.from->id &&
			strcmp(edge->origin, pair.edge.origin) == 0)
		{
			pair.edge = *edge;
			pair.edge.kind = EDGE_TABLE;
			finish_step(out, rows, &(StepEdge){0}, &pair);
			return;
		}
	}
}

/*
 * Corrections may be undone in any order.  That could leave an edge between columns without the one
 * between their datasets, and the impact of a dataset follows only the latter.  So add it.
 */
static void
complete_corrections(LineageGraph *graph, JsonbBuilder *out, const List *corrected)
{
	EdgeInserts rows = edge_rows_begin();
	StringMap *seen = map_create();

	snapshot_push_fresh();
	for (int i = 0; i < list_length(corrected); i++)
	{
		const StepEdge *side = list_nth(corrected, i);
		const char *key = psprintf(INT64_FORMAT " " INT64_FORMAT " %s", side->from->dataset_id,
								   side->to->dataset_id, side->edge.origin);

		if (map_get(seen, key) == NULL)
			complete_pair(graph, out, rows,
						  (StepEdge){true, false,
									 graph_node_named(graph, ref_without_column(side->from->ref)),
									 graph_node_named(graph, ref_without_column(side->to->ref)),
									 side->edge});
		map_put(seen, key, side);
	}
	edge_rows_end(rows);
	graph_close(graph);
	PopActiveSnapshot();
}

/* Append a copy of a side to the list if it belongs to a person's correction. */
static List *
append_if_corrected(List *corrected, const StepEdge *side)
{
	StepEdge *copy;

	if (!side->exists || (!side->is_removal && strcmp(side->edge.origin, MANUAL_ORIGIN) != 0))
		return corrected;
	copy = palloc(sizeof(StepEdge));
	*copy = *side;
	return lappend(corrected, copy);
}

/* Append the target of a side to the list if it is an edge between columns. */
static List *
append_if_column(List *targets, const StepEdge *side)
{
	return side->exists && side->edge.kind >= EDGE_VALUE ? lappend(targets, side->to) : targets;
}

/*
 * Take the steps, and return those that changed something.  All deletions come before any
 * insertion, because one step's "after" may be another's "before", as when two tables swap
 * names.
 */
PG_FUNCTION_INFO_V1(catalog_store_rewire_edges);
Datum
catalog_store_rewire_edges(PG_FUNCTION_ARGS)
{
	Jsonb *steps = PG_GETARG_JSONB_P(0);
	StepEdge *removed = palloc(JB_ROOT_COUNT(steps) * sizeof(StepEdge));
	EdgeInserts rows = edge_rows_begin();
	JsonbBuilder out = {0};
	List *corrected = NIL;
	List *targets = NIL;
	LineageGraph *graph;

	snapshot_push_fresh();
	graph = graph_open();
	for (uint32 i = 0; i < JB_ROOT_COUNT(steps); i++)
	{
		removed[i] = read_side(graph, steps, i, "before");
		corrected = append_if_corrected(corrected, &removed[i]);
		if (removed[i].exists)
			removed[i].exists = removed[i].is_removal ? edge_rows_delete_removal(&removed[i].edge)
													  : edge_rows_delete(&removed[i].edge);
	}
	graph_close(graph);
	PopActiveSnapshot();

	/* The graph keeps its nodes, and opens its indexes again under the new snapshot. */
	snapshot_push_fresh();
	build_array(&out, NULL);
	for (uint32 i = 0; i < JB_ROOT_COUNT(steps); i++)
	{
		StepEdge added = read_side(graph, steps, i, "after");

		corrected = append_if_corrected(corrected, &added);
		targets = append_if_column(append_if_column(targets, &removed[i]), &added);
		added.exists = added.exists && is_to_add(graph, &out, rows, &added);
		finish_step(&out, rows, &removed[i], &added);
	}
	edge_rows_end(rows);
	graph_close(graph);
	PopActiveSnapshot();
	if (corrected != NIL)
		complete_corrections(graph, &out, corrected);
	edge_rows_announce(targets);
	PG_RETURN_JSONB_P(build_finish(&out));
}
