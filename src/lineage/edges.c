/*
 * edges.c
 *		The one door for lineage.
 *
 * There is one edge for each from, to and origin, however often it is recorded.
 */
#include "postgres.h"

#include "lineage/edges.h"
#include "support/batch.h"

struct EdgeWriter
{
	Batch *batch;
};

#define GIVEN_EDGES "unnest($1) AS r (from_ref text, to_ref text, recorded_by text) "

/* clang-format off */
static const char *const set_sql[] = {
	/* In order, so that two writers wait for each other's new nodes without a deadlock. */
	"INSERT INTO catalog_store.lineage_node (ref) "
	"SELECT DISTINCT e.ref FROM " GIVEN_EDGES ", LATERAL (VALUES (from_ref), (to_ref)) AS e (ref) "
	"WHERE NOT EXISTS (SELECT FROM catalog_store.lineage_node n WHERE catalog_store.same_ref(n.ref, e.ref)) "
	"ORDER BY 1 ON CONFLICT DO NOTHING",

	"WITH given AS MATERIALIZED ("
	"  SELECT f.id AS from_id, t.id AS to_id, recorded_by FROM " GIVEN_EDGES
	"  JOIN catalog_store.lineage_node f ON catalog_store.same_ref(f.ref, from_ref) "
	"  JOIN catalog_store.lineage_node t ON catalog_store.same_ref(t.ref, to_ref)"
	"), replaced AS ("
	"  DELETE FROM catalog_store.lineage_edge e USING given "
	"  WHERE e.to_id = given.to_id AND e.origin = $2 AND e.from_id <> given.from_id) "
	"INSERT INTO catalog_store.lineage_edge (from_id, to_id, origin, recorded_by) "
	"SELECT from_id, to_id, $2, recorded_by FROM given "
	"ON CONFLICT (from_id, to_id, origin) DO UPDATE "
	"SET last_seen_at = excluded.last_seen_at, recorded_by = excluded.recorded_by",
	NULL};
/* clang-format on */

EdgeWriter *
edges_begin(const char *origin)
{
	EdgeWriter *writer = palloc(sizeof(EdgeWriter));

	writer->batch = batch_begin(set_sql, arg_text(origin));
	return writer;
}

void
edges_set(EdgeWriter *writer, const char *from, const char *to, const char *recorded_by)
{
	batch_add(writer->batch, arg_text(from), arg_text(to), arg_text(recorded_by));
}

void
edges_end(EdgeWriter *writer)
{
	batch_flush(writer->batch);
}
