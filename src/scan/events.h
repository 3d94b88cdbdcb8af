/*
 * events.h
 *		The events of scans and registrations.
 */
#ifndef CATALOG_SCAN_EVENTS_H
#define CATALOG_SCAN_EVENTS_H

#include "datatype/timestamp.h"

#include "sources/source.h"

typedef struct ScanEvents ScanEvents;

/* Call this before any dataset is written.  The author is NULL for a scan. */
extern ScanEvents *scan_events_begin(const Connection *connection, const char *author);

extern void scan_events_created(ScanEvents *events, int64 id, DatasetClass class);
extern void scan_events_removed(ScanEvents *events, int64 id, DatasetClass class,
								const char *reason);

/* Note that a dataset has a new version.  "removed_reason" is why it had been removed, or NULL. */
extern void scan_events_changed(ScanEvents *events, int64 id, DatasetClass class,
								const char *removed_reason);

/*
 * Append the events of the connection's renames that were stored with this time.  They replace the
 * removal of each old name, and the creation of each new one.
 */
extern void scan_events_renamed(ScanEvents *events, TimestampTz at);

/* Call this when all datasets and their renames are written. */
extern void scan_events_end(ScanEvents *events);

/* Report that a connection's scans began to fail, or work again.  Call it before that is stored. */
extern void scan_events_outcome(int64 scan_id, const char *error);

#endif
