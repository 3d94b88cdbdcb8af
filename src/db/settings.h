/*
 * settings.h
 *		The extension's settings, except those of the HTTP server.
 */
#ifndef CATALOG_SETTINGS_H
#define CATALOG_SETTINGS_H

typedef enum SemanticProvider
{
	PROVIDER_CATALOG,
	PROVIDER_NOOP
} SemanticProvider;

extern int setting_semantic_provider;
extern bool setting_audit_log_parameters;
extern int setting_call_retention_minutes;
extern bool setting_worker;
extern int setting_scan_workers;
extern int setting_history_retention_minutes;
extern int setting_index_reconcile_seconds;
extern int setting_index_sync_seconds;
extern int setting_search_cache_kilobytes;

/* Define the settings. _PG_init calls this. */
extern void settings_install(void);

/* Change any setting as SET LOCAL by a superuser does. */
extern void set_for_transaction(const char *setting, const char *value);

#endif
