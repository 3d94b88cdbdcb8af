/*
 * import.h
 *		One run of an import, whatever its source.
 *
 * A source reads all that it has into facts, before anything is locked.  The
 * facts then become values (values.c), which merge.c compares with what is
 * stored and writes through curation's door.  It is all one transaction.
 */
#ifndef CATALOG_IMPORT_H
#define CATALOG_IMPORT_H

#include "curation/aspects.h"
#include "import/holdings.h"
#include "import/report.h"

#define ASPECT_BIT(id) (1U << ASPECT_##id)

typedef struct Import Import;

struct Import
{
	/* The source fills these in. */
	const char *source; /* "datahub" or "dbt" */
	const char *scope;	/* its platform or project: imports of other scopes are strangers to it */
	const char *url;
	int32 connection_id; /* 0 for all Trino connections */
	List *mapping;
	List *overwritten; /* the sources whose aspects it replaces */
	bool dry_run;
	uint32 aspects; /* a bit for each that it has read, and so may remove */
	List *(*find_datasets)(Import *import, const char *key); /* Holdings */

	int64 id;
	int64 job;
	Report report;
	Holdings holdings;		/* from import_begin_writing on */
	StringMap *definitions; /* Foreigns, by their keys */
	StringMap *pretended;	/* for merge.c: links that a dry run would have changed */
	TimestampTz notice_at;
};

/* The keys of the options that all sources take, and their values in that order. */
#define IMPORT_OPTIONS "dry_run", "overwrite", "catalog_mapping"
#define IMPORT_OPTION_COUNT 3
extern void import_read_options(Import *import, const JsonbValue *values);

/* An error if another is running.  See Report for "id_key". */
extern void import_begin(Import *import, const char *id_key);
extern void import_begin_writing(Import *import);
extern Jsonb *import_finish(Import *import);

/* A negative total is unknown. */
extern void import_progress(Import *import, const char *doing, int64 done, int64 total);

/* Remember the dataset, so that a later import looks there for what to remove. */
extern void import_add_targets(Import *import, const List *holdings);

#endif
