/*
 * writer.h
 *		The one module that writes datasets and their schema history.
 */
#ifndef CATALOG_WRITER_H
#define CATALOG_WRITER_H

#include "db/sql.h"
#include "scan/declaration.h"
#include "scan/report.h"
#include "scan/stored_dataset.h"

/* Add conditions on "d" to this query, and pass its rows to stored_dataset_of_row(). */
#define SELECT_STORED_DATASET                                                                      \
	"SELECT d.id, d.path, d.hash, d.removed_reason, d.scanned, e.source_id, "                      \
	"  coalesce(e.row_count, -1), coalesce(e.size_bytes, -1), d.type, d.class, e.source_birth "    \
	"FROM catalog_store.dataset d "                                                                \
	"LEFT JOIN catalog_store.dataset_estimate e ON e.dataset_id = d.id "

extern StoredDataset stored_dataset_of_row(SqlRow row);

typedef struct DatasetWriter DatasetWriter;

/*
 * Lock the datasets that have these references, or for NIL the whole connection, and begin writing
 * them.  The writes are counted in the report.  The author is NULL for a scan.
 */
extern DatasetWriter *writer_begin(ScanReport *report, const char *author, const List *refs);

/* Pass each dataset to at most one of these. Redeclaring writes only what differs. */
extern void writer_create(DatasetWriter *writer, const Declaration *declaration);
extern void writer_redeclare(DatasetWriter *writer, const StoredDataset *stored,
							 const Declaration *declaration);
extern void writer_remove(DatasetWriter *writer, const StoredDataset *stored, const char *reason);
extern void writer_leave_unread(DatasetWriter *writer, const StoredDataset *stored);

/* Write the remaining rows, and tell the search index what has changed. */
extern void writer_end(DatasetWriter *writer);

#endif
