/*
 * spool.h
 *		The sink of a scan: it keeps what the source lists until it is written.
 */
#ifndef CATALOG_SPOOL_H
#define CATALOG_SPOOL_H

#include "connections/exclusions.h"
#include "db/spill_file.h"
#include "scan/report.h"

struct Sink
{
	const Connection *connection;
	Report *report;
	Exclusions exclusions;
	MemoryContext context;
	MemoryContext scratch; /* for one call */
	StringInfoData record;

	SpillFile *declarations;
	int64 dataset_count;
	SpillFile *describable; /* the declarations of those that the source can tell more about */
	List *unread_members;	/* "key=value", from sink_unread_where */

	const char *document_ref; /* NULL if there is no document */
	const char *document_media_type;
	text *document_body;
};

/* It lives in the current memory context and transaction. */
extern Sink *spool_begin(Report *report);
extern void spool_end(Sink *sink);

#endif
