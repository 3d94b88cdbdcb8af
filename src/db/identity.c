/*
 * identity.c
 *		Switching temporarily to another role, as a SECURITY DEFINER function does.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/guc.h"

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
