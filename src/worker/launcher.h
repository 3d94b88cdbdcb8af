/*
 * launcher.h
 *		The permanent process that starts each database's scheduler.
 */
#ifndef CATALOG_LAUNCHER_H
#define CATALOG_LAUNCHER_H

/* Call this while the library is being preloaded. */
extern void launcher_register(void);

#endif
