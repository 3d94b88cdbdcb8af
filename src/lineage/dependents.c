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
#define MARK_DOUBTS_SOUGHT 2

typedef struct Search
{
	Graph *graph;
	const Caller *caller;
	List *unread;
	List *doubts; /* of Dependent, not yet listed */
	Dependents found;
} Search;

static Dependent *
successor(const Dependent *of, GraphNode *node, const char *doubt)
{
	Dependent *dependent = palloc(sizeof(Dependent));

	*dependent = (Dependent){node, of->node, of->hops + 1, of->is_indirect, doubt};
	return dependent;
}

static void
list_dependent(Search *search, Dependent *dependent)
{
	Dependents *found = &search->found;
	List **list = dependent->doubt != NULL ? &found->unresolved : &found->certain;
	GraphNode *node = dependent->node;

	if (node == NULL || (node->marks & MARK_LISTED) != 0)
		return;
	node->marks |= MARK_LISTED;
	if (!walk_sees(search->caller, node))
		found->withheld++;
	else if (list_length(found->certain) + list_length(found->unresolved) == MAX_DEPENDENTS)
		found->truncated = true;
	else
		*list = lappend(*list, dependent);
}

static void
doubt_unread(Search *search, const Dependent *hit, const GraphNode *dataset)
{
	Ref ref = ref_parse(dataset->ref);
	const char *lower_name = utf8_lower(ref.path.parts[ref.path.length - 1]);

	for (int i = 0; i < list_length(search->unread); i++)
	{
		const Unread *unread = list_nth(search->unread, i);
		const char *doubt = unread_doubt(unread, &ref, lower_name);

		CHECK_FOR_INTERRUPTS();
		if (doubt != NULL && strcmp(unread->ref, dataset->ref) != 0)
			search->doubts =
				lappend(search->doubts,
						successor(hit, graph_node_named(search->graph, unread->ref), doubt));
	}
}

/* Once for each dataset of which anything is hit. */
static void
seek_doubts(Search *search, const Dependent *hit)
{
	GraphNode *dataset = graph_node_named(search->graph, ref_without_column(hit->node->ref));
	List *edges;

	if ((dataset->marks & MARK_DOUBTS_SOUGHT) != 0 || !ref_names_dataset(dataset->ref))
		return;
	dataset->marks |= MARK_DOUBTS_SOUGHT;
	if (search->unread != NIL)
		doubt_unread(search, hit, dataset);

	edges = dataset != hit->node ? graph_edges_from(search->graph, dataset->id) : NIL;
	for (int i = 0; i < list_length(edges); i++)
	{
		const Edge *edge = list_nth(edges, i);

		if (edge->unresolved_by != 0)
			search->doubts =
				lappend(search->doubts, successor(hit, graph_node(search->graph, edge->to_id),
												  "it is not known which columns it uses"));
	}
}

static void
follow(Search *search, const Dependent *hit)
{
	List *edges = graph_edges_from(search->graph, hit->node->id);

	for (int i = 0; i < list_length(edges) && !search->found.truncated; i++)
	{
		const Edge *edge = list_nth(edges, i);
		Dependent *next = successor(hit, graph_node(search->graph, edge->to_id),
									hit->doubt != NULL ? "it depends on an unresolved one" : NULL);

		next->is_indirect = next->is_indirect || edge->kind == EDGE_INDIRECT;
		list_dependent(search, next);
		if (edge->defines && edge->kind >= EDGE_VALUE && next->node != NULL)
		{
			next =
				successor(hit, graph_node_named(search->graph, ref_without_column(next->node->ref)),
						  next->doubt);
			next->is_indirect = true;
			list_dependent(search, next);
		}
	}
	seek_doubts(search, hit);
}

Dependents
dependents_of(Graph *graph, const Caller *caller, GraphNode *start)
{
	bool is_cut = false;
	Search search = {.graph = graph, .caller = caller, .unread = unread_load(&is_cut)};
	const Dependents *found = &search.found;
	int followed = 0;

	start->marks |= MARK_LISTED;
	follow(&search, &(Dependent){.node = start});
	for (int i = 0; i < list_length(found->certain) && !found->truncated; i++)
		follow(&search, list_nth(found->certain, i));

	while (!found->truncated && (search.doubts != NIL || followed < list_length(found->unresolved)))
	{
		for (int i = 0; i < list_length(search.doubts); i++)
			list_dependent(&search, list_nth(search.doubts, i));
		search.doubts = NIL;
		if (followed < list_length(found->unresolved))
			follow(&search, list_nth(found->unresolved, followed++));
	}
	search.found.truncated = found->truncated || is_cut;
	return search.found;
}
