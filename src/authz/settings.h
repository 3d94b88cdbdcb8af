/*
 * settings.h
 *		The settings of the access checks.
 */
#ifndef CATALOG_AUTHZ_SETTINGS_H
#define CATALOG_AUTHZ_SETTINGS_H

extern bool setting_require_inherit;
extern int setting_rights_cache_kilobytes;

/* Define the settings. _PG_init calls this. */
extern void authz_settings_install(void);

#endif
