/*
 * edges.c
 *		The one door for lineage.
 *
 * There is one edge for each from, to and origin, however often it is recorded.
 * Where producers disagree, it says the lesser: a copy that one of them changes
 * is no copy, and a use that one of them left unresolved stays so.
 *
 * Edges gather in a lot, which is then compared with what is stored.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "base/limits.h"
#include "lineage/edges.h"
#include "lineage/rows.h"
#include "lineage/walk.h"
#include "ref/syntax.h"

#define LOT_EDGES 2000

/* The marks of a target's node. */
#define MARK_ASKED 1
#define MARK_WRITABLE 2

typedef struct Given
{
	int64 ends[2]; /* the key */
	GraphNode *from;
	GraphNode *to;
	Edge edge;
	int64 identity;
	bool is_refused;
} Given;

struct EdgeWriter
{
	const char *origin;
	const Caller *caller; /* NULL if there is no restriction */
	const char *capability;
	EdgeTally tally;

	/* The lot, if graph is not NULL. */
	MemoryContext context;
	Graph *graph;
	HTAB *given;
	List *in_order;
	List *defined; /* nodes */

	Edge model; /* what the producer's edges have in common */
	int64 identity;
};

EdgeWriter *
edges_begin(const char *origin)
{
	EdgeWriter *writer = palloc0(sizeof(EdgeWriter));

	writer->origin = origin;
	writer->context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog edges", ALLOCSET_DEFAULT_SIZES);
	return writer;
}

void
edges_restrict(EdgeWriter *writer, const Caller *caller, const char *capability)
{
	writer->caller = caller;
	writer->capability = capability;
}

static bool
may_read(const EdgeWriter *writer, GraphNode *node)
{
	return writer->caller == NULL || walk_sees(writer->caller, node);
}

static bool
may_write(const EdgeWriter *writer, GraphNode *node)
{
	if (node->marks == 0)
	{
		node->marks = MARK_ASKED;
		if (writer->caller == NULL || caller_may_on(writer->caller, writer->capability, node->ref))
			node->marks |= MARK_WRITABLE;
	}
	return (node->marks & MARK_WRITABLE) != 0;
}

/* The source's own word on a view also outdates the statement that once created it. */
static bool
outdates(const EdgeWriter *writer, const Edge *edge)
{
	return edge->defines &&
		   (strcmp(edge->origin, writer->origin) == 0 || strcmp(writer->origin, "view") == 0);
}

static void
drop_outdated(const EdgeWriter *writer, const GraphNode *target)
{
	List *edges = graph_edges_into_dataset(writer->graph, target->id);

	for (int i = 0; i < list_length(edges); i++)
	{
		const Edge *edge = list_nth(edges, i);
		int64 ends[2] = {edge->from_id, edge->to_id};
		GraphNode *from;

		if (!outdates(writer, edge) || hash_search(writer->given, ends, HASH_FIND, NULL) != NULL)
			continue;
		from = graph_node(writer->graph, edge->from_id);
		if (from == NULL || may_read(writer, from))
			rows_delete(edge);
	}
}

static Edge
merged(const Edge *stored, const Given *given)
{
	Edge edge = given->edge;

	if (!edge.defines)
	{
		edge.kind = Min(edge.kind, stored->kind);
		if (stored->unresolved_by != given->identity)
			edge.unresolved_by = unresolved_by_both(edge.unresolved_by, stored->unresolved_by);
	}
	if (edge.last_seen_at <= stored->last_seen_at)
	{
		edge.last_seen_at = stored->last_seen_at;
		edge.recorded_by = stored->recorded_by;
	}
	return edge;
}

/* Returns whether the edge is new. */
static bool
write_edge(const EdgeWriter *writer, NewRows rows, const Given *given)
{
	List *stored_rows = NIL;
	bool is_new = true;
	bool needs_twin = false;

	if (given->from->is_stored && given->to->is_stored)
		stored_rows = graph_rows_between(writer->graph, given->from->id, given->to->id);
	for (int i = 0; i < list_length(stored_rows); i++)
	{
		const Edge *stored = list_nth(stored_rows, i);
		Edge edge = merged(stored, given);

		if (strcmp(stored->origin, writer->origin) != 0)
			continue;
		is_new = false;
		if (edge.kind == stored->kind && edge.unresolved_by == stored->unresolved_by &&
			edge.defines == stored->defines && edge.last_seen_at == stored->last_seen_at)
			continue;

		/* Whoever holds the row is refreshing it: only what makes it say less must not be lost. */
		if (!rows_update(stored, &edge))
			needs_twin = needs_twin || edge.kind < stored->kind ||
						 (edge.unresolved_by != 0 && edge.unresolved_by != stored->unresolved_by);
	}
	if (is_new || needs_twin)
		rows_insert(rows, given->from, given->to, &given->edge);
	return is_new;
}

static void
write_lot(EdgeWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	NewRows rows = rows_begin();

	for (int i = 0; i < list_length(writer->defined); i++)
		drop_outdated(writer, list_nth(writer->defined, i));
	for (int i = 0; i < list_length(writer->in_order); i++)
	{
		const Given *given = list_nth(writer->in_order, i);
		bool is_new = !given->is_refused && write_edge(writer, rows, given);

		if (given->is_refused)
			writer->tally.refused++;
		else if (given->edge.kind == EDGE_TABLE)
		{
			writer->tally.given++;
			writer->tally.added += is_new;
		}
		else
			writer->tally.columns += given->edge.kind != EDGE_INDIRECT;
	}
	rows_end(rows);
	graph_close(writer->graph);
	PopActiveSnapshot();

	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->context);
	writer->graph = NULL;
}

static void
begin_lot(EdgeWriter *writer)
{
	HASHCTL control = {
		.keysize = 2 * sizeof(int64), .entrysize = sizeof(Given), .hcxt = writer->context};

	snapshot_push_fresh();
	writer->graph = graph_open();
	writer->given =
		hash_create("catalog edges", 64, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	writer->in_order = NIL;
	writer->defined = NIL;
}

void
edges_produce(EdgeWriter *writer, const Producer *producer)
{
	TimestampTz at =
		producer->seen_at != 0 ? producer->seen_at : GetCurrentTransactionStartTimestamp();
	MemoryContext caller;

	if (writer->graph != NULL &&
		list_length(writer->in_order) + list_length(writer->defined) >= LOT_EDGES)
		write_lot(writer);
	caller = MemoryContextSwitchTo(writer->context);
	if (writer->graph == NULL)
		begin_lot(writer);

	writer->identity = graph_hash(producer->identity);
	writer->model = (Edge){.first_seen_at = at,
						   .last_seen_at = at,
						   .origin = writer->origin,
						   .recorded_by = pstrdup(producer->recorded_by),
						   .defines = producer->defines != NULL};
	if (producer->defines != NULL)
	{
		GraphNode *target = graph_node_named(writer->graph, producer->defines);

		if (target->is_stored && may_write(writer, target))
			writer->defined = lappend(writer->defined, target);
	}
	MemoryContextSwitchTo(caller);
}

/* NULL for an edge from a node to itself, which tells nothing. */
static Given *
give(EdgeWriter *writer, GraphNode *from, GraphNode *to, EdgeKind kind)
{
	int64 ends[2] = {from->id, to->id};
	Given *given;
	bool found;

	CHECK_FOR_INTERRUPTS();
	if (from == to)
		return NULL;
	given = hash_search(writer->given, ends, HASH_ENTER, &found);
	if (found)
		given->edge.kind = Min(given->edge.kind, kind);
	else
	{
		if (writer->caller != NULL && list_length(writer->in_order) == MAX_RECORDED_EDGES)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("cannot record more than %d edges at once", MAX_RECORDED_EDGES));
		*given = (Given){{from->id, to->id}, from, to, writer->model, writer->identity, false};
		given->edge.kind = kind;
		writer->in_order = lappend(writer->in_order, given);
	}
	return given;
}

/* Returns whether the caller may record it. */
static bool
give_table_edge(EdgeWriter *writer, const char *from_ref, const char *to_ref, bool is_resolved)
{
	GraphNode *from = graph_node_named(writer->graph, from_ref);
	GraphNode *to = graph_node_named(writer->graph, to_ref);
	Given *given = give(writer, from, to, EDGE_TABLE);
	bool is_allowed = may_read(writer, from) && may_write(writer, to);

	if (given != NULL)
	{
		given->is_refused = !is_allowed;
		if (!is_resolved)
			given->edge.unresolved_by =
				unresolved_by_both(given->edge.unresolved_by, writer->identity);
	}
	return is_allowed;
}

void
edges_add(EdgeWriter *writer, const char *from, const char *to, bool is_resolved)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);

	give_table_edge(writer, from, to, is_resolved);
	MemoryContextSwitchTo(caller);
}

static bool
can_be_named(const char *dataset, const char *column)
{
	return column != NULL && *column != '\0' && ref_names_dataset(dataset) &&
		   ref_of_column_length(strlen(dataset), column) <= MAX_REF_BYTES;
}

/* An edge may be given any number of times, so nothing but the node is kept. */
static GraphNode *
column_node(const EdgeWriter *writer, const char *dataset, const char *column)
{
	char *ref = ref_of_column(dataset, column);
	GraphNode *node = graph_node_named(writer->graph, ref);

	pfree(ref);
	return node;
}

/* A value that goes into something without a name still makes its target depend on it. */
void
edges_add_use(EdgeWriter *writer, const char *from, const char *from_column, const char *to,
			  const char *to_column, EdgeKind kind)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	bool is_resolved = can_be_named(from, from_column);

	if (!can_be_named(to, to_column))
		kind = EDGE_INDIRECT;
	if (give_table_edge(writer, from, to, is_resolved) && is_resolved)
		give(writer, column_node(writer, from, from_column),
			 kind == EDGE_INDIRECT ? graph_node_named(writer->graph, to)
								   : column_node(writer, to, to_column),
			 kind);
	MemoryContextSwitchTo(caller);
}

void
edges_set(EdgeWriter *writer, const char *from, const char *to, const char *recorded_by)
{
	edges_produce(writer, &(Producer){recorded_by, "", 0, to});
	edges_add(writer, from, to, true);
}

EdgeTally
edges_end(EdgeWriter *writer)
{
	if (writer->graph != NULL)
		write_lot(writer);
	MemoryContextDelete(writer->context);
	return writer->tally;
}

void
edges_build_tally(Builder *out, EdgeTally tally)
{
	build_int(out, "edges", tally.given);
	build_int(out, "edges_added", tally.added);
	build_int(out, "column_edges", tally.columns);
	build_int(out, "edges_refused", tally.refused);
}
