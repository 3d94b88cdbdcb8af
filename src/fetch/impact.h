/*
 * impact.h
 *		Building the answer of catalog_impact.
 */
#ifndef CATALOG_IMPACT_H
#define CATALOG_IMPACT_H

#include "json/jsonb_build.h"
#include "lineage/dependents.h"

/* Add the keys of the answer, except "ref", to the open object.  This sorts the lists of "found".
 */
extern void impact_build(JsonbBuilder *out, const Caller *caller, const GraphNode *start,
						 const Dependents *found);

#endif
