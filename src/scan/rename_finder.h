/*
 * rename_finder.h
 *		Recognizing renamed datasets and columns while the datasets of a connection are written.
 */
#ifndef CATALOG_RENAME_FINDER_H
#define CATALOG_RENAME_FINDER_H

#include "scan/declaration.h"
#include "scan/events.h"
#include "scan/report.h"
#include "scan/stored_dataset.h"

typedef struct RenameFinder RenameFinder;

/* Begin in the current memory context.  "at" is the time that the renames are dated with. */
extern RenameFinder *rename_finder_begin(const ScanReport *report, bool is_scan, TimestampTz at);

/*
 * Pass each dataset to at most one of these.  For one that is written again, "old" is the stored
 * content and "new" the declared one.  If the declaration does not list the columns, the numbers of
 * the old ones are cleared.  A dataset that is missing from the source is removed, unless
 * "is_unread" says that the scan could not read its place.
 */
extern void rename_finder_created(RenameFinder *finder, int64 id, const Declaration *declaration);
extern void rename_finder_unchanged(RenameFinder *finder, const StoredDataset *stored,
									const Declaration *declaration);
extern void rename_finder_rewritten(RenameFinder *finder, const StoredDataset *stored,
									const Declaration *declaration, SourceDataset *old,
									const SourceDataset *new);
extern void rename_finder_missing(RenameFinder *finder, const StoredDataset *stored,
								  bool is_unread);

/* Store the renames, and pass them on to the events.  Call this after all datasets are written. */
extern void rename_finder_end(RenameFinder *finder, ScanEvents *events);

/*
 * List those recorded renames of these datasets, a bigint[] of ids, that the catalog already shows.
 * That is so if the statement is recorded after the scan that followed it.
 */
extern void renames_list_late(const Connection *connection, Datum datasets);

#endif
