/*
 * dependents.c
 *		Impact analysis: finding all that depends on a dataset, a column or a file.
 *
 * The loss of a column affects the columns that are computed from it.  If the column is used to
 * filter or join, or feeds a view, it affects the whole target and all that reads the target.
 * This file follows such edges, and source_dependents.c adds what the source itself knows.
 *
 * A view or statement may read the column's table without our knowing which columns it uses.
 * It is then an "unresolved" dependent.  Those are followed last, so that a dependent which is
 * also reached by known edges is listed as certain.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "db/provider.h"
#include "db/sql.h"
#include "lineage/blind_spots.h"
#include "lineage/other_names.h"
#include "lineage/partitions.h"
#include "lineage/source_dependents.h"
#include "lineage/unanalyzed.h"
#include "lineage/unmatched.h"
#include "text/utf8.h"

typedef struct EdgeSearch
{
	ImpactSearch impact;
	List *unanalyzed;	  /* of UnanalyzedSql */
	List *possible;		  /* uncertain Dependents that are not listed yet */
	List *connections;	  /* the names of those that have something affected */
	List *hidden_in;	  /* the names of those that have it under a name hidden from the caller */
	List *links;		  /* see other_names_load */
	bool feeds_unmatched; /* something affected feeds a dataset that is on no connection */
	bool lacks_outputs;	  /* the start is a pipeline, and it is not known what that writes */
} EdgeSearch;

static const char *
via_of_edge(const LineageEdge *edge)
{
	if (strcmp(edge->origin, "routine") == 0)
		return "routine";
	if (strcmp(edge->origin, "trigger") == 0 || strcmp(edge->origin, "rule") == 0)
		return "trigger";
	return "lineage";
}

/* Return the same column, or the whole, of another dataset. */
static const char *
same_place_in(const char *ref, const char *dataset)
{
	return ref_names_column(ref) ? ref_of_column(dataset, ref_parse(ref).name) : dataset;
}

/*
 * Return the node that an edge leads to, or NULL.  An edge that was recorded before the scan found
 * a partition has the partition's own name, and counts for the parent.
 */
static GraphNode *
target_of(const ImpactSearch *impact, const LineageEdge *edge)
{
	GraphNode *node = graph_node(impact->graph, edge->to_id);
	const char *parent = node != NULL && !node->is_cataloged
							 ? partition_parent(ref_without_column(node->ref))
							 : NULL;

	return parent != NULL ? graph_node_named(impact->graph, same_place_in(node->ref, parent))
						  : node;
}

/* Return the edges from a node, and for the same reason those from its dataset's partitions. */
static List *
edges_from(ImpactSearch *impact, const GraphNode *node)
{
	const char *dataset = ref_without_column(node->ref);
	List *edges = graph_edges_from(impact->graph, node->id);
	List *dependencies = ref_names_dataset(dataset) ? impact_dependencies_on(impact, dataset) : NIL;

	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *part = list_nth(dependencies, i);

		if (part->dataset != NULL &&
			(strcmp(part->kind, "partition") == 0 || strcmp(part->kind, "chunk") == 0))
			edges = list_concat(
				edges, graph_edges_from(impact->graph,
										graph_hash(same_place_in(node->ref, part->dataset))));
	}
	return edges;
}

static void
add_possible(EdgeSearch *search, const Affected *affected, GraphNode *node, const LineageEdge *edge,
			 const char *via, const char *reason)
{
	Dependent *dependent;

	if (node == NULL ||
		impact_skips(&search->impact, (ImpactStep){affected->dependent.node, node, edge, NULL}))
		return;
	dependent = palloc(sizeof(Dependent));
	*dependent = impact_successor(affected, node, via);
	dependent->unresolved_reason = reason;
	search->possible = lappend(search->possible, dependent);
}

/* Note the views and calls that may read a dataset although they have no edge from it. */
static void
add_unanalyzed_readers(EdgeSearch *search, const Affected *affected, const GraphNode *dataset)
{
	Ref ref = ref_parse(dataset->ref);
	const char *lower_name = utf8_lower(ref.path.parts[ref.path.length - 1]);
	List **connections = caller_can_see_ref(search->impact.caller, dataset->ref)
							 ? &search->connections
							 : &search->hidden_in;

	if (!names_include(*connections, ref.connection))
		*connections = lappend(*connections, unconstify(char *, ref.connection));
	for (int i = 0; i < list_length(search->unanalyzed); i++)
	{
		const UnanalyzedSql *unanalyzed = list_nth(search->unanalyzed, i);
		const char *reason = unanalyzed_may_read(unanalyzed, &ref, lower_name);

		CHECK_FOR_INTERRUPTS();
		if (reason != NULL && strcmp(unanalyzed->ref, dataset->ref) != 0)
			add_possible(search, affected, graph_node_named(search->impact.graph, unanalyzed->ref),
						 NULL, unanalyzed->via, reason);
	}
}

/*
 * Note what may depend on an affected node's dataset, once for each dataset: SQL that could
 * not be analyzed, and, if the node is a column, the targets of the dataset's unresolved
 * edges, which may use any of its columns.
 */
static void
add_possible_dependents(EdgeSearch *search, const Affected *affected)
{
	ImpactSearch *impact = &search->impact;
	const GraphNode *node = affected->dependent.node;
	const GraphNode *dataset = graph_node_named(impact->graph, ref_without_column(node->ref));
	List *edges;

	if (!impact_is_first(impact, dataset->ref))
		return;
	search->feeds_unmatched = search->feeds_unmatched || unmatched_is_fed_by(dataset->id);
	if (!ref_names_dataset(dataset->ref))
		return;
	add_unanalyzed_readers(search, affected, dataset);

	edges = dataset != node ? edges_from(impact, dataset) : NIL;
	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);

		if (edge->unresolved_by != 0)
			add_possible(search, affected, target_of(impact, edge), edge, via_of_edge(edge),
						 "it is not known which columns it uses");
	}
}

static void
list_and_follow(ImpactSearch *impact, Dependent dependent)
{
	impact_list(impact, dependent, NULL);
	impact_follow(impact, dependent, false);
}

/* List the targets of the edges from an affected node. */
static void
follow_edges(ImpactSearch *impact, const Affected *affected)
{
	List *edges = edges_from(impact, affected->dependent.node);

	for (int i = 0; i < list_length(edges) && !impact->found.truncated; i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		Dependent next = impact_successor(affected, target_of(impact, edge), via_of_edge(edge));

		if (next.node == NULL ||
			impact_skips(impact, (ImpactStep){next.through, next.node, edge, NULL}))
			continue;
		next.is_indirect = next.is_indirect || edge->kind == EDGE_INDIRECT;
		list_and_follow(impact, next);

		/* A view breaks as a whole if the source of one of its columns goes. */
		if (edge->defines && edge->kind >= EDGE_VALUE)
		{
			next.node = graph_node_named(impact->graph, ref_without_column(next.node->ref));
			next.is_indirect = true;
			list_and_follow(impact, next);
		}
	}
}

/*
 * If the start is a pipeline, list what its job writes.  The job's edges lead from its inputs
 * straight to its outputs, so none of them begins at the pipeline.
 */
static void
follow_pipeline_outputs(EdgeSearch *search, const Affected *start)
{
	ImpactSearch *impact = &search->impact;
	SqlRows rows = sql_read("SELECT script FROM catalog_store.pipeline_run "
							"WHERE catalog_store.same_ref(pipeline, $1) LIMIT 1",
							arg_text(impact->start->ref));
	List *edges;

	if (rows.count == 0)
		return;
	search->lacks_outputs = true;
	edges = graph_edges_of_script(impact->graph, row_text(sql_row(rows, 0), 0));
	for (int i = 0; i < list_length(edges) && !impact->found.truncated; i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		GraphNode *output = edge->kind == EDGE_TABLE ? target_of(impact, edge) : NULL;

		if (output == NULL || output == impact->start)
			continue;
		search->lacks_outputs = false;
		list_and_follow(impact, impact_successor(start, output, "lineage"));
	}
}

/* Go on from what other connections call an affected node.  One call finds all of its names. */
static void
follow_other_names(EdgeSearch *search, const Affected *affected)
{
	ImpactSearch *impact = &search->impact;
	const char *ref = affected->dependent.node->ref;
	List *names;

	if (search->links == NIL || !impact_is_first(impact, psprintf("names of %s", ref)))
		return;
	names = other_names_of(search->links, ref);
	for (int i = 0; i < list_length(names); i++)
	{
		GraphNode *node = graph_node_named(impact->graph, list_nth(names, i));

		impact_is_first(impact, psprintf("names of %s", node->ref));
		impact_follow_other_name(impact, affected, node);
	}
}

static List *
blind_spots_in(const Caller *caller, const char *connection)
{
	return list_concat(blind_spots_of_connection(connection),
					   unanalyzed_blind_spots(caller, connection));
}

/* Whether a connection that we may not name has blind spots. */
static bool
has_hidden_blind_spots(const EdgeSearch *search)
{
	for (int i = 0; i < list_length(search->hidden_in); i++)
	{
		const char *connection = list_nth(search->hidden_in, i);

		if (!names_include(search->connections, connection) &&
			blind_spots_in(search->impact.caller, connection) != NIL)
			return true;
	}
	return false;
}

static List *
blind_spots_of(const EdgeSearch *search)
{
	const Dependents *found = &search->impact.found;
	List *sentences = NIL;

	for (int i = 0; i < list_length(search->connections); i++)
		sentences = list_concat(
			sentences, blind_spots_in(search->impact.caller, list_nth(search->connections, i)));
	if (has_hidden_blind_spots(search))
		sentences = lappend(sentences, pstrdup("Another connection shows this data under a name "
											   "that is hidden from you, and has blind spots."));
	if (search->feeds_unmatched)
		sentences =
			lappend(sentences, pstrdup("A job passes this data on to a dataset that matches no "
									   "connection, so what depends on it there is not known."));
	if (search->lacks_outputs)
		sentences = lappend(sentences, pstrdup("It is not known what this pipeline writes."));
	if (found->withheld > 0)
		sentences = lappend(
			sentences,
			psprintf(INT64_FORMAT
					 " %s hidden from you or from the scan, so what depends on %s is not known.",
					 found->withheld, found->withheld == 1 ? "dependent is" : "dependents are",
					 found->withheld == 1 ? "it" : "them"));
	if (found->truncated)
		sentences = lappend(
			sentences, pstrdup("The search stopped at a limit, so there may be more dependents."));
	return sentences;
}

Dependents
dependents_of(LineageGraph *graph, const Caller *caller, GraphNode *start,
			  const ImpactFilter *filter)
{
	bool is_truncated = false;
	EdgeSearch search = {.impact = impact_begin(graph, caller, start, filter)};
	ImpactSearch *impact = &search.impact;

	if (!provider_is_on())
		return (Dependents){.blind_spots = list_make1(pstrdup(
								"Nothing is known: catalog.semantic_provider is \"noop\"."))};

	search.unanalyzed = unanalyzed_load(&is_truncated);
	search.links = other_names_load();
	if (filter == NULL && !ref_names_column(start->ref))
		follow_pipeline_outputs(&search, linitial(impact->queue));
	for (int followed = 0; followed < list_length(impact->queue) && !impact->found.truncated;)
	{
		const Affected *affected = list_nth(impact->queue, followed++);

		follow_edges(impact, affected);
		follow_dependencies(impact, affected);
		follow_other_names(&search, affected);
		add_possible_dependents(&search, affected);

		/* The possible dependents wait until all certain ones have been followed. */
		if (followed < list_length(impact->queue) && affected->dependent.unresolved_reason == NULL)
			continue;
		for (int i = 0; i < list_length(search.possible); i++)
			list_and_follow(impact, *(Dependent *) list_nth(search.possible, i));
		search.possible = NIL;
	}
	impact->found.truncated = impact->found.truncated || is_truncated;
	impact->found.blind_spots = blind_spots_of(&search);
	return impact->found;
}
