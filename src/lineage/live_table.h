/*
 * live_table.h
 *		Tells whether a dataset is in the catalog at present.
 */
#ifndef CATALOG_LINEAGE_LIVE_TABLE_H
#define CATALOG_LINEAGE_LIVE_TABLE_H

/* Whether the dataset is cataloged and has not been removed. */
extern bool table_is_live(const char *ref);

#endif
