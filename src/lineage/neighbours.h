/*
 * neighbours.h
 *		The edges around an entity, as a fetch shows them.
 */
#ifndef CATALOG_NEIGHBOURS_H
#define CATALOG_NEIGHBOURS_H

#include "authz/caller.h"
#include "support/jsonb_build.h"

/* The member "lineage" of the entity with this stored reference, and of one without edges. */
extern Jsonb *neighbours_of(const Caller *caller, const char *ref);
extern Jsonb *neighbours_none(void);

#endif
