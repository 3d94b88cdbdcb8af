/*
 * neighbours.c
 *		The edges around an entity, as a fetch shows them.
 */
#include "postgres.h"

#include "base/limits.h"
#include "db/provider.h"
#include "lineage/neighbours.h"
#include "lineage/walk.h"

#define FETCHED_HOPS 3

static Walk
begin(const Caller *caller)
{
	return (Walk){.graph = graph_open(), .caller = caller, .max_steps = MAX_FETCHED_EDGES};
}

static Jsonb *
finish(const Walk *walk)
{
	Builder out = build_document();

	if (walk->graph != NULL)
		graph_close(walk->graph);
	for (Direction direction = UPSTREAM; direction <= DOWNSTREAM; direction++)
	{
		build_array(&out, direction_names[direction]);
		for (int i = 0; i < list_length(walk->steps[direction]); i++)
		{
			const Step *step = list_nth(walk->steps[direction], i);

			build_object(&out, NULL);
			build_string(&out, "to", step->to->ref);
			build_string(&out, "from", step->from->ref);
			build_int(&out, "hops", step->hops);
			build_string(&out, "origin", step->edge->origin);
			build_string(&out, "recorded_by", step->edge->recorded_by);
			build_end(&out);
		}
		build_end(&out);
	}
	build_int(&out, "withheld", walk->withheld);
	build_bool(&out, "truncated", walk->truncated);
	return build_finish(&out);
}

Jsonb *
neighbours_none(void)
{
	return finish(&(Walk){0});
}

Jsonb *
neighbours_of(const Caller *caller, const char *ref)
{
	Walk walk;
	GraphNode *start;

	if (!provider_is_on() || !graph_knows(ref))
		return neighbours_none();
	walk = begin(caller);
	start = graph_node_named(walk.graph, ref);
	walk_from(&walk, start, UPSTREAM, FETCHED_HOPS);
	walk_from(&walk, start, DOWNSTREAM, FETCHED_HOPS);
	return finish(&walk);
}

Jsonb *
neighbours_of_script(const Caller *caller, const char *ref)
{
	Walk walk = begin(caller);
	List *edges = provider_is_on() ? graph_edges_of_script(walk.graph, ref) : NIL;

	for (int i = 0; i < list_length(edges); i++)
		walk_take(&walk, list_nth(edges, i), DOWNSTREAM);
	return finish(&walk);
}

/* By what it read and wrote: an edge names only the last call that recorded it. */
Jsonb *
neighbours_of_call(const Caller *caller, const char *const *reads, int read_count,
				   const char *writes)
{
	Walk walk = begin(caller);

	for (int i = 0; i < read_count && writes != NULL && provider_is_on(); i++)
	{
		List *rows = graph_rows_between(walk.graph, graph_hash(reads[i]), graph_hash(writes));

		for (int j = 0; j < list_length(rows); j++)
		{
			if (strcmp(((const Edge *) list_nth(rows, j))->origin, "sql") == 0)
			{
				walk_take(&walk, list_nth(rows, j), DOWNSTREAM);
				break;
			}
		}
	}
	return finish(&walk);
}
