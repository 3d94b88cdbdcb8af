/*
 * launcher.h
 *		The standing process that starts each database's scheduler.
 */
#ifndef CATALOG_LAUNCHER_H
#define CATALOG_LAUNCHER_H

/* While the library is being preloaded. */
extern void launcher_register(void);

#endif
