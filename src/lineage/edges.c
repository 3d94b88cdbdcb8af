/*
 * edges.c
 *		The write path for lineage edges.
 *
 * There is one edge for each source, target and origin, however often it is recorded.  Where
 * producers disagree, the weaker claim wins: an edge is not a copy if any producer changes the
 * value, and it stays unresolved (the columns that it uses are unknown) while any producer
 * leaves it so.
 *
 * An edge that a person has removed is left out for as long as the same producer gives it.
 *
 * Edges are collected in a batch, which is then compared with the stored rows and written.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/hsearch.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "base/sorted_set.h"
#include "lineage/edge_rows.h"
#include "lineage/edges.h"
#include "lineage/unmatched.h"
#include "lineage/walk.h"
#include "ref/syntax.h"

/* A batch is written once it has this many edges, but only between two producers. */
#define BATCH_EDGES 2000

/* Flags in GraphNode.marks, which cache the result of may_write. */
#define MARK_CHECKED 1
#define MARK_WRITABLE 2

/* An edge in the current batch. */
typedef struct PendingEdge
{
	int64 ends[2]; /* the hash key: the ids of "from" and "to" */
	GraphNode *from;
	GraphNode *to;
	LineageEdge edge;
	struct PendingEdge *datasets; /* for an edge from a column, the one between the datasets */
	bool was_removed;			  /* a person has removed it, and it stays away */
	bool is_refused; /* the caller may not record it, or one of its ends is being purged */
} PendingEdge;

struct EdgeWriter
{
	const char *origin;
	const Caller *caller; /* NULL if there is no restriction */
	const char *capability;
	bool only_adds; /* see edges_only_add */
	EdgeCounts counts;

	/* The current batch.  There is none while "graph" is NULL. */
	MemoryContext context;
	LineageGraph *graph;
	HTAB *pending;			/* PendingEdge by its ends */
	List *in_order;			/* the same edges, in the order of their arrival */
	List *defined;			/* the GraphNodes that get a new definition in this batch */
	List *rewired;			/* the GraphNodes for edge_rows_announce */
	GraphNode *recreated;	/* a table that is created again in this batch, after a DROP; or NULL */
	TimestampTz dropped_at; /* when that table was dropped */
	int earlier_edges;		/* how many of the current producer's edges earlier batches had */

	LineageEdge common; /* the fields that the current producer's edges share */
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
	return writer->caller == NULL || graph_node_is_visible(writer->caller, node);
}

static bool
may_write(const EdgeWriter *writer, GraphNode *node)
{
	if (node->marks == 0)
	{
		node->marks = MARK_CHECKED;
		if (writer->caller == NULL ||
			caller_may_on_ref(writer->caller, writer->capability, node->ref))
			node->marks |= MARK_WRITABLE;
	}
	return (node->marks & MARK_WRITABLE) != 0;
}

/*
 * Return whether a new definition from this writer replaces a stored edge.  A view's scanned
 * definition also replaces the edges of the statement that created the view.
 */
static bool
is_replaced_by_definition(const EdgeWriter *writer, const LineageEdge *edge)
{
	return edge->defines &&
		   (strcmp(edge->origin, writer->origin) == 0 || strcmp(writer->origin, "view") == 0);
}

/* Return whether a stored edge was recorded by a statement into a table that is now made anew. */
static bool
is_replaced_by_creation(const EdgeWriter *writer, int64 target_id, const LineageEdge *edge)
{
	return writer->recreated != NULL && writer->recreated->id == target_id &&
		   edge->last_seen_at <= writer->dropped_at &&
		   (strcmp(edge->origin, "sql") == 0 || strcmp(edge->origin, "script") == 0);
}

/*
 * Return whether a stored edge must remain a copy, because it carries a classification that the
 * caller may not lower (see curation/lowering.h).
 */
static bool
must_remain_copy(const EdgeWriter *writer, const LineageEdge *edge)
{
	const GraphNode *from;
	const GraphNode *to;

	if (edge->kind != EDGE_COPY || writer->caller == NULL || writer->caller->admin)
		return false;
	from = graph_node(writer->graph, edge->from_id);
	to = graph_node(writer->graph, edge->to_id);
	return from != NULL && to != NULL &&
		   !row_bool(sql_row(sql_exec("SELECT catalog_store.may_drop_copy($1, $2)",
									  arg_text(from->ref), arg_text(to->ref)),
							 0),
					 0);
}

/*
 * Delete the edges of a target's earlier definition or earlier table, except those that are
 * recorded again and those from a source that the caller may not see.  A copy that must remain
 * keeps the edge from its source's dataset too.
 */
static void
drop_outdated(EdgeWriter *writer, GraphNode *target, bool is_recreated)
{
	List *edges = graph_edges_into_dataset(writer->graph, target->id);
	List *outdated = NIL;
	List *kept_sources = NIL; /* the GraphNodes of datasets */

	for (int i = 0; i < list_length(edges); i++)
	{
		LineageEdge *edge = list_nth(edges, i);
		int64 ends[2] = {edge->from_id, edge->to_id};
		GraphNode *from;

		if (!(is_recreated ? is_replaced_by_creation(writer, target->id, edge)
						   : is_replaced_by_definition(writer, edge)) ||
			hash_search(writer->pending, ends, HASH_FIND, NULL) != NULL)
			continue;
		from = graph_node(writer->graph, edge->from_id);
		if (from != NULL && !may_read(writer, from))
			continue;
		if (from != NULL && must_remain_copy(writer, edge))
			kept_sources =
				list_append_unique_ptr(kept_sources, graph_node(writer->graph, from->dataset_id));
		else
			outdated = lappend(outdated, edge);
	}
	for (int i = 0; i < list_length(outdated); i++)
	{
		const LineageEdge *edge = list_nth(outdated, i);

		if (!list_member_ptr(kept_sources, graph_node(writer->graph, edge->from_id)) &&
			edge_rows_delete(edge) && edge->kind >= EDGE_VALUE)
			writer->rewired = lappend(writer->rewired, target);
	}
}

/*
 * Return what a stored edge should become when it is recorded again.  A definition or a new
 * table overrides the stored kind and unresolved_by, while any other producer is combined with
 * them.
 */
static LineageEdge
combine_with_stored(const EdgeWriter *writer, const LineageEdge *stored, const PendingEdge *pending)
{
	LineageEdge edge = pending->edge;

	if ((!edge.defines || writer->only_adds) &&
		!is_replaced_by_creation(writer, pending->to->dataset_id, stored))
	{
		edge.kind = Min(edge.kind, stored->kind);
		/* The producer that left the edge unresolved may replace its own earlier finding. */
		if (stored->unresolved_by != edge.producer)
			edge.unresolved_by = unresolved_by_both(edge.unresolved_by, stored->unresolved_by);
	}
	if (edge.last_seen_at < stored->last_seen_at)
		edge.producer = stored->producer;
	if (edge.last_seen_at <= stored->last_seen_at)
	{
		edge.last_seen_at = stored->last_seen_at;
		edge.recorded_by = stored->recorded_by;
	}
	return edge;
}

/* Insert an edge, or update its stored rows.  Returns whether the edge is new. */
static bool
write_edge(EdgeWriter *writer, EdgeInserts rows, const PendingEdge *pending)
{
	List *stored_rows = NIL;
	bool is_new = true;
	bool needs_duplicate = false;
	bool changes_kind = false;

	if (pending->from->is_stored && pending->to->is_stored)
		stored_rows = graph_rows_between(writer->graph, pending->from->id, pending->to->id);
	for (int i = 0; i < list_length(stored_rows); i++)
	{
		const LineageEdge *stored = list_nth(stored_rows, i);
		LineageEdge edge = combine_with_stored(writer, stored, pending);

		if (strcmp(stored->origin, pending->edge.origin) != 0)
			continue;
		is_new = false;
		if (edge.kind < stored->kind && must_remain_copy(writer, stored))
			edge.kind = stored->kind;
		changes_kind |= edge.kind != stored->kind;
		if (edge.kind == stored->kind && edge.unresolved_by == stored->unresolved_by &&
			edge.defines == stored->defines && edge.last_seen_at == stored->last_seen_at &&
			edge.producer == stored->producer)
			continue;

		/*
		 * The update fails if another transaction is changing the row.  Losing a newer
		 * timestamp is harmless.  But if we found a lower kind, or that the edge is
		 * unresolved, insert a second row for the edge; readers merge the two.
		 */
		if (!edge_rows_update(stored, &edge))
			needs_duplicate =
				needs_duplicate || edge.kind < stored->kind ||
				(edge.unresolved_by != 0 && edge.unresolved_by != stored->unresolved_by);
	}
	if (is_new || needs_duplicate)
		edge_rows_insert(rows, pending->from, pending->to, &pending->edge);
	if ((is_new || changes_kind) && pending->edge.kind >= EDGE_VALUE)
		writer->rewired = lappend(writer->rewired, pending->to);
	return is_new;
}

/* Find the edges that stay away.  A new edge between columns brings back that of their datasets. */
static void
mark_removed(const EdgeWriter *writer)
{
	for (int i = 0; i < list_length(writer->in_order); i++)
	{
		PendingEdge *pending = list_nth(writer->in_order, i);

		pending->was_removed = pending->from->is_stored && pending->to->is_stored &&
							   graph_edge_was_removed(writer->graph, &pending->edge);

		/* The edge between the datasets comes earlier in the list. */
		if (!pending->was_removed && pending->datasets != NULL)
			pending->datasets->was_removed = false;
	}
}

/* Write and count the batch, and release its snapshot and memory. */
static void
write_batch(EdgeWriter *writer)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	EdgeInserts rows = edge_rows_begin();

	mark_removed(writer);
	for (int i = 0; i < list_length(writer->defined); i++)
		drop_outdated(writer, list_nth(writer->defined, i), false);
	if (writer->recreated != NULL)
		drop_outdated(writer, writer->recreated, true);
	for (int i = 0; i < list_length(writer->in_order); i++)
	{
		const PendingEdge *pending = list_nth(writer->in_order, i);
		bool is_new =
			!pending->is_refused && !pending->was_removed && write_edge(writer, rows, pending);

		if (pending->is_refused)
			writer->counts.refused++;
		else if (pending->edge.kind == EDGE_TABLE)
		{
			writer->counts.given++;
			writer->counts.added += is_new;
			if (writer->caller != NULL)
				unmatched_append(&writer->counts.unmatched, pending->from, pending->to,
								 MemoryContextGetParent(writer->context));
		}
		else
			writer->counts.columns += pending->edge.kind != EDGE_INDIRECT;
	}
	edge_rows_end(rows);
	graph_close(writer->graph);
	edge_rows_announce(writer->rewired);
	PopActiveSnapshot();

	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->context);
	writer->graph = NULL;
}

static void
begin_batch(EdgeWriter *writer)
{
	HASHCTL control = {
		.keysize = 2 * sizeof(int64), .entrysize = sizeof(PendingEdge), .hcxt = writer->context};

	Assert(writer->graph == NULL && CurrentMemoryContext == writer->context);
	snapshot_push_fresh();
	writer->graph = graph_open();
	writer->pending =
		hash_create("catalog edges", 64, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	writer->in_order = NIL;
	writer->defined = NIL;
	writer->rewired = NIL;
	writer->recreated = NULL;
	writer->earlier_edges = 0;
}

void
edges_only_add(EdgeWriter *writer)
{
	writer->only_adds = true;
}

void
edges_set_producer(EdgeWriter *writer, const EdgeProducer *producer)
{
	TimestampTz at =
		producer->seen_at != 0 ? producer->seen_at : GetCurrentTransactionStartTimestamp();
	MemoryContext caller;

	if (writer->graph != NULL &&
		list_length(writer->in_order) + list_length(writer->defined) >= BATCH_EDGES)
		write_batch(writer);
	caller = MemoryContextSwitchTo(writer->context);
	if (writer->graph == NULL)
		begin_batch(writer);

	writer->common = (LineageEdge){.first_seen_at = at,
								   .last_seen_at = at,
								   .producer = graph_hash(producer->identity),
								   .origin = writer->origin,
								   .recorded_by = pstrdup(producer->recorded_by)};
	MemoryContextSwitchTo(caller);
	edges_set_definition(writer, producer->defines);
}

/* Return a table's node if the writer may change its stored edges, and otherwise NULL. */
static GraphNode *
changeable_node(EdgeWriter *writer, const char *ref)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	GraphNode *node = graph_node_named(writer->graph, ref);
	bool may_change = !writer->only_adds && may_write(writer, node);

	MemoryContextSwitchTo(caller);
	return may_change ? node : NULL;
}

void
edges_set_definition(EdgeWriter *writer, const char *ref)
{
	GraphNode *target = ref != NULL ? changeable_node(writer, ref) : NULL;
	MemoryContext caller = MemoryContextSwitchTo(writer->context);

	writer->common.defines = ref != NULL;
	if (target != NULL && target->is_stored)
		writer->defined = lappend(writer->defined, target);
	MemoryContextSwitchTo(caller);
}

/* Write the batch, and begin another that has the same producer and sees all that is written. */
static void
restart_batch(EdgeWriter *writer)
{
	char *recorded_by = pstrdup(writer->common.recorded_by);
	int earlier_edges = writer->earlier_edges + list_length(writer->in_order);
	MemoryContext caller;

	write_batch(writer);
	caller = MemoryContextSwitchTo(writer->context);
	begin_batch(writer);
	writer->earlier_edges = earlier_edges;
	writer->common.recorded_by = pstrdup(recorded_by);
	MemoryContextSwitchTo(caller);
}

void
edges_note_drop(EdgeWriter *writer, const char *ref)
{
	const GraphNode *node;

	if (writer->in_order != NIL)
		restart_batch(writer);
	node = changeable_node(writer, ref);
	if (node != NULL && node->is_stored)
		edge_rows_set_dropped(node->id, writer->common.last_seen_at);
}

void
edges_note_creation(EdgeWriter *writer, const char *ref, bool may_replace)
{
	const GraphNode *node = changeable_node(writer, ref);
	TimestampTz dropped_at = node != NULL && node->is_stored
								 ? edge_rows_clear_dropped(node->id, writer->common.last_seen_at)
								 : 0;

	if (dropped_at == 0 || !may_replace)
		return;
	restart_batch(writer);
	writer->dropped_at = dropped_at;
	writer->recreated = changeable_node(writer, ref);
}

void
edges_note_rename(EdgeWriter *writer, const char *from, const char *to)
{
	if (changeable_node(writer, from) == NULL || changeable_node(writer, to) == NULL)
		return;
	edges_note_creation(writer, to, true);
	restart_batch(writer);
	sql_exec("SELECT catalog_store.move_edges(ARRAY[catalog_store.ref_bound($1)], "
			 "                                ARRAY[catalog_store.ref_bound($2)])",
			 arg_text(from), arg_text(to));
	restart_batch(writer);
}

void
edges_set_origin(EdgeWriter *writer, const char *origin)
{
	writer->common.origin = origin;
}

/* Add an edge to the batch, or find it there.  An edge from a node to itself gives NULL. */
static PendingEdge *
add_pending(EdgeWriter *writer, GraphNode *from, GraphNode *to, EdgeKind kind)
{
	int64 ends[2] = {from->id, to->id};
	PendingEdge *pending;
	bool found;

	CHECK_FOR_INTERRUPTS();
	if (from == to)
		return NULL;
	pending = hash_search(writer->pending, ends, HASH_ENTER, &found);
	if (found)
		pending->edge.kind = Min(pending->edge.kind, kind);
	else
	{
		if (writer->caller != NULL &&
			writer->earlier_edges + list_length(writer->in_order) == MAX_RECORDED_EDGES)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("cannot record more than %d edges at once", MAX_RECORDED_EDGES));
		*pending = (PendingEdge){
			.ends = {from->id, to->id}, .from = from, .to = to, .edge = writer->common};
		pending->edge.from_id = from->id;
		pending->edge.to_id = to->id;
		pending->edge.kind = kind;
		if (kind != EDGE_TABLE)
			pending->datasets = hash_search(
				writer->pending, (int64[]){from->dataset_id, to->dataset_id}, HASH_FIND, NULL);
		writer->in_order = lappend(writer->in_order, pending);
	}
	return pending;
}

/* Add an edge between datasets or files.  Returns whether the caller may record it. */
static bool
add_table_edge(EdgeWriter *writer, const char *from_ref, const char *to_ref, bool is_resolved)
{
	GraphNode *from = graph_node_named(writer->graph, from_ref);
	GraphNode *to = graph_node_named(writer->graph, to_ref);
	PendingEdge *pending = add_pending(writer, from, to, EDGE_TABLE);
	bool is_allowed = may_read(writer, from) && may_write(writer, to) &&
					  graph_node_try_hold(from) && graph_node_try_hold(to);

	if (pending != NULL)
	{
		pending->is_refused = !is_allowed;
		if (!is_resolved)
			pending->edge.unresolved_by =
				unresolved_by_both(pending->edge.unresolved_by, writer->common.producer);
	}
	return is_allowed;
}

void
edges_add(EdgeWriter *writer, const char *from, const char *to, bool is_resolved)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);

	Assert(writer->graph != NULL); /* edges_set_producer was called */
	add_table_edge(writer, from, to, is_resolved);
	MemoryContextSwitchTo(caller);
}

/*
 * Return whether a reference can be made for this column.  That needs a name, a dataset rather
 * than a file, and a total length within MAX_REF_BYTES.
 */
static bool
can_be_named(const char *dataset, const char *column)
{
	return column != NULL && *column != '\0' && ref_names_dataset(dataset) &&
		   ref_of_column_length(strlen(dataset), column) <= MAX_REF_BYTES;
}

/* Return a column's node.  The reference is freed, since one batch may repeat it very often. */
static GraphNode *
column_node(const EdgeWriter *writer, const char *dataset, const char *column)
{
	char *ref = ref_of_column(dataset, column);
	GraphNode *node = graph_node_named(writer->graph, ref);

	pfree(ref);
	return node;
}

/*
 * If no reference can be made for the source column, only the edge between the datasets is
 * added, as unresolved.  If none can be made for the target column, the edge leads to the
 * whole target.
 */
void
edges_add_use(EdgeWriter *writer, const char *from, const char *from_column, const char *to,
			  const char *to_column, EdgeKind kind)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);
	bool is_resolved = can_be_named(from, from_column);

	Assert(writer->graph != NULL); /* edges_set_producer was called */
	Assert(kind != EDGE_TABLE);
	if (!can_be_named(to, to_column))
		kind = EDGE_INDIRECT;
	if (add_table_edge(writer, from, to, is_resolved) && is_resolved)
		add_pending(writer, column_node(writer, from, from_column),
					kind == EDGE_INDIRECT ? graph_node_named(writer->graph, to)
										  : column_node(writer, to, to_column),
					kind);
	MemoryContextSwitchTo(caller);
}

void
edges_add_need(EdgeWriter *writer, const char *from, const char *from_column, const char *to)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->context);

	Assert(writer->graph != NULL && writer->caller == NULL);
	if (from_column != NULL && !can_be_named(from, from_column))
		add_table_edge(writer, from, to, false);
	else if (strcmp(from, to) != 0)
		add_pending(writer,
					from_column != NULL ? column_node(writer, from, from_column)
										: graph_node_named(writer->graph, from),
					graph_node_named(writer->graph, to), EDGE_INDIRECT);
	MemoryContextSwitchTo(caller);
}

void
edges_set(EdgeWriter *writer, const char *from, const char *to, const char *recorded_by)
{
	/* The producer claims to define "to", so its edge replaces the earlier ones. */
	edges_set_producer(writer, &(EdgeProducer){recorded_by, "", 0, to});
	edges_add(writer, from, to, true);
}

EdgeCounts
edges_end(EdgeWriter *writer)
{
	if (writer->graph != NULL)
		write_batch(writer);
	MemoryContextDelete(writer->context);
	writer->counts.unmatched = sorted_set(writer->counts.unmatched);
	return writer->counts;
}

void
edges_drop_of_bodies(const char *const *targets, int count, TimestampTz before,
					 bool only_unresolved)
{
	MemoryContext scratch = scratch_begin();

	snapshot_push_fresh();
	for (int i = 0; i < count; i++, scratch_reset(scratch))
	{
		LineageGraph *graph = graph_open();
		List *edges = graph_edges_into_dataset(graph, graph_hash(targets[i]));
		bool loses_columns = false;

		graph_close(graph);
		for (int j = 0; j < list_length(edges); j++)
		{
			const LineageEdge *edge = list_nth(edges, j);

			if (edge->last_seen_at < before && edge_is_from_body(edge) &&
				(edge->unresolved_by != 0 || !only_unresolved))
				loses_columns |= edge_rows_delete(edge) && edge->kind >= EDGE_VALUE;
		}
		if (loses_columns)
			edge_rows_announce(list_make1(&(GraphNode){.ref = targets[i]}));
	}
	PopActiveSnapshot();
	scratch_end(scratch);
}

void
edges_build_counts(JsonbBuilder *out, EdgeCounts counts)
{
	build_int(out, "edges", counts.given);
	build_int(out, "edges_added", counts.added);
	build_int(out, "column_edges", counts.columns);
	build_int(out, "edges_refused", counts.refused);
	unmatched_build(out, counts.unmatched);
}
