/*
 * spool.h
 *		A scan's buffer, which holds what the source lists until the scan writes it.
 *
 * It implements the Sink of sources/sink.h, and spills to temporary files.
 */
#ifndef CATALOG_SPOOL_H
#define CATALOG_SPOOL_H

#include "connections/exclusions.h"
#include "db/spill_file.h"
#include "scan/dependency_writer.h"
#include "scan/report.h"

typedef struct Spool
{
	Sink sink; /* what the source is given */
	const Connection *connection;
	ScanReport *report;
	Exclusions exclusions;
	MemoryContext context;
	MemoryContext scratch; /* reset after each dataset */
	StringInfoData record; /* a buffer that is reused */

	SpillFile *declarations; /* records (declaration.h), in the order of the listing */
	int64 dataset_count;
	SpillFile *describable; /* copies of the records of datasets that have details */
	List *unread_members;	/* a "key=value" for each call of sink_unread_where() */

	ReadDependencies dependencies;
	List *commented_spaces; /* the references of databases and schemas */
	List *space_comments;	/* parallel to those */

	const char *document_ref; /* NULL if there is no document */
	const char *document_media_type;
	text *document_body;
} Spool;

/* The spool lasts as long as the current memory context and transaction do. */
extern Spool *spool_begin(ScanReport *report);
extern void spool_end(Spool *spool);

#endif
