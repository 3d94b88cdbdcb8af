/*
 * rewire.c
 *		Putting edges in the place of others, for a move and its rollback.
 */
#include "postgres.h"

#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "lineage/probe.h"
#include "lineage/rows.h"
#include "support/arguments.h"
#include "support/jsonb_build.h"

typedef struct Side
{
	JsonbValue *given; /* NULL if the step has no such edge, or had no need of it */
	GraphNode *from;
	GraphNode *to;
	Edge edge;
} Side;

static TimestampTz
time_at(JsonbContainer *object, const char *key)
{
	return DatumGetTimestampTz(
		DirectFunctionCall3(timestamptz_in, CStringGetDatum(object_get_string(object, key)),
							ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
}

static Side
read_side(Graph *graph, Jsonb *steps, uint32 index, const char *key)
{
	JsonbValue *step = getIthJsonbValueFromContainer(&steps->root, index);
	Side side = {.given = object_get(value_as_object(step, "step"), key)};
	JsonbContainer *object;

	if (side.given == NULL)
		return side;
	object = value_as_object(side.given, key);
	side.from = graph_node_named(graph, object_get_string(object, "from"));
	side.to = graph_node_named(graph, object_get_string(object, "to"));
	side.edge = (Edge){.from_id = side.from->id,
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

static bool
is_stored(Graph *graph, const Edge *edge)
{
	List *rows = graph_rows_between(graph, edge->from_id, edge->to_id);

	for (int i = 0; i < list_length(rows); i++)
	{
		if (strcmp(((const Edge *) list_nth(rows, i))->origin, edge->origin) == 0)
			return true;
	}
	return false;
}

static void
build_side(Builder *out, const char *key, const Side *side)
{
	if (side->given != NULL)
		build_value(out, key, side->given);
	else
		build_null(out, key);
}

/* All go before any comes, so that two names can swap. */
PG_FUNCTION_INFO_V1(catalog_store_rewire_edges);
Datum
catalog_store_rewire_edges(PG_FUNCTION_ARGS)
{
	Jsonb *steps = PG_GETARG_JSONB_P(0);
	Side *gone = palloc(JB_ROOT_COUNT(steps) * sizeof(Side));
	NewRows rows = rows_begin();
	Builder out = {0};
	Graph *graph;

	snapshot_push_fresh();
	graph = graph_open();
	for (uint32 i = 0; i < JB_ROOT_COUNT(steps); i++)
	{
		gone[i] = read_side(graph, steps, i, "before");
		if (gone[i].given != NULL && !rows_delete(&gone[i].edge))
			gone[i].given = NULL;
	}
	graph_close(graph);
	PopActiveSnapshot();

	snapshot_push_fresh();
	build_array(&out, NULL);
	for (uint32 i = 0; i < JB_ROOT_COUNT(steps); i++)
	{
		Side come = read_side(graph, steps, i, "after");

		if (come.given != NULL && come.from != come.to && !is_stored(graph, &come.edge))
			rows_insert(rows, come.from, come.to, &come.edge);
		else
			come.given = NULL;
		build_object(&out, NULL);
		build_side(&out, "before", &gone[i]);
		build_side(&out, "after", &come);
		build_end(&out);
	}
	rows_end(rows);
	graph_close(graph);
	PopActiveSnapshot();
	PG_RETURN_JSONB_P(build_finish(&out));
}
