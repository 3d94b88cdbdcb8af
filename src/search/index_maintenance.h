/*
 * index_maintenance.h
 *		Scheduled maintenance of the search index.
 */
#ifndef CATALOG_SEARCH_INDEX_MAINTENANCE_H
#define CATALOG_SEARCH_INDEX_MAINTENANCE_H

#include "datatype/timestamp.h"

/*
 * Merge or rebuild the index if that is due, and return when to call again.  "in_procedure" is true
 * for CALL catalog_run_due(), and false for the background worker.
 */
extern TimestampTz index_maintain(bool in_procedure);

#endif
