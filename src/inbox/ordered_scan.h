/*
 * ordered_scan.h
 *		A scan of the inbox that reads only the rows that its query takes.
 */
#ifndef CATALOG_INBOX_ORDERED_SCAN_H
#define CATALOG_INBOX_ORDERED_SCAN_H

/* Install the planner's hook.  Call this once, when the library is loaded. */
extern void inbox_scan_install(void);

#endif
