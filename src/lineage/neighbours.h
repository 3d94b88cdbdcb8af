/*
 * neighbours.h
 *		Building the key "lineage" of catalog_fetch's result: the edges near an entity.
 */
#ifndef CATALOG_NEIGHBOURS_H
#define CATALOG_NEIGHBOURS_H

#include "authz/caller.h"
#include "json/jsonb_build.h"

/*
 * Return the visible edges within three hops of the entity with this stored reference, as
 * {"upstream": [...], "downstream": [...], "withheld": n, "truncated": false}. "withheld"
 * counts the edges that lead to something hidden from the caller.
 */
extern Jsonb *neighbours_of(const Caller *caller, const char *ref);

/* Return the same object without any edges. */
extern Jsonb *neighbours_none(void);

/*
 * Return the edges that a script or a call (one recorded SQL statement) produced, all listed
 * as downstream.  "writes" is NULL for a call that wrote nothing.
 */
extern Jsonb *neighbours_of_script(const Caller *caller, const char *ref);
extern Jsonb *neighbours_of_call(const Caller *caller, const char *const *reads, int read_count,
								 const char *writes);

#endif
