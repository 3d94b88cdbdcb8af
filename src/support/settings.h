/*
 * settings.h
 *		The server settings, which catalog.c defines.
 */
#ifndef CATALOG_SETTINGS_H
#define CATALOG_SETTINGS_H

extern bool setting_worker;
extern int setting_scan_workers;
extern int setting_history_retention_minutes;

#endif
