/*
 * source_dependents.h
 *		The part of impact analysis that follows what the source knows to depend on a dataset.
 */
#ifndef CATALOG_SOURCE_DEPENDENTS_H
#define CATALOG_SOURCE_DEPENDENTS_H

#include "lineage/impact_search.h"

/* List the objects that depend directly on an affected dataset or column. */
extern void follow_dependencies(ImpactSearch *impact, const Affected *affected);

#endif
