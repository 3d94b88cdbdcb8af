/*
 * neighbours.h
 *		The edges around an entity, as a fetch shows them.
 */
#ifndef CATALOG_NEIGHBOURS_H
#define CATALOG_NEIGHBOURS_H

#include "authz/caller.h"
#include "support/jsonb_build.h"

/* Add the member "lineage", and return how many edges it shows.  Node 0 has no edges. */
extern int64 neighbours_build(Builder *out, const Caller *caller, int64 node_id);

#endif
