/*
 * identity.c
 *		Switching temporarily to another role, as a SECURITY DEFINER function does.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

#include "base/scratch.h"
#include "db/identity.h"

SavedIdentity
identity_enter(Oid role)
{
	SavedIdentity saved;

	GetUserIdAndSecContext(&saved.user, &saved.security_context);
	SetUserIdAndSecContext(role, saved.security_context | SECURITY_LOCAL_USERID_CHANGE);
	saved.settings_level = NewGUCNestLevel();
	identity_set("search_path", "pg_catalog, pg_temp");
	return saved;
}

void
identity_set(const char *setting, const char *value)
{
	set_config_option(setting, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

void
identity_set_all(const char *const settings[][2])
{
	for (int i = 0; settings[i][0] != NULL; i++)
		identity_set(settings[i][0], settings[i][1]);
}

void
identity_leave(SavedIdentity saved)
{
	Assert(InLocalUserIdChange());
	AtEOXact_GUC(false, saved.settings_level);
	SetUserIdAndSecContext(saved.user, saved.security_context);
}

void
identity_run_commit_step(void (*step)(void))
{
	bool was_read_only = XactReadOnly;
	MemoryContext scratch;
	SavedIdentity saved;

	if (!OidIsValid(extension_owner()))
		return;
	scratch = scratch_begin();
	saved = identity_enter(extension_owner());
	XactReadOnly = false;
	PushActiveSnapshot(GetTransactionSnapshot());
	step();
	PopActiveSnapshot();
	XactReadOnly = was_read_only;
	identity_leave(saved);
	scratch_end(scratch);
}
