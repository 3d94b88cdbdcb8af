/*
 * views.h
 *		Records the lineage of views, from their definitions.
 */
#ifndef CATALOG_LINEAGE_VIEWS_H
#define CATALOG_LINEAGE_VIEWS_H

#include "authz/caller.h"
#include "sources/source.h"

/*
 * Brings the edges of a connection's views up to date at the end of a scan.  datasets_changed
 * says whether the scan changed any dataset.  It writes nothing unless a view, or a table that
 * a view reads, has changed.
 */
extern void views_record(const Connection *connection, bool datasets_changed);

/* Does the same for the views among these registered datasets, with the caller's rights. */
extern void views_record_registered(const Connection *connection, const Caller *caller,
									const List *refs);

/*
 * Whether every table that the view reads is visible to the caller.  Returns false if we do not
 * know all of those tables.
 */
extern bool view_reads_only_visible(const Caller *caller, int64 dataset_id);

#endif
