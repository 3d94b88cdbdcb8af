/*
 * bodies.h
 *		Keeps the lineage of scanned routines, triggers and rules up to date.
 */
#ifndef CATALOG_LINEAGE_BODIES_H
#define CATALOG_LINEAGE_BODIES_H

#include "authz/caller.h"
#include "sources/source.h"

/*
 * Brings the edges of a connection's routines and rules up to date at the end of a scan.
 * datasets_changed says whether the scan changed or removed any dataset.  It writes nothing unless
 * a body, or something that a body names, has changed.
 */
extern void bodies_record(const Connection *connection, bool datasets_changed);

/*
 * Whether all that a routine's body or a table's rules name is visible to the caller.  Returns
 * false if we do not know all of it.
 */
extern bool body_names_only_visible(const Caller *caller, int64 dataset_id);

#endif
