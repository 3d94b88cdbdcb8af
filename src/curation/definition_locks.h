/*
 * definition_locks.h
 *		Keeping the deletion of a definition apart from the writers that link to it.
 */
#ifndef CATALOG_DEFINITION_LOCKS_H
#define CATALOG_DEFINITION_LOCKS_H

#include "nodes/pg_list.h"

/* The locks that a writer has asked for, and has yet to take. */
typedef struct DefinitionLocks DefinitionLocks;

extern DefinitionLocks *definition_locks_begin(void);

/* Ask that nobody deletes this definition.  NULL means all definitions. */
extern void definition_locks_add_use(DefinitionLocks *locks, const char *ref);

/* Ask that nobody else adds a use of this definition, or deletes it. */
extern void definition_locks_add_deletion(DefinitionLocks *locks, const char *ref);

/* Take what was asked for since the last call, and return false if that is nothing. */
extern bool definition_locks_take(DefinitionLocks *locks);

#endif
