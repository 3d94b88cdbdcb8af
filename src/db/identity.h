/*
 * identity.h
 *		Switching temporarily to another role, as a SECURITY DEFINER function does.
 */
#ifndef CATALOG_IDENTITY_H
#define CATALOG_IDENTITY_H

#include "db/extension.h"

/* What identity_leave restores. */
typedef struct SavedIdentity
{
	Oid user;
	int security_context;
	int settings_level;
} SavedIdentity;

/*
 * Become the role, and set a search_path on which no user can create objects.  An abort undoes
 * this; before a commit, identity_leave must be called.
 */
extern SavedIdentity identity_enter(Oid role);

/* Change settings until identity_leave.  The pairs of name and value end with a NULL name. */
extern void identity_set(const char *setting, const char *value);
extern void identity_set_all(const char *const settings[][2]);

/* Restore the role and the settings. */
extern void identity_leave(SavedIdentity saved);

#endif
