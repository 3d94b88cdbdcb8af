/*
 * graph.c
 *		Reading the stored lineage graph with the active snapshot.
 *
 * A node's id is the first eight bytes of the SHA-256 of its reference.  Concurrent writers
 * therefore agree on it without waiting, and a user cannot craft a name that has the id of a
 * hidden node.
 */
#include "postgres.h"

#include "common/cryptohash.h"
#include "common/sha2.h"
#include "port/pg_bswap.h"
#include "utils/hsearch.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "connections/holds.h"
#include "db/lookup.h"
#include "lineage/graph.h"
#include "lineage/tid_cache.h"
#include "ref/type.h"

/*
 * The columns that we read from lineage_node and lineage_edge.  They are each table's first
 * columns in their order, because a Lookup (db/lookup.h) reads those fastest.
 */
/* clang-format off */
enum {NODE_ID, NODE_DATASET_ID, NODE_SERIAL, NODE_WAS_CATALOGED, NODE_REF};
enum {ROW_FROM_ID, ROW_TO_ID, ROW_TARGET_ID, ROW_SERIAL, ROW_FIRST_SEEN_AT, ROW_LAST_SEEN_AT,
	  ROW_UNRESOLVED_BY, ROW_SCRIPT_ID, ROW_DEFINES, ROW_KIND, ROW_ORIGIN, ROW_RECORDED_BY,
	  ROW_PRODUCER};

static const char *const node_columns[] = {"id", "dataset_id", "serial", "was_cataloged", "ref",
	NULL};
static const char *const edge_columns[] = {"from_id", "to_id", "target_id", "serial",
	"first_seen_at", "last_seen_at", "unresolved_by", "script_id", "defines", "kind", "origin",
	"recorded_by", "producer", NULL};
static const char *const removal_columns[] = {"origin", NULL};
static const char *const no_columns[] = {NULL};
/* clang-format on */

struct LineageGraph
{
	HTAB *nodes;		   /* GraphNode by id: each node that was asked for, stored or not */
	MemoryContext context; /* holds the nodes and their references */
	Lookup node_by_id;
	Lookup dataset_by_ref;

	/* Edges, by the same keys as the graph_edges_* functions take. */
	Lookup from;
	Lookup between;
	Lookup into;
	Lookup into_dataset;
	Lookup of_script;

	Lookup removals;
};

const char *const edge_kind_names[] = {"table", "indirect", "value", "copy", NULL};

/* The hash function for node ids, which are hashes already. */
static uint32
low_bits(const void *id, Size size)
{
	return (uint32) (*(const int64 *) id);
}

LineageGraph *
graph_open(void)
{
	HASHCTL control = {.keysize = sizeof(int64),
					   .entrysize = sizeof(GraphNode),
					   .hash = low_bits,
					   .hcxt = CurrentMemoryContext};
	LineageGraph *graph = palloc(sizeof(LineageGraph));

	graph->context = CurrentMemoryContext;
	graph->nodes =
		hash_create("catalog nodes", 256, &control, HASH_ELEM | HASH_FUNCTION | HASH_CONTEXT);
	lookup_init(&graph->node_by_id, "lineage_node", "lineage_node_pkey", 1, node_columns);
	lookup_init(&graph->dataset_by_ref, "dataset", "dataset_ref_key", 1, no_columns);
	lookup_init(&graph->from, "lineage_edge", "lineage_edge_pkey", 1, edge_columns);
	lookup_init(&graph->between, "lineage_edge", "lineage_edge_pkey", 2, edge_columns);
	lookup_init(&graph->into, "lineage_edge", "lineage_edge_to", 2, edge_columns);
	lookup_init(&graph->into_dataset, "lineage_edge", "lineage_edge_to", 1, edge_columns);
	lookup_init(&graph->of_script, "lineage_edge", "lineage_edge_script", 1, edge_columns);
	lookup_init(&graph->removals, "removed_edge", "removed_edge_pkey", 3, removal_columns);
	return graph;
}

void
graph_close(LineageGraph *graph)
{
	Lookup *lookups[] = {&graph->node_by_id, &graph->dataset_by_ref, &graph->from,
						 &graph->between,	 &graph->into,			 &graph->into_dataset,
						 &graph->of_script,	 &graph->removals};

	for (size_t i = 0; i < lengthof(lookups); i++)
		lookup_close(lookups[i]);
}

int64
graph_hash(const char *text)
{
	pg_cryptohash_ctx *context = pg_cryptohash_create(PG_SHA256);
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	uint64 start;

	if (pg_cryptohash_init(context) < 0 ||
		pg_cryptohash_update(context, (const uint8 *) text, strlen(text)) < 0 ||
		pg_cryptohash_final(context, digest, sizeof(digest)) < 0)
		elog(ERROR, "could not compute a hash: %s", pg_cryptohash_error(context));
	pg_cryptohash_free(context);

	memcpy(&start, digest, sizeof(start));
	start = pg_ntoh64(start);
	return (int64) (start > UNRESOLVED_BY_SEVERAL ? start : start + 2);
}

bool
graph_has_node(const char *ref)
{
	Lookup nodes;
	bool found;

	lookup_init(&nodes, "lineage_node", "lineage_node_ref", 1, no_columns);
	found = lookup_find(&nodes, CStringGetTextDatum(ref));
	lookup_close(&nodes);
	return found;
}

bool
graph_table_was_dropped(const char *ref)
{
	return sql_read("SELECT FROM catalog_store.lineage_node "
					"WHERE id = $1 AND dropped_at IS NOT NULL",
					arg_int8(graph_hash(ref)))
			   .count > 0;
}

/* Return whether a reference's dataset is in the catalog.  A file needs none. */
static bool
is_cataloged(LineageGraph *graph, const char *ref)
{
	const char *dataset = ref_without_column(ref);

	return !ref_names_dataset(dataset) ||
		   lookup_find(&graph->dataset_by_ref, CStringGetTextDatum(dataset));
}

/* Return a node's columns, valid until the next lookup, or NULL if it is not stored. */
static const Datum *
row_of_node(Lookup *nodes, int64 id)
{
	ItemPointer tid = tid_cache_get(id);

	if (tid != NULL && lookup_at_tid(nodes, tid) && DatumGetInt64(nodes->values[NODE_ID]) == id)
		return nodes->values;
	if (!lookup_find(nodes, Int64GetDatum(id)))
		return NULL;
	tid_cache_put(id, lookup_tid(nodes));
	return nodes->values;
}

GraphNode *
graph_node(LineageGraph *graph, int64 id)
{
	bool found;
	GraphNode *node = hash_search(graph->nodes, &id, HASH_ENTER, &found);
	const Datum *row;

	Assert(CurrentMemoryContext == graph->context);
	if (!found)
	{
		*node = (GraphNode){.id = id};
		row = row_of_node(&graph->node_by_id, id);
		if (row == NULL)
			return NULL;
		node->dataset_id = DatumGetInt64(row[NODE_DATASET_ID]);
		node->ref = TextDatumGetCString(row[NODE_REF]);
		node->is_stored = true;
		node->is_cataloged =
			DatumGetBool(row[NODE_WAS_CATALOGED]) || is_cataloged(graph, node->ref);
	}
	return node->ref != NULL ? node : NULL;
}

GraphNode *
graph_node_named(LineageGraph *graph, const char *ref)
{
	int64 id = graph_hash(ref);
	GraphNode *node = graph_node(graph, id);

	if (node == NULL)
	{
		node = hash_search(graph->nodes, &id, HASH_FIND, NULL);
		node->ref = pstrdup(ref);
		node->dataset_id = ref_names_column(ref) ? graph_hash(ref_without_column(ref)) : id;
		node->is_cataloged = is_cataloged(graph, ref);
	}
	else if (strcmp(node->ref, ref) != 0)
		elog(ERROR, "two references have the same hash");
	return node;
}

bool
graph_node_try_hold(GraphNode *node)
{
	node->is_held = node->is_held || connection_try_hold_for(node->ref);
	return node->is_held;
}

/* Copy a row of lineage_edge. */
static LineageEdge *
edge_of_row(const Datum *row)
{
	const char *kind = VARDATA_ANY(DatumGetTextPP(row[ROW_KIND]));
	LineageEdge *edge = palloc(sizeof(LineageEdge));

	*edge = (LineageEdge){.from_id = DatumGetInt64(row[ROW_FROM_ID]),
						  .to_id = DatumGetInt64(row[ROW_TO_ID]),
						  .serial = DatumGetInt64(row[ROW_SERIAL]),
						  .first_seen_at = DatumGetTimestampTz(row[ROW_FIRST_SEEN_AT]),
						  .last_seen_at = DatumGetTimestampTz(row[ROW_LAST_SEEN_AT]),
						  .unresolved_by = DatumGetInt64(row[ROW_UNRESOLVED_BY]),
						  .producer = DatumGetInt64(row[ROW_PRODUCER]),
						  .origin = TextDatumGetCString(row[ROW_ORIGIN]),
						  .recorded_by = TextDatumGetCString(row[ROW_RECORDED_BY]),
						  .defines = DatumGetBool(row[ROW_DEFINES])};

	/* Find the kind by its first letter alone, which is different for each. */
	while (edge->kind < EDGE_COPY && *edge_kind_names[edge->kind] != *kind)
		edge->kind++;
	return edge;
}

void
edge_merge(LineageEdge *edge, const LineageEdge *duplicate)
{
	Assert(edge->from_id == duplicate->from_id && edge->to_id == duplicate->to_id);
	edge->kind = Min(edge->kind, duplicate->kind);
	edge->unresolved_by = unresolved_by_both(edge->unresolved_by, duplicate->unresolved_by);
	if (duplicate->last_seen_at > edge->last_seen_at)
	{
		edge->last_seen_at = duplicate->last_seen_at;
		edge->recorded_by = duplicate->recorded_by;
		edge->producer = duplicate->producer;
	}
}

int64
edge_producer(const LineageEdge *edge)
{
	return edge->producer != 0 ? edge->producer : graph_hash(edge->recorded_by);
}

bool
graph_edge_was_removed(LineageGraph *graph, const LineageEdge *edge)
{
	lookup_start(&graph->removals, Int64GetDatum(edge->from_id), Int64GetDatum(edge->to_id),
				 Int64GetDatum(edge_producer(edge)));
	while (lookup_next(&graph->removals))
	{
		if (strcmp(TextDatumGetCString(graph->removals.values[0]), edge->origin) == 0)
			return true;
	}
	return false;
}

/*
 * Merge an edge into its duplicate in the list, and return whether there was one.  Every index
 * returns the rows between two nodes together, so only the end of the list is searched.
 */
static bool
merge_into_duplicate(List *edges, const LineageEdge *edge)
{
	for (int i = list_length(edges) - 1; i >= 0; i--)
	{
		LineageEdge *duplicate = list_nth(edges, i);

		if (duplicate->from_id != edge->from_id || duplicate->to_id != edge->to_id)
			break;
		if (strcmp(duplicate->origin, edge->origin) != 0)
			continue;
		edge_merge(duplicate, edge);
		return true;
	}
	return false;
}

/* Read all rows of a lookup that has just been started. */
static List *
read_edges(Lookup *rows, bool merges_duplicates)
{
	List *edges = NIL;

	while (lookup_next(rows))
	{
		LineageEdge *edge = edge_of_row(rows->values);

		if (!merges_duplicates || !merge_into_duplicate(edges, edge))
			edges = lappend(edges, edge);
	}
	return edges;
}

List *
graph_edges_from(LineageGraph *graph, int64 id)
{
	lookup_start(&graph->from, Int64GetDatum(id));
	return read_edges(&graph->from, true);
}

List *
graph_edges_into(LineageGraph *graph, const GraphNode *node)
{
	lookup_start(&graph->into, Int64GetDatum(node->dataset_id), Int64GetDatum(node->id));
	return read_edges(&graph->into, true);
}

List *
graph_edges_into_dataset(LineageGraph *graph, int64 id)
{
	lookup_start(&graph->into_dataset, Int64GetDatum(id));
	return read_edges(&graph->into_dataset, true);
}

List *
graph_edges_of_script(LineageGraph *graph, const char *ref)
{
	lookup_start(&graph->of_script, Int64GetDatum(graph_hash(ref)));
	return read_edges(&graph->of_script, true);
}

List *
graph_rows_between(LineageGraph *graph, int64 from_id, int64 to_id)
{
	lookup_start(&graph->between, Int64GetDatum(from_id), Int64GetDatum(to_id));
	return read_edges(&graph->between, false);
}

PG_FUNCTION_INFO_V1(catalog_store_node_id);
Datum
catalog_store_node_id(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(graph_hash(PG_GETARG_REF_TEXT(0)));
}

/*
 * Return text as an mcp_ref without checking it, for use as a bound in comparisons.  The two
 * types have the same representation.
 */
PG_FUNCTION_INFO_V1(catalog_store_ref_bound);
Datum
catalog_store_ref_bound(PG_FUNCTION_ARGS)
{
	PG_RETURN_DATUM(PG_GETARG_DATUM(0));
}
