/*
 * neighbours.h
 *		The edges around an entity, as a fetch shows them.
 */
#ifndef CATALOG_NEIGHBOURS_H
#define CATALOG_NEIGHBOURS_H

#include "authz/caller.h"
#include "json/jsonb_build.h"

/* The member "lineage" of the entity with this stored reference, and of one without edges. */
extern Jsonb *neighbours_of(const Caller *caller, const char *ref);
extern Jsonb *neighbours_none(void);

/* A script's or a call's own edges lie downstream of it.  A call may have written nothing. */
extern Jsonb *neighbours_of_script(const Caller *caller, const char *ref);
extern Jsonb *neighbours_of_call(const Caller *caller, const char *const *reads, int read_count,
								 const char *writes);

#endif
