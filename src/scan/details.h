/*
 * details.h
 *		Reading details: the metadata that takes one query for each table, such as its location.
 */
#ifndef CATALOG_DETAILS_H
#define CATALOG_DETAILS_H

#include "scan/spool.h"

typedef struct ScanDetails ScanDetails;

/*
 * Choose the listed datasets whose details are missing, outdated or due for another
 * try. Returns NULL if the source has no details. The result is allocated in the
 * current memory context, and may outlive the transaction.
 */
extern ScanDetails *details_plan(Spool *listing);

/*
 * Read details from the source until the time in the connection's option detail_budget is spent.
 * This touches none of the catalog's tables.
 */
extern void details_read(ScanDetails *details);

/* Store what was read, and add warnings about the rest to the scan's row. */
extern void details_write(const ScanDetails *details, int64 scan_id);

#endif
