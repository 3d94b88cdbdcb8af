/*
 * dependents.c
 *		Impact analysis: finding all that depends on a dataset, a column or a file.
 *
 * The loss of a column affects the columns that are computed from it.  If the column is used to
 * filter or join, or feeds a view, it affects the whole target and all that reads the target.
 *
 * A view or statement may read the column's table without our knowing which columns it uses.
 * It is then an "unresolved" dependent.  Those are followed last, so that a dependent which is
 * also reached by known edges is listed as certain.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "lineage/dependents.h"
#include "lineage/unanalyzed.h"
#include "text/utf8.h"

/* Flags in GraphNode.marks. */
#define MARK_LISTED 1		   /* the node was reached already */
#define MARK_POSSIBLE_SOUGHT 2 /* add_possible_dependents has handled this dataset */

typedef struct ImpactSearch
{
	LineageGraph *graph;
	const Caller *caller;
	List *unanalyzed; /* of UnanalyzedSql */
	List *possible;	  /* uncertain Dependents that are not listed yet */
	Dependents found;
} ImpactSearch;

/* Make a dependent that is one hop beyond another. */
static Dependent *
successor(const Dependent *of, GraphNode *node, const char *unresolved_reason)
{
	Dependent *dependent = palloc(sizeof(Dependent));

	*dependent = (Dependent){node, of->node, of->hops + 1, of->is_indirect, unresolved_reason};
	return dependent;
}

/* Add a dependent to the results, unless it was reached before.  A hidden one is only counted. */
static void
list_dependent(ImpactSearch *impact, Dependent *dependent)
{
	Dependents *found = &impact->found;
	List **list = dependent->unresolved_reason != NULL ? &found->unresolved : &found->certain;
	GraphNode *node = dependent->node;

	if (node == NULL || (node->marks & MARK_LISTED) != 0)
		return;
	node->marks |= MARK_LISTED;
	if (!graph_node_is_visible(impact->caller, node))
		found->withheld++;
	else if (list_length(found->certain) + list_length(found->unresolved) == MAX_DEPENDENTS)
		found->truncated = true;
	else
		*list = lappend(*list, dependent);
}

/* Note the views and calls that may read a dataset although they have no edge from it. */
static void
add_unanalyzed_readers(ImpactSearch *impact, const Dependent *affected, const GraphNode *dataset)
{
	Ref ref = ref_parse(dataset->ref);
	const char *lower_name = utf8_lower(ref.path.parts[ref.path.length - 1]);

	for (int i = 0; i < list_length(impact->unanalyzed); i++)
	{
		const UnanalyzedSql *unanalyzed = list_nth(impact->unanalyzed, i);
		const char *unresolved_reason = unanalyzed_may_read(unanalyzed, &ref, lower_name);

		CHECK_FOR_INTERRUPTS();
		if (unresolved_reason != NULL && strcmp(unanalyzed->ref, dataset->ref) != 0)
			impact->possible =
				lappend(impact->possible,
						successor(affected, graph_node_named(impact->graph, unanalyzed->ref),
								  unresolved_reason));
	}
}

/*
 * Note what may depend on an affected node's dataset, once for each dataset: SQL that could
 * not be analyzed, and, if the node is a column, the targets of the dataset's unresolved
 * edges, which may use any of its columns.
 */
static void
add_possible_dependents(ImpactSearch *impact, const Dependent *affected)
{
	GraphNode *dataset = graph_node_named(impact->graph, ref_without_column(affected->node->ref));
	List *edges;

	if ((dataset->marks & MARK_POSSIBLE_SOUGHT) != 0 || !ref_names_dataset(dataset->ref))
		return;
	dataset->marks |= MARK_POSSIBLE_SOUGHT;
	if (impact->unanalyzed != NIL)
		add_unanalyzed_readers(impact, affected, dataset);

	edges = dataset != affected->node ? graph_edges_from(impact->graph, dataset->id) : NIL;
	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);

		if (edge->unresolved_by != 0)
			impact->possible = lappend(impact->possible,
									   successor(affected, graph_node(impact->graph, edge->to_id),
												 "it is not known which columns it uses"));
	}
}

/* List what depends directly on an affected node. */
static void
follow_edges(ImpactSearch *impact, const Dependent *affected)
{
	List *edges = graph_edges_from(impact->graph, affected->node->id);

	for (int i = 0; i < list_length(edges) && !impact->found.truncated; i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		Dependent *next = successor(
			affected, graph_node(impact->graph, edge->to_id),
			affected->unresolved_reason != NULL ? "it depends on an unresolved one" : NULL);

		next->is_indirect = next->is_indirect || edge->kind == EDGE_INDIRECT;
		list_dependent(impact, next);

		/* A view breaks as a whole if the source of one of its columns goes. */
		if (edge->defines && edge->kind >= EDGE_VALUE && next->node != NULL)
		{
			next = successor(affected,
							 graph_node_named(impact->graph, ref_without_column(next->node->ref)),
							 next->unresolved_reason);
			next->is_indirect = true;
			list_dependent(impact, next);
		}
	}
	add_possible_dependents(impact, affected);
}

Dependents
dependents_of(LineageGraph *graph, const Caller *caller, GraphNode *start)
{
	bool is_truncated = false;
	ImpactSearch impact = {
		.graph = graph, .caller = caller, .unanalyzed = unanalyzed_load(&is_truncated)};
	const Dependents *found = &impact.found;
	int followed = 0;

	start->marks |= MARK_LISTED;
	follow_edges(&impact, &(Dependent){.node = start});
	for (int i = 0; i < list_length(found->certain) && !found->truncated; i++)
		follow_edges(&impact, list_nth(found->certain, i));

	while (!found->truncated &&
		   (impact.possible != NIL || followed < list_length(found->unresolved)))
	{
		for (int i = 0; i < list_length(impact.possible); i++)
			list_dependent(&impact, list_nth(impact.possible, i));
		impact.possible = NIL;
		if (followed < list_length(found->unresolved))
			follow_edges(&impact, list_nth(found->unresolved, followed++));
	}
	impact.found.truncated = found->truncated || is_truncated;
	return impact.found;
}
