/*
 * settings.c
 *		The extension's settings, except those of the HTTP server.
 */
#include "postgres.h"

#include "utils/guc.h"

#include "db/settings.h"

#define MINUTES_PER_DAY (24 * 60)

int setting_semantic_provider = PROVIDER_CATALOG;
bool setting_audit_log_parameters = true;
int setting_call_retention_minutes = 30 * MINUTES_PER_DAY;
bool setting_worker = true;
int setting_scan_workers = 4;
int setting_index_reconcile_seconds = 300;
int setting_index_sync_seconds = 6 * 3600;
int setting_search_cache_kilobytes = 160 * 1024;
int setting_history_retention_minutes = 400 * MINUTES_PER_DAY;

/* "datahub" is accepted as a hidden alias of "catalog". */
static const struct config_enum_entry providers[] = {{"catalog", PROVIDER_CATALOG, false},
													 {"datahub", PROVIDER_CATALOG, true},
													 {"noop", PROVIDER_NOOP, false},
													 {NULL, 0, false}};

void
settings_install(void)
{
	DefineCustomBoolVariable("catalog.worker", "Runs due scans in the background.",
							 "It needs catalog in shared_preload_libraries.", &setting_worker, true,
							 PGC_SIGHUP, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.scan_workers",
							"How many connections of one database are scanned at once.", NULL,
							&setting_scan_workers, 4, 1, 64, PGC_SIGHUP, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.history_retention",
							"How long past scans, jobs and profiles are kept.", NULL,
							&setting_history_retention_minutes, 400 * MINUTES_PER_DAY, 0,
							36500 * MINUTES_PER_DAY, PGC_SIGHUP, GUC_UNIT_MIN, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.index_reconcile_interval",
							"How long a change may wait to be folded into the search index.",
							"Searches find it meanwhile.", &setting_index_reconcile_seconds, 300, 1,
							PG_INT32_MAX, PGC_SIGHUP, GUC_UNIT_S, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.index_sync_interval",
							"How often the search index is built anew.", NULL,
							&setting_index_sync_seconds, 6 * 3600, 1, PG_INT32_MAX, PGC_SIGHUP,
							GUC_UNIT_S, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.search_cache",
							"How much of the search index a session keeps between searches.", NULL,
							&setting_search_cache_kilobytes, 160 * 1024, 0, PG_INT32_MAX, PGC_SUSET,
							GUC_UNIT_KB, NULL, NULL, NULL);
	DefineCustomEnumVariable("catalog.semantic_provider",
							 "Where curation and lineage come from; noop turns them off.", NULL,
							 &setting_semantic_provider, PROVIDER_CATALOG, providers, PGC_SUSET, 0,
							 NULL, NULL, NULL);
	DefineCustomBoolVariable("catalog.audit_log_parameters", "Keeps the SQL of calls.",
							 "Without it, no lineage is read from SQL.",
							 &setting_audit_log_parameters, true, PGC_SUSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.call_retention", "How long calls are kept.",
							"Their lineage is kept for good.", &setting_call_retention_minutes,
							30 * MINUTES_PER_DAY, 0, 36500 * MINUTES_PER_DAY, PGC_SIGHUP,
							GUC_UNIT_MIN, NULL, NULL, NULL);
}

void
set_for_transaction(const char *setting, const char *value)
{
	set_config_option(setting, value, PGC_SUSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0, false);
}
