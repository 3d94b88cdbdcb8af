/*
 * rewire.c
 *		Replacing lineage edges by others, when catalog_move() moves them to a new name, and
 *		when such a move is rolled back.
 *
 * The input is a JSON array of steps, each {"before": edge, "after": edge}, where either may
 * be null.  A step deletes its "before" and inserts its "after".  The output lists the steps
 * that were really taken, in the same form.  To undo them, pass that list back with "before"
 * and "after" swapped.
 */
#include "postgres.h"

#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "lineage/edge_rows.h"

/* The "before" or the "after" of one step. */
typedef struct StepEdge
{
	bool exists; /* false if the step has none, or if it turned out to need no write */
	GraphNode *from;
	GraphNode *to;
	LineageEdge edge;
} StepEdge;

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

	if (given == NULL)
		return side;
	object = value_as_object(given, key);
	side.from = graph_node_named(graph, object_get_string(object, "from"));
	side.to = graph_node_named(graph, object_get_string(object, "to"));
	side.exists = graph_node_try_hold(side.from) && graph_node_try_hold(side.to);
	side.edge =
		(LineageEdge){.from_id = side.from->id,
					  .to_id = side.to->id,
					  .first_seen_at = time_at(object, "first_seen_at"),
					  .last_seen_at = time_at(object, "last_seen_at"),
					  .unresolved_by = pg_strtoint64(object_get_string(object, "unresolved_by")),
					  .origin = object_get_string(object, "origin"),
					  .recorded_by = object_get_string(object, "recorded_by"),
					  .kind = choose(object_get_string(object, "kind"), edge_kind_names, "kind"),
					  .defines = value_as_bool(object_get(object, "defines"), "defines")};
	return side;
}

/* Return the stored edge that has the same ends and origin, if there is one. */
static StepEdge
stored_duplicate(LineageGraph *graph, const StepEdge *side)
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
	build_string(out, "origin", edge->origin);
	build_string(out, "recorded_by", edge->recorded_by);
	build_string(out, "kind", edge_kind_names[edge->kind]);
	build_bool(out, "defines", edge->defines);
	build_end(out);
}

/* Insert a step's "after", and report the step.  Its "before" must be deleted already. */
static void
finish_step(JsonbBuilder *out, EdgeInserts rows, const StepEdge *before, const StepEdge *after)
{
	if (!before->exists && !after->exists)
		return;
	if (after->exists)
		edge_rows_insert(rows, after->from, after->to, &after->edge);
	build_object(out, NULL);
	build_side(out, "before", before);
	build_side(out, "after", after);
	build_end(out);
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
	LineageGraph *graph;

	snapshot_push_fresh();
	graph = graph_open();
	for (uint32 i = 0; i < JB_ROOT_COUNT(steps); i++)
	{
		removed[i] = read_side(graph, steps, i, "before");
		removed[i].exists = removed[i].exists && edge_rows_delete(&removed[i].edge);
	}
	graph_close(graph);
	PopActiveSnapshot();

	/* The graph keeps its nodes, and opens its indexes again under the new snapshot. */
	snapshot_push_fresh();
	build_array(&out, NULL);
	for (uint32 i = 0; i < JB_ROOT_COUNT(steps); i++)
	{
		StepEdge added = read_side(graph, steps, i, "after");
		StepEdge duplicate = added.exists ? stored_duplicate(graph, &added) : added;

		if (duplicate.exists)
			merge_into(&out, rows, &duplicate, &added.edge);
		added.exists = added.exists && !duplicate.exists && added.from != added.to;
		finish_step(&out, rows, &removed[i], &added);
	}
	edge_rows_end(rows);
	graph_close(graph);
	PopActiveSnapshot();
	PG_RETURN_JSONB_P(build_finish(&out));
}
