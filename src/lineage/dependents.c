/*
 * dependents.c
 *		All that depends on a dataset, a column or a file, at any depth.
 *
 * A column's loss spreads to the columns that its value feeds.  Where it filters
 * or joins, all of the target is hit, and so is all that reads the target.  What
 * reads its table in an unknown way may be hit: that is followed last, so that
 * nothing certain is listed as a doubt.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "lineage/dependents.h"
#include "ref/syntax.h"
#include "support/limits.h"
#include "support/sql.h"
#include "support/utf8.h"

#define MARK_LISTED 1
#define MARK_DOUBTS_SOUGHT 2

/* A view whose definition may read tables from which it has no edge. */
typedef struct UnreadView
{
	const char *ref;
	const char *connection;
	const char *definition; /* in lower case, if it could not be parsed */
	Datum unplaced;
} UnreadView;

typedef struct Search
{
	Graph *graph;
	const Caller *caller;
	List *unread_views;
	List *doubts; /* of Dependent, not yet listed */
	Dependents found;
} Search;

static List *
load_unread_views(void)
{
	SqlRows rows = sql_read(
		"SELECT d.ref, CASE WHEN r.problem IS NOT NULL THEN d.definition END, r.unplaced "
		"FROM catalog_store.view_reading r, "
		"  LATERAL (SELECT * FROM catalog_store.dataset WHERE id = r.dataset_id LIMIT 1) d "
		"WHERE (r.problem IS NOT NULL OR r.unplaced <> '{}') AND d.removed_at IS NULL");
	List *views = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		UnreadView *view = palloc(sizeof(UnreadView));
		const char *ref = row_text(row, 0);

		*view = (UnreadView){ref, ref_parse(ref).connection,
							 row_is_null(row, 1) ? NULL : utf8_lower(row_text(row, 1)),
							 row_datum(row, 2)};
		views = lappend(views, view);
	}
	return views;
}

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
doubt_unread_views(Search *search, const Dependent *hit, const GraphNode *dataset)
{
	Ref ref = ref_parse(dataset->ref);
	const char *name = ref.path.parts[ref.path.length - 1];
	const char *lower_name = utf8_lower(name);

	for (int i = 0; i < list_length(search->unread_views); i++)
	{
		const UnreadView *view = list_nth(search->unread_views, i);
		const char *doubt = NULL;

		CHECK_FOR_INTERRUPTS();
		if (strcmp(view->connection, ref.connection) != 0)
			continue;
		if (view->definition != NULL && strstr(view->definition, lower_name) != NULL)
			doubt = "its definition could not be parsed, and holds the table's name";
		else if (text_array_has(view->unplaced, name))
			doubt = "it reads a table of this name, in a schema that is not known";
		if (doubt != NULL)
			search->doubts = lappend(
				search->doubts, successor(hit, graph_node_named(search->graph, view->ref), doubt));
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
	if (search->unread_views != NIL)
		doubt_unread_views(search, hit, dataset);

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
	}
	seek_doubts(search, hit);
}

Dependents
dependents_of(Graph *graph, const Caller *caller, GraphNode *start)
{
	Search search = {.graph = graph, .caller = caller, .unread_views = load_unread_views()};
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
	return search.found;
}
