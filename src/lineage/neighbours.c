/*
 * neighbours.c
 *		The edges around an entity, as a fetch shows them.
 *
 * Every edge runs from a file to a dataset, so no path is longer than one hop,
 * and an edge may be seen exactly when its dataset may.
 */
#include "postgres.h"

#include "lineage/neighbours.h"
#include "support/limits.h"
#include "support/lookup.h"

typedef struct Tally
{
	int64 shown;
	int64 withheld;
	bool truncated;
} Tally;

#define SELECT_EDGES                                                                               \
	"SELECT from_ref, to_ref, origin, recorded_by, c.name, c.governed "                            \
	"FROM catalog_store.named_edge JOIN catalog_store.connection c ON c.id = to_connection_id "

static void
build_edges(Builder *out, const Caller *caller, SqlRows edges, Tally *tally)
{
	for (int64 i = 0; i < edges.count; i++)
	{
		SqlRow edge = sql_row(edges, i);

		if (!caller_discovers(caller, row_text(edge, 4), row_bool(edge, 5)))
			tally->withheld++;
		else if (tally->shown == MAX_FETCHED_EDGES)
			tally->truncated = true;
		else
		{
			tally->shown++;
			build_object(out, NULL);
			build_column(out, "from", edge, 0);
			build_column(out, "to", edge, 1);
			build_int(out, "hops", 1);
			build_column(out, "origin", edge, 2);
			build_column(out, "recorded_by", edge, 3);
			build_end(out);
		}
	}
}

static Jsonb *
around_node(const Caller *caller, int64 node_id)
{
	Builder out = build_document();
	Tally tally = {0};

	build_array(&out, "upstream");
	if (node_id != 0)
		build_edges(&out, caller,
					sql_read(SELECT_EDGES "WHERE to_id = $1 ORDER BY 1, 3", arg_int8(node_id)),
					&tally);
	build_end(&out);
	build_array(&out, "downstream");
	if (node_id != 0)
		build_edges(&out, caller,
					sql_read(SELECT_EDGES "WHERE from_id = $1 ORDER BY 2, 3", arg_int8(node_id)),
					&tally);
	build_end(&out);
	build_int(&out, "withheld", tally.withheld);
	build_bool(&out, "truncated", tally.truncated);
	return build_finish(&out);
}

Jsonb *
neighbours_of(const Caller *caller, const char *ref)
{
	SqlRow node;

	lookup_row("lineage_node", "ref", CStringGetTextDatum(ref), LOOKUP_COLUMNS("id"), &node);
	return around_node(caller, row_int8(node, 0));
}

Jsonb *
neighbours_none(void)
{
	return around_node(NULL, 0);
}
