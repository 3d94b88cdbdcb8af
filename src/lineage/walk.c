/*
 * walk.c
 *		Walking the lineage graph through the nodes that are visible to the caller.
 *
 * The walk is breadth first and expands each node once, marking it with a bit for the direction.
 * Its cost is therefore linear in the edges, despite cycles and diamonds, and "hops" is the
 * shortest distance.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "lineage/walk.h"
#include "sources/source.h"

const char *const direction_names[] = {"upstream", "downstream", "both", NULL};

bool
graph_node_is_visible(const Caller *caller, GraphNode *node)
{
	if (!node->is_checked)
		node->is_visible = caller_can_see_ref(caller, node->ref);
	node->is_checked = true;
	return node->is_visible;
}

/* Return the edge as the caller may see it.  Its target stands in for a hidden routine. */
static const LineageEdge *
without_hidden_producer(const Caller *caller, WalkedEdge walked)
{
	LineageEdge *edge;

	if (!edge_is_from_body(walked.edge) || caller_can_see_ref(caller, walked.edge->recorded_by))
		return walked.edge;
	edge = palloc(sizeof(LineageEdge));
	*edge = *walked.edge;
	edge->recorded_by = walked.to->ref;
	return edge;
}

/* Add an edge to the results if its far end may be shown.  Returns whether it was added. */
static bool
add_edge(LineageWalk *walk, WalkedEdge walked, GraphNode *far_end, WalkDirection direction)
{
	WalkedEdge *copy;

	if (far_end == NULL || !far_end->is_cataloged)
		return false;
	if (!graph_node_is_visible(walk->caller, far_end))
	{
		walk->withheld++;
		return false;
	}
	if (list_length(walk->edges[direction]) >= walk->max_edges)
	{
		walk->truncated = true;
		return false;
	}
	copy = palloc(sizeof(WalkedEdge));
	*copy = walked;
	copy->edge = without_hidden_producer(walk->caller, walked);
	walk->edges[direction] = lappend(walk->edges[direction], copy);
	return true;
}

static int
compare_walked_edges(const ListCell *left, const ListCell *right)
{
	const WalkedEdge *a = lfirst(left);
	const WalkedEdge *b = lfirst(right);

	if (a->hops != b->hops)
		return a->hops - b->hops;
	if (a->from != b->from)
		return strcmp(a->from->ref, b->from->ref);
	if (a->to != b->to)
		return strcmp(a->to->ref, b->to->ref);
	return strcmp(a->edge->origin, b->edge->origin);
}

static int
compare_from_ids(const ListCell *left, const ListCell *right)
{
	int64 a = ((const LineageEdge *) lfirst(left))->from_id;
	int64 b = ((const LineageEdge *) lfirst(right))->from_id;

	return (a > b) - (a < b);
}

static int
compare_to_ids(const ListCell *left, const ListCell *right)
{
	int64 a = ((const LineageEdge *) lfirst(left))->to_id;
	int64 b = ((const LineageEdge *) lfirst(right))->to_id;

	return (a > b) - (a < b);
}

/*
 * Add these edges to the walk, and append the nodes that they reach for the first time to
 * next_level.  The edges are taken in the order of those nodes' ids, so that consecutive lookups
 * touch the same index pages.
 */
static List *
follow_edges(LineageWalk *walk, List *edges, WalkDirection direction, int hops, List *next_level)
{
	list_sort(edges, direction == UPSTREAM ? compare_from_ids : compare_to_ids);
	for (int i = 0; i < list_length(edges) && !walk->truncated; i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		GraphNode *from;
		GraphNode *to;
		GraphNode *far_end;

		if (edge->kind == EDGE_INDIRECT)
			continue;
		from = graph_node(walk->graph, edge->from_id);
		to = graph_node(walk->graph, edge->to_id);
		far_end = direction == UPSTREAM ? from : to;
		if (add_edge(walk, (WalkedEdge){edge, from, to, hops}, far_end, direction) &&
			(far_end->marks & (1 << direction)) == 0)
		{
			far_end->marks |= 1 << direction;
			next_level = lappend(next_level, far_end);
		}
	}
	return next_level;
}

/*
 * Follow the edges of all nodes at one distance, and return the nodes at the next.  Edges are
 * collected so that follow_edges can sort them, but are passed on whenever there are more than
 * max_edges, to bound the memory that they take.
 */
static List *
expand_level(LineageWalk *walk, const List *level, WalkDirection direction, int hops)
{
	List *next_level = NIL;
	List *edges = NIL;

	for (int i = 0; i < list_length(level) && !walk->truncated; i++)
	{
		const GraphNode *node = list_nth(level, i);

		edges = list_concat(edges, direction == UPSTREAM ? graph_edges_into(walk->graph, node)
														 : graph_edges_from(walk->graph, node->id));
		if (list_length(edges) > walk->max_edges || i + 1 == list_length(level))
		{
			next_level = follow_edges(walk, edges, direction, hops, next_level);
			edges = NIL;
		}
	}
	return next_level;
}

void
walk_from(LineageWalk *walk, GraphNode *start, WalkDirection direction, int max_hops)
{
	bool other_was_truncated = walk->truncated;
	List *level = list_make1(start);

	Assert(walk->edges[direction] == NIL && (start->marks & (1 << direction)) == 0);
	walk->truncated = false;
	start->marks |= 1 << direction;
	for (int hops = 1; hops <= max_hops && level != NIL; hops++)
		level = expand_level(walk, level, direction, hops);
	list_sort(walk->edges[direction], compare_walked_edges);
	walk->truncated = walk->truncated || other_was_truncated;
}

void
walk_add_edge(LineageWalk *walk, const LineageEdge *edge, WalkDirection direction)
{
	GraphNode *from = graph_node(walk->graph, edge->from_id);
	GraphNode *to = graph_node(walk->graph, edge->to_id);

	/* add_edge checks only one end for visibility, so give it "from" if that one is hidden. */
	if (from != NULL && to != NULL && from->is_cataloged && to->is_cataloged)
		add_edge(walk, (WalkedEdge){edge, from, to, 1},
				 graph_node_is_visible(walk->caller, from) ? to : from, direction);
}

/* Return whether a file has an edge to or from any visible, cataloged node. */
static bool
has_visible_neighbour(LineageGraph *graph, const Caller *caller, const GraphNode *file)
{
	List *edges = list_concat(graph_edges_from(graph, file->id), graph_edges_into(graph, file));

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		GraphNode *other =
			graph_node(graph, edge->from_id == file->id ? edge->to_id : edge->from_id);

		if (other != NULL && other->is_cataloged && graph_node_is_visible(caller, other))
			return true;
	}
	return false;
}

/* Return whether a column is among its dataset's current columns. */
static bool
is_declared_column(const char *ref, const char *name)
{
	SqlRow row;

	return lookup_row("dataset", "ref", CStringGetTextDatum(ref_without_column(ref)),
					  LOOKUP_COLUMNS("column_names"), &row) &&
		   text_array_has(row_datum(row, 0), name);
}

/*
 * Return whether a node exists, as far as this caller may know.  A dropped column still does if
 * lineage has a node for it.  A file does only if it is next to something visible.
 */
static bool
exists_for(LineageGraph *graph, const Caller *caller, const Ref *ref, GraphNode *node)
{
	if (!graph_node_is_visible(caller, node) || !node->is_cataloged)
		return false;
	if (ref->entity == REF_COLUMN)
		return is_declared_column(node->ref, ref->name) || node->is_stored;
	return ref->entity == REF_DATASET || has_visible_neighbour(graph, caller, node);
}

GraphNode *
walk_start(LineageGraph *graph, const Caller *caller, const char *given_ref)
{
	Ref ref = source_stored_form(ref_parse(given_ref));
	GraphNode *node;

	if (ref.entity != REF_DATASET && ref.entity != REF_COLUMN && ref.entity != REF_RESOURCE &&
		ref.entity != REF_ASSET)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("only a dataset, a column or a file has lineage to follow"));

	node = graph_node_named(graph, ref_print_checked(&ref));
	if (!exists_for(graph, caller, &ref, node))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("%s \"%s\" does not exist", ref_entity_name(ref.entity), node->ref));
	return node;
}
