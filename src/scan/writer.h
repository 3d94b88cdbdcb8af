/*
 * writer.h
 *		The only writer of datasets and their history.
 */
#ifndef CATALOG_WRITER_H
#define CATALOG_WRITER_H

#include "db/sql.h"
#include "scan/declaration.h"
#include "scan/report.h"

/* Enough of a stored dataset to tell whether it must be written. */
typedef struct Stored
{
	int64 id;
	NamePath path;
	int64 hash;
	const char *removed_reason; /* NULL while it is live */
	bool scanned;
	bool has_estimates;
	SourceEstimates estimates;
} Stored;

/* Add conditions on "d" to this, and give its rows to stored_of_row. */
#define SELECT_STORED                                                                              \
	"SELECT d.id, d.path, d.hash, d.removed_reason, d.scanned, e.source_id, "                      \
	"  coalesce(e.row_count, -1), coalesce(e.size_bytes, -1) "                                     \
	"FROM catalog_store.dataset d "                                                                \
	"LEFT JOIN catalog_store.dataset_estimate e ON e.dataset_id = d.id "

extern Stored stored_of_row(SqlRow row);

typedef struct Writer Writer;

/*
 * Waits until no other transaction writes this connection's datasets, and
 * refuses to go on if the connection was dropped meanwhile.
 */
extern void writer_lock(const Connection *connection);

/* Takes that lock.  Counts go into the report.  A NULL author is a scan. */
extern Writer *writer_begin(Report *report, const char *author);
extern void writer_create(Writer *writer, const Declaration *declaration);
extern void writer_redeclare(Writer *writer, const Stored *stored, const Declaration *declaration);
extern void writer_remove(Writer *writer, const Stored *stored, const char *reason);
extern void writer_end(Writer *writer);

#endif
