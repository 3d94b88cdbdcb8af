/*
 * skip_path.h
 *		Planning the index scan that skips hidden datasets.
 */
#ifndef CATALOG_SKIP_PATH_H
#define CATALOG_SKIP_PATH_H

/* Install the planner's hook.  Call this once, when the library is loaded. */
extern void skip_path_install(void);

#endif
