/*
 * identity.h
 *		Acting as another role for a while.
 */
#ifndef CATALOG_IDENTITY_H
#define CATALOG_IDENTITY_H

#include "db/extension.h"

typedef struct SavedIdentity
{
	Oid user;
	int security_context;
	int settings_level;
} SavedIdentity;

/*
 * Become the role, with a search_path on which nobody can plant objects.
 * Settings changed with identity_set last until identity_leave.  An abort
 * undoes it all; leave before a commit.
 */
extern SavedIdentity identity_enter(Oid role);
extern void identity_set(const char *setting, const char *value);
extern void identity_set_all(const char *const settings[][2]); /* pairs that end with NULL */
extern void identity_leave(SavedIdentity saved);

#endif
