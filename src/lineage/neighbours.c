/*
 * neighbours.c
 *		Building the key "lineage" of catalog_fetch's result: the edges near an entity.
 *
 * No edge is listed while provider_is_on() is false, which is when catalog.semantic_provider
 * is noop.
 */
#include "postgres.h"

#include "base/limits.h"
#include "db/provider.h"
#include "lineage/neighbours.h"
#include "lineage/walk.h"

#define FETCHED_HOPS 3

static LineageWalk
begin_walk(const Caller *caller)
{
	return (LineageWalk){.graph = graph_open(), .caller = caller, .max_edges = MAX_FETCHED_EDGES};
}

/* Close the walk's graph, if it has one, and return its results as JSON. */
static Jsonb *
finish_walk(const LineageWalk *walk)
{
	JsonbBuilder out = build_document();

	if (walk->graph != NULL)
		graph_close(walk->graph);
	for (WalkDirection direction = UPSTREAM; direction <= DOWNSTREAM; direction++)
	{
		build_array(&out, direction_names[direction]);
		for (int i = 0; i < list_length(walk->edges[direction]); i++)
		{
			const WalkedEdge *walked = list_nth(walk->edges[direction], i);

			build_object(&out, NULL);
			build_string(&out, "to", walked->to->ref);
			build_string(&out, "from", walked->from->ref);
			build_int(&out, "hops", walked->hops);
			build_string(&out, "origin", walked->edge->origin);
			build_string(&out, "recorded_by", walked->edge->recorded_by);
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
	return finish_walk(&(LineageWalk){0});
}

Jsonb *
neighbours_of(const Caller *caller, const char *ref)
{
	LineageWalk walk;
	GraphNode *start;

	if (!provider_is_on() || !graph_has_node(ref))
		return neighbours_none();
	walk = begin_walk(caller);
	start = graph_node_named(walk.graph, ref);
	walk_from(&walk, start, UPSTREAM, FETCHED_HOPS);
	walk_from(&walk, start, DOWNSTREAM, FETCHED_HOPS);
	return finish_walk(&walk);
}

Jsonb *
neighbours_of_script(const Caller *caller, const char *ref)
{
	LineageWalk walk = begin_walk(caller);
	List *edges = provider_is_on() ? graph_edges_of_script(walk.graph, ref) : NIL;

	for (int i = 0; i < list_length(edges); i++)
		walk_add_edge(&walk, list_nth(edges, i), DOWNSTREAM);
	return finish_walk(&walk);
}

/*
 * A call's edges are found by what it read and wrote.  They cannot be found by recorded_by,
 * which names only the latest call that recorded an edge.
 */
Jsonb *
neighbours_of_call(const Caller *caller, const char *const *reads, int read_count,
				   const char *writes)
{
	LineageWalk walk = begin_walk(caller);

	for (int i = 0; i < read_count && writes != NULL && provider_is_on(); i++)
	{
		List *rows = graph_rows_between(walk.graph, graph_hash(reads[i]), graph_hash(writes));

		for (int j = 0; j < list_length(rows); j++)
		{
			if (strcmp(((const LineageEdge *) list_nth(rows, j))->origin, "sql") == 0)
			{
				walk_add_edge(&walk, list_nth(rows, j), DOWNSTREAM);
				break;
			}
		}
	}
	return finish_walk(&walk);
}
