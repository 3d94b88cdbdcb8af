/*
 * settings.c
 *		The settings of the access checks.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/guc.h"

#include "authz/settings.h"

#define REQUIRE_INHERIT "catalog.require_inherit"

bool setting_require_inherit;
int setting_rights_cache_kilobytes = 32 * 1024;

void
authz_settings_install(void)
{
	/*
	 * Until the library is loaded, any role can give the setting a value, such as in its connection
	 * options. PostgreSQL then rejects that value, but has lost the administrator's, and uses the
	 * default. So in a session that has any value by now, the default is the strict one.
	 */
	setting_require_inherit = !process_shared_preload_libraries_in_progress &&
							  GetConfigOption(REQUIRE_INHERIT, true, false) != NULL;
	DefineCustomBoolVariable(REQUIRE_INHERIT,
							 "Gives a role only the rights of those roles that it inherits from.",
							 "Without it, membership is enough.", &setting_require_inherit,
							 setting_require_inherit, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.rights_cache",
							"How much memory a session uses to remember the rights of roles.", NULL,
							&setting_rights_cache_kilobytes, 32 * 1024, 0, PG_INT32_MAX, PGC_SUSET,
							GUC_UNIT_KB, NULL, NULL, NULL);
}
