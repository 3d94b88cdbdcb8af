/*
 * catalog.c
 *		The library's entry point.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "utils/guc.h"

#include "connections/log_guard.h"
#include "db/settings.h"
#include "jobs/wakeup.h"
#include "server/settings.h"
#include "worker/launcher.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	settings_install();
	server_install();
	MarkGUCPrefixReserved("catalog");

	log_guard_install();
	if (process_shared_preload_libraries_in_progress)
	{
		wakeup_install();
		launcher_register();
	}
}
