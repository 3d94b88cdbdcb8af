/*
 * dependents.c
 *		All that depends on a dataset, a column or a file, at any depth.
 *
 * A column's loss spreads to the columns that its value feeds.  Where it filters
 * or joins, or feeds a view, all of the target is hit, and so is all that reads
 * the target.  What reads its table in an unknown way may be hit: that is
 * followed last, so that nothing certain is listed as a doubt.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "lineage/dependents.h"
#include "lineage/unread.h"
#include "text/utf8.h"

#define MARK_LISTED 1
#define MARK_POSSIBLE_SOUGHT 2

typedef struct ImpactSearch
{
	Graph *graph;
	const Caller *caller;
	List *unanalyzed;
	List *possible; /* of Dependent, not yet listed */
	Dependents found;
} ImpactSearch;

static Dependent *
successor(const Dependent *of, GraphNode *node, const char *doubt)
{
	Dependent *dependent = palloc(sizeof(Dependent));

	*dependent = (Dependent){node, of->node, of->hops + 1, of->is_indirect, doubt};
	return dependent;
}

static void
list_dependent(ImpactSearch *impact, Dependent *dependent)
{
	Dependents *found = &impact->found;
	List **list = dependent->doubt != NULL ? &found->unresolved : &found->certain;
	GraphNode *node = dependent->node;

	if (node == NULL || (node->marks & MARK_LISTED) != 0)
		return;
	node->marks |= MARK_LISTED;
	if (!walk_sees(impact->caller, node))
		found->withheld++;
	else if (list_length(found->certain) + list_length(found->unresolved) == MAX_DEPENDENTS)
		found->truncated = true;
	else
		*list = lappend(*list, dependent);
}

static void
add_unanalyzed_readers(ImpactSearch *impact, const Dependent *affected, const GraphNode *dataset)
{
	Ref ref = ref_parse(dataset->ref);
	const char *lower_name = utf8_lower(ref.path.parts[ref.path.length - 1]);

	for (int i = 0; i < list_length(impact->unanalyzed); i++)
	{
		const UnanalyzedSql *unanalyzed = list_nth(impact->unanalyzed, i);
		const char *doubt = unanalyzed_may_read(unanalyzed, &ref, lower_name);

		CHECK_FOR_INTERRUPTS();
		if (doubt != NULL && strcmp(unanalyzed->ref, dataset->ref) != 0)
			impact->possible = lappend(
				impact->possible,
				successor(affected, graph_node_named(impact->graph, unanalyzed->ref), doubt));
	}
}

/* Once for each dataset of which anything is hit. */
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
		const Edge *edge = list_nth(edges, i);

		if (edge->unresolved_by != 0)
			impact->possible = lappend(impact->possible,
									   successor(affected, graph_node(impact->graph, edge->to_id),
												 "it is not known which columns it uses"));
	}
}

static void
follow_edges(ImpactSearch *impact, const Dependent *affected)
{
	List *edges = graph_edges_from(impact->graph, affected->node->id);

	for (int i = 0; i < list_length(edges) && !impact->found.truncated; i++)
	{
		const Edge *edge = list_nth(edges, i);
		Dependent *next =
			successor(affected, graph_node(impact->graph, edge->to_id),
					  affected->doubt != NULL ? "it depends on an unresolved one" : NULL);

		next->is_indirect = next->is_indirect || edge->kind == EDGE_INDIRECT;
		list_dependent(impact, next);
		if (edge->defines && edge->kind >= EDGE_VALUE && next->node != NULL)
		{
			next = successor(affected,
							 graph_node_named(impact->graph, ref_without_column(next->node->ref)),
							 next->doubt);
			next->is_indirect = true;
			list_dependent(impact, next);
		}
	}
	add_possible_dependents(impact, affected);
}

Dependents
dependents_of(Graph *graph, const Caller *caller, GraphNode *start)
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
