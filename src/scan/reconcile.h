/*
 * reconcile.h
 *		Making the stored datasets match what a scan or a registration declares.
 */
#ifndef CATALOG_RECONCILE_H
#define CATALOG_RECONCILE_H

#include "db/sorter.h"
#include "scan/spool.h"

/*
 * Write a scan of a whole connection. Datasets that it lacks are marked removed,
 * unless they lie in a part that it could not read.
 */
extern void reconcile_listing(Spool *listing);

/* Write only the declared datasets. "refs" is the list of their references, as strings. */
extern void reconcile_registration(ScanReport *report, RecordSorter *declarations, const List *refs,
								   const char *author);

#endif
