/*
 * views.h
 *		The edges of scanned views.
 */
#ifndef CATALOG_LINEAGE_VIEWS_H
#define CATALOG_LINEAGE_VIEWS_H

#include "authz/caller.h"
#include "sources/source.h"

/* At the end of a scan.  It writes nothing unless a view, or what one reads, has changed. */
extern void views_record(const Connection *connection, bool datasets_changed);

/* False also if not all that its definition names is known. */
extern bool view_reads_only_visible(const Caller *caller, int64 dataset_id);

#endif
