/*
 * writer.h
 *		The one module that writes datasets and their schema history.
 */
#ifndef CATALOG_WRITER_H
#define CATALOG_WRITER_H

#include "db/sql.h"
#include "scan/declaration.h"
#include "scan/report.h"

/* Enough of a stored dataset to tell whether it must be written. */
typedef struct StoredDataset
{
	int64 id;
	NamePath path;
	int64 hash;					/* of its last declaration */
	const char *removed_reason; /* NULL while it is live */
	bool scanned;				/* a scan has seen it, so a scan may remove it */
	DatasetClass class;
	const char *type;
	bool has_estimates;
	SourceEstimates estimates;
} StoredDataset;

/* Add conditions on "d" to this query, and pass its rows to stored_dataset_of_row(). */
#define SELECT_STORED_DATASET                                                                      \
	"SELECT d.id, d.path, d.hash, d.removed_reason, d.scanned, e.source_id, "                      \
	"  coalesce(e.row_count, -1), coalesce(e.size_bytes, -1), d.type, d.class "                    \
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

/* Write the remaining rows, and tell the search index what has changed. */
extern void writer_end(DatasetWriter *writer);

#endif
