/*
 * details.h
 *		The part of a structure that costs a query for each dataset.
 */
#ifndef CATALOG_DETAILS_H
#define CATALOG_DETAILS_H

#include "scan/spool.h"

typedef struct Details Details;

/*
 * Those of the listed datasets that are new, changed or due another try; NULL
 * if the source has no details.  It lives in the current memory context, past a commit.
 */
extern Details *details_wanted(Sink *listing);

/* Ask the source until the connection's budget is spent.  It touches no table. */
extern void details_read(Details *details);

/* Store what was read, and note on the scan's row what is left for later. */
extern void details_write(const Details *details, int64 scan_id);

#endif
