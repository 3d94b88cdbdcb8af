/*
 * graph.c
 *		The stored nodes and edges, as of the active snapshot.
 *
 * A node's id is the start of the SHA-256 of its reference.  So writers agree on
 * it without waiting for each other, and nobody can make a name that takes the
 * place of a hidden one.
 */
#include "postgres.h"

#include "common/cryptohash.h"
#include "common/sha2.h"
#include "port/pg_bswap.h"
#include "utils/hsearch.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "db/probe.h"
#include "lineage/graph.h"
#include "lineage/places.h"
#include "ref/type.h"

/* The columns of the two tables. */
enum
{
	NODE_ID,
	NODE_DATASET_ID,
	NODE_SERIAL,
	NODE_WAS_CATALOGED,
	NODE_REF,
	NODE_COLUMNS
};
enum
{
	ROW_FROM_ID,
	ROW_TO_ID,
	ROW_TARGET_ID,
	ROW_SERIAL,
	ROW_FIRST_SEEN_AT,
	ROW_LAST_SEEN_AT,
	ROW_UNRESOLVED_BY,
	ROW_SCRIPT_ID,
	ROW_DEFINES,
	ROW_KIND,
	ROW_ORIGIN,
	ROW_RECORDED_BY,
	ROW_COLUMNS
};

struct Graph
{
	HTAB *nodes;
	Probe node_by_id;
	Probe dataset_by_ref;
	Probe from;
	Probe between;
	Probe into;
	Probe into_dataset;
	Probe of_script;
};

const char *const edge_kind_names[] = {"table", "indirect", "value", "copy", NULL};

static uint32
low_bits(const void *id, Size size)
{
	return (uint32) (*(const int64 *) id);
}

Graph *
graph_open(void)
{
	HASHCTL control = {.keysize = sizeof(int64),
					   .entrysize = sizeof(GraphNode),
					   .hash = low_bits,
					   .hcxt = CurrentMemoryContext};
	Graph *graph = palloc(sizeof(Graph));

	*graph = (Graph){.nodes = hash_create("catalog nodes", 256, &control,
										  HASH_ELEM | HASH_FUNCTION | HASH_CONTEXT),
					 .node_by_id = {.table_name = "lineage_node", "lineage_node_pkey", 1},
					 .dataset_by_ref = {.table_name = "dataset", "dataset_ref_key", 1},
					 .from = {.table_name = "lineage_edge", "lineage_edge_pkey", 1},
					 .between = {.table_name = "lineage_edge", "lineage_edge_pkey", 2},
					 .into = {.table_name = "lineage_edge", "lineage_edge_to", 2},
					 .into_dataset = {.table_name = "lineage_edge", "lineage_edge_to", 1},
					 .of_script = {.table_name = "lineage_edge", "lineage_edge_script", 1}};
	return graph;
}

void
graph_close(Graph *graph)
{
	Probe *probes[] = {&graph->node_by_id, &graph->dataset_by_ref, &graph->from,
					   &graph->between,	   &graph->into,		   &graph->into_dataset,
					   &graph->of_script};

	for (size_t i = 0; i < lengthof(probes); i++)
		probe_close(probes[i]);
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

static bool
has_row(Probe *probe, const char *ref)
{
	probe_start(probe, CStringGetTextDatum(ref), 0);
	return probe_next(probe, 1) != NULL;
}

bool
graph_knows(const char *ref)
{
	Probe probe = {.table_name = "lineage_node", "lineage_node_ref", 1};
	bool known = has_row(&probe, ref);

	probe_close(&probe);
	return known;
}

static bool
is_cataloged(Graph *graph, const char *ref)
{
	const char *dataset = ref_without_column(ref);

	return !ref_names_dataset(dataset) || has_row(&graph->dataset_by_ref, dataset);
}

static const Datum *
row_of_node(Probe *probe, int64 id)
{
	ItemPointer place = place_of(id);
	const Datum *row = place != NULL ? probe_at(probe, place, NODE_COLUMNS) : NULL;

	if (row != NULL && DatumGetInt64(row[NODE_ID]) == id)
		return row;
	probe_start(probe, Int64GetDatum(id), 0);
	row = probe_next(probe, NODE_COLUMNS);
	if (row != NULL)
		place_note(id, probe->row->tts_tid);
	return row;
}

GraphNode *
graph_node(Graph *graph, int64 id)
{
	bool found;
	GraphNode *node = hash_search(graph->nodes, &id, HASH_ENTER, &found);
	const Datum *row;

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
graph_node_named(Graph *graph, const char *ref)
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

static Edge *
edge_of_row(const Datum *row)
{
	const char *kind = VARDATA_ANY(DatumGetTextPP(row[ROW_KIND]));
	Edge *edge = palloc(sizeof(Edge));

	*edge = (Edge){.from_id = DatumGetInt64(row[ROW_FROM_ID]),
				   .to_id = DatumGetInt64(row[ROW_TO_ID]),
				   .serial = DatumGetInt64(row[ROW_SERIAL]),
				   .first_seen_at = DatumGetTimestampTz(row[ROW_FIRST_SEEN_AT]),
				   .last_seen_at = DatumGetTimestampTz(row[ROW_LAST_SEEN_AT]),
				   .unresolved_by = DatumGetInt64(row[ROW_UNRESOLVED_BY]),
				   .origin = TextDatumGetCString(row[ROW_ORIGIN]),
				   .recorded_by = TextDatumGetCString(row[ROW_RECORDED_BY]),
				   .defines = DatumGetBool(row[ROW_DEFINES])};
	while (edge->kind < EDGE_COPY && *edge_kind_names[edge->kind] != *kind)
		edge->kind++;
	return edge;
}

void
edge_absorb(Edge *edge, const Edge *twin)
{
	edge->kind = Min(edge->kind, twin->kind);
	edge->unresolved_by = unresolved_by_both(edge->unresolved_by, twin->unresolved_by);
	if (twin->last_seen_at > edge->last_seen_at)
	{
		edge->last_seen_at = twin->last_seen_at;
		edge->recorded_by = twin->recorded_by;
	}
}

/* Rows between the same two nodes are next to each other in the list. */
static bool
joins_twin(List *edges, const Edge *edge)
{
	for (int i = list_length(edges) - 1; i >= 0; i--)
	{
		Edge *twin = list_nth(edges, i);

		if (twin->from_id != edge->from_id || twin->to_id != edge->to_id)
			break;
		if (strcmp(twin->origin, edge->origin) != 0)
			continue;
		edge_absorb(twin, edge);
		return true;
	}
	return false;
}

static List *
read_edges(Probe *probe, int64 first_key, int64 second_key, bool joins_twins)
{
	List *edges = NIL;
	const Datum *row;

	probe_start(probe, Int64GetDatum(first_key), Int64GetDatum(second_key));
	while ((row = probe_next(probe, ROW_COLUMNS)) != NULL)
	{
		Edge *edge = edge_of_row(row);

		if (!joins_twins || !joins_twin(edges, edge))
			edges = lappend(edges, edge);
	}
	return edges;
}

List *
graph_edges_from(Graph *graph, int64 id)
{
	return read_edges(&graph->from, id, 0, true);
}

List *
graph_edges_into(Graph *graph, const GraphNode *node)
{
	return read_edges(&graph->into, node->dataset_id, node->id, true);
}

List *
graph_edges_into_dataset(Graph *graph, int64 id)
{
	return read_edges(&graph->into_dataset, id, 0, true);
}

List *
graph_edges_of_script(Graph *graph, const char *ref)
{
	return read_edges(&graph->of_script, graph_hash(ref), 0, true);
}

List *
graph_rows_between(Graph *graph, int64 from_id, int64 to_id)
{
	return read_edges(&graph->between, from_id, to_id, false);
}

PG_FUNCTION_INFO_V1(catalog_store_node_id);
Datum
catalog_store_node_id(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(graph_hash(PG_GETARG_REF_TEXT(0)));
}

PG_FUNCTION_INFO_V1(catalog_store_ref_bound);
Datum
catalog_store_ref_bound(PG_FUNCTION_ARGS)
{
	PG_RETURN_DATUM(PG_GETARG_DATUM(0));
}
