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
 * Become the role, and set search_path to "pg_catalog, pg_temp", so that no user's object can take
 * the place of a built-in one. An abort undoes this; before a commit, identity_leave must be
 * called.
 */
extern SavedIdentity identity_enter(Oid role);

/*
 * Change one setting, or several, until identity_leave. "settings" has pairs of a name and a value,
 * and ends with a NULL name.
 */
extern void identity_set(const char *setting, const char *value);
extern void identity_set_all(const char *const settings[][2]);

/* Restore the role and the settings. */
extern void identity_leave(SavedIdentity saved);

/*
 * Run a step of a commit that writes to our tables: as the extension's owner, with a snapshot and a
 * temporary memory context, and even if the transaction has been set READ ONLY since it asked for
 * the step.  Does nothing if the transaction has dropped the extension.
 */
extern void identity_run_commit_step(void (*step)(void));

#endif
