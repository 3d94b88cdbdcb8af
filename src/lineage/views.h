/*
 * views.h
 *		The edges of scanned views.
 */
#ifndef CATALOG_LINEAGE_VIEWS_H
#define CATALOG_LINEAGE_VIEWS_H

#include "sources/source.h"

/* At the end of a scan's write.  It writes nothing unless a view, or what one reads, has changed.
 */
extern void views_record(const Connection *connection, bool datasets_changed);

#endif
