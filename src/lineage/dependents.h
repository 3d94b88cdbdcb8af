/*
 * dependents.h
 *		Impact analysis: finding all that depends on a dataset, a column or a file.
 */
#ifndef CATALOG_DEPENDENTS_H
#define CATALOG_DEPENDENTS_H

#include "lineage/dependencies.h"
#include "lineage/walk.h"

/* An object, such as a trigger or a foreign key, by which a dependent depends on something. */
typedef struct DependentObject
{
	const Dependency *dependency;
	bool blocks; /* because of it, the source refuses to drop what it uses */
} DependentObject;

/* A trigger, a policy or a key has no node, so the dependent is its table. */
typedef struct Dependent
{
	GraphNode *node;
	const GraphNode *through; /* the node that it depends on directly */
	int hops;
	/* It would break without the start, but holds no value that is computed from it. */
	bool is_indirect;
	const char *unresolved_reason; /* why the dependency is uncertain, or NULL if it is certain */
	const char *via; /* lineage, foreign_key, routine, trigger, policy or same_table */
	List *objects;	 /* of DependentObject */
} Dependent;

/* The lists have the nearest Dependent first, and include datasets that are not cataloged. */
typedef struct Dependents
{
	List *certain;
	List *unresolved;	/* those that may or may not depend on the start */
	List *also_dropped; /* each Dependency, such as an index, that the source would drop with it */
	List *blind_spots;	/* a sentence for each reason why there may be more */
	int64 withheld;		/* how many dependents are hidden from the caller, or from the scan */
	bool truncated;		/* a limit was reached, so there may be more */
} Dependents;

/*
 * One step from something that is affected to what depends on it.  It follows an edge or a
 * dependency, or neither if it leads to SQL that could not be analyzed.
 */
typedef struct ImpactStep
{
	const GraphNode *from;
	const GraphNode *to; /* NULL for an object that has no dataset */
	const LineageEdge *edge;
	const Dependency *dependency;
} ImpactStep;

/* A step that "skips" accepts is not listed, counted or followed.  It also gets the hidden ones. */
typedef struct ImpactFilter
{
	bool (*skips)(void *argument, const ImpactStep *step);
	void *argument;
} ImpactFilter;

/* Find all that depends on "start", directly or not.  The filter may be NULL. */
extern Dependents dependents_of(LineageGraph *graph, const Caller *caller, GraphNode *start,
								const ImpactFilter *filter);

#endif
