/*
 * records.h
 *		Groups a source's records by the dataset that they describe, and writes them.
 *
 * A record is what the source has under one id: a DataHub entity or a dbt node, as raw items
 * (raw_items.h). A target is a cataloged dataset that the import may write to. Several records
 * may describe one dataset, and one record may match a dataset on several connections.
 */
#ifndef CATALOG_IMPORT_RECORDS_H
#define CATALOG_IMPORT_RECORDS_H

#include "import/import.h"
#include "import/raw_items.h"

/* Records that the source has marked removed have this rank or a higher one. */
#define RANK_REMOVED 100

typedef struct ImportRecords ImportRecords;

/* Call this after import_begin_writing. */
extern ImportRecords *import_records_begin(Import *import);

/*
 * Add a copy of a record's raw items for each of the targets. A dataset takes each aspect from
 * the record with the lowest rank that has it. One record may be added in several parts.
 */
extern void import_records_add(ImportRecords *records, const List *targets, const char *record_id,
							   int rank, RecordReader raw_items);

/*
 * Write all the records, and remove the aspects and edges that earlier imports wrote and this
 * one lacks. No record may be added afterwards.
 */
extern void import_records_write(ImportRecords *records);

#endif
