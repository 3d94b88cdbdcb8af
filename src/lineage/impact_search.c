/*
 * impact_search.c
 *		The state of one impact analysis: what it has listed, and what it has yet to follow.
 *
 * Listing and following are separate.  A table with a foreign key to a lost one is listed, but its
 * readers are not affected.  If an edge leads to that table later, it is followed then.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "lineage/impact_search.h"

typedef struct ReachedNode
{
	Dependent *listed; /* or NULL */
	bool is_hidden;
	Affected *queued;	   /* or NULL */
	bool awaits_dependent; /* it was queued by impact_follow_other_name, and is not listed yet */
} ReachedNode;

static ReachedNode *
reached_node(ImpactSearch *impact, const GraphNode *node)
{
	ReachedNode *reached = map_get(impact->reached, node->ref);

	if (reached == NULL)
	{
		reached = palloc0(sizeof(ReachedNode));
		map_put(impact->reached, node->ref, reached);
	}
	return reached;
}

ImpactSearch
impact_begin(LineageGraph *graph, const Caller *caller, GraphNode *start,
			 const ImpactFilter *filter)
{
	ImpactSearch impact = {.graph = graph,
						   .caller = caller,
						   .start = start,
						   .filter = filter,
						   .reached = map_create(),
						   .noted = map_create(),
						   .dependencies = map_create()};

	impact_follow(&impact, (Dependent){.node = start}, true);
	return impact;
}

bool
impact_is_first(ImpactSearch *impact, const char *key)
{
	if (map_get(impact->noted, key) != NULL)
		return false;
	map_put(impact->noted, key, key);
	return true;
}

bool
impact_skips(const ImpactSearch *impact, ImpactStep step)
{
	CHECK_FOR_INTERRUPTS();
	return impact->filter != NULL && impact->filter->skips(impact->filter->argument, &step);
}

List *
impact_dependencies_on(ImpactSearch *impact, const char *dataset)
{
	List **dependencies = map_get(impact->dependencies, dataset);

	if (dependencies == NULL)
	{
		dependencies = palloc(sizeof(List *));
		*dependencies = dependencies_on(dataset);
		map_put(impact->dependencies, dataset, dependencies);
	}
	return *dependencies;
}

Dependent
impact_successor(const Affected *of, GraphNode *node, const char *via)
{
	const Dependent *before = &of->dependent;

	return (Dependent){.node = node,
					   .through = before->node,
					   .hops = before->hops + 1,
					   .is_indirect = before->is_indirect,
					   .unresolved_reason = before->unresolved_reason != NULL
												? "it depends on an unresolved one"
												: NULL,
					   .via = via};
}

/* Count one more item of the answer.  Returns false if there is no room for it. */
static bool
take_room(ImpactSearch *impact)
{
	if (impact->listed_count == MAX_DEPENDENTS)
		impact->found.truncated = true;
	else
		impact->listed_count++;
	return !impact->found.truncated;
}

/* A partition has copies of its parent's triggers and generated columns, with the same names. */
static bool
is_first_object(ImpactSearch *impact, const char *list, const Dependency *dependency)
{
	return dependency->name == NULL ||
		   impact_is_first(impact, psprintf("%s %s %s %s", list, dependency->kind,
											dependency->dataset != NULL ? dependency->dataset : "",
											dependency->name));
}

/* A dependent's first object needs no room of its own. */
static void
add_object(ImpactSearch *impact, Dependent *listed, const DependentObject *object)
{
	DependentObject *copy;

	if (!is_first_object(impact, listed->node->ref, object->dependency) ||
		(listed->objects != NIL && !take_room(impact)))
		return;
	copy = palloc(sizeof(DependentObject));
	*copy = *object;
	listed->objects = lappend(listed->objects, copy);
}

static void
list_or_count(ImpactSearch *impact, Dependent dependent, const DependentObject *object)
{
	ReachedNode *reached = reached_node(impact, dependent.node);
	Dependents *found = &impact->found;
	List **list = dependent.unresolved_reason != NULL ? &found->unresolved : &found->certain;

	if (reached->is_hidden)
		return;
	if (!graph_node_is_visible(impact->caller, dependent.node))
	{
		reached->is_hidden = true;
		found->withheld++;
		return;
	}
	if (reached->listed == NULL)
	{
		if (!take_room(impact))
			return;
		reached->listed = palloc(sizeof(Dependent));
		*reached->listed = dependent;
		*list = lappend(*list, reached->listed);
	}
	if (object != NULL)
		add_object(impact, reached->listed, object);
}

static bool
is_behind_hidden(ImpactSearch *impact, const Dependent *dependent)
{
	return dependent->through != NULL && reached_node(impact, dependent->through)->is_hidden;
}

void
impact_list(ImpactSearch *impact, Dependent dependent, const DependentObject *object)
{
	ReachedNode *through = reached_node(impact, dependent.through);

	/* A cycle of edges does not make the start its own dependent, but an object in it can. */
	if (dependent.node == impact->start && object == NULL)
		return;

	/* Another name of a table is no more certain to matter than its first dependent. */
	if (through->awaits_dependent)
	{
		Dependent other_name = through->queued->dependent;

		if (dependent.unresolved_reason != NULL)
			other_name.unresolved_reason = "it is the same table, and has an unresolved dependent";
		through->awaits_dependent = false;
		list_or_count(impact, other_name, NULL);
	}
	if (!is_behind_hidden(impact, &dependent))
		list_or_count(impact, dependent, object);
}

/*
 * A node is queued a second time if it turns out to be dropped and not merely broken, since more
 * objects depend on it then.
 */
void
impact_follow(ImpactSearch *impact, Dependent dependent, bool is_dropped)
{
	ReachedNode *reached = reached_node(impact, dependent.node);

	if (reached->is_hidden || is_behind_hidden(impact, &dependent) ||
		(reached->queued != NULL && (reached->queued->is_dropped || !is_dropped)))
		return;
	reached->queued = palloc(sizeof(Affected));
	*reached->queued = (Affected){dependent, is_dropped};
	impact->queue = lappend(impact->queue, reached->queued);
}

void
impact_follow_other_name(ImpactSearch *impact, const Affected *affected, GraphNode *node)
{
	ReachedNode *reached = reached_node(impact, node);
	bool was_queued = reached->queued != NULL;

	impact_follow(impact, impact_successor(affected, node, "same_table"), affected->is_dropped);
	if (!was_queued && reached->queued != NULL)
		reached->awaits_dependent = true;
}

void
impact_list_dropped(ImpactSearch *impact, const Dependency *dependency)
{
	if (is_first_object(impact, "dropped", dependency) && take_room(impact))
		impact->found.also_dropped =
			lappend(impact->found.also_dropped, unconstify(Dependency *, dependency));
}
