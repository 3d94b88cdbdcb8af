/*
 * impact_search.h
 *		The state of one impact analysis: what it has listed, and what it has yet to follow.
 *
 * dependents.c and source_dependents.c find the dependents, and add them through here.  This is
 * where they are checked for access and against the limit.
 */
#ifndef CATALOG_IMPACT_SEARCH_H
#define CATALOG_IMPACT_SEARCH_H

#include "base/string_map.h"
#include "lineage/dependents.h"

/* Something that is lost or broken, so that what depends on it is affected too. */
typedef struct Affected
{
	Dependent dependent; /* how it was reached; for the start, only the node is set */
	bool is_dropped;	 /* it goes at the source, as the start does, and does not merely break */
} Affected;

typedef struct ImpactSearch
{
	LineageGraph *graph;
	const Caller *caller;
	const GraphNode *start;
	const ImpactFilter *filter; /* or NULL */
	Dependents found;
	List *queue; /* of Affected, in the order in which they are followed */

	StringMap *reached;		 /* for each reference, what is known of its node */
	StringMap *noted;		 /* see impact_is_first */
	StringMap *dependencies; /* see impact_dependencies_on */
	int listed_count;		 /* of dependents and objects */
} ImpactSearch;

/* Begin a search, with the start as the only item of its queue. */
extern ImpactSearch impact_begin(LineageGraph *graph, const Caller *caller, GraphNode *start,
								 const ImpactFilter *filter);

/* Return true the first time that this search is asked about a key.  The key is not copied. */
extern bool impact_is_first(ImpactSearch *impact, const char *key);

extern bool impact_skips(const ImpactSearch *impact, ImpactStep step);

/* Return dependencies_on(dataset), which is read only once. */
extern List *impact_dependencies_on(ImpactSearch *impact, const char *dataset);

/* Make a dependent that is one hop beyond another.  It is unresolved if that one is. */
extern Dependent impact_successor(const Affected *of, GraphNode *node, const char *via);

/*
 * List a dependent, unless it is listed already, and add the object to it if one is given.  A
 * hidden dependent is only counted.
 */
extern void impact_list(ImpactSearch *impact, Dependent dependent, const DependentObject *object);

/* Queue a dependent that was passed to impact_list, unless it is hidden or was queued before. */
extern void impact_follow(ImpactSearch *impact, Dependent dependent, bool is_dropped);

/*
 * Queue what another connection calls an affected dataset or column.  It is listed, or counted if
 * it is hidden, only once something turns out to depend on it.
 */
extern void impact_follow_other_name(ImpactSearch *impact, const Affected *affected,
									 GraphNode *node);

/* Add to found.also_dropped. */
extern void impact_list_dropped(ImpactSearch *impact, const Dependency *dependency);

#endif
