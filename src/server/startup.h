/*
 * startup.h
 *		Setting up the HTTP server when the library is loaded.
 */
#ifndef CATALOG_STARTUP_H
#define CATALOG_STARTUP_H

/*
 * Called by _PG_init.  It defines the settings.  If the library is being preloaded and
 * catalog.http_listen is set, it also reserves shared memory and registers the processes.
 */
extern void server_install(void);

#endif
