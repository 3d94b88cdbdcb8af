/*
 * import.h
 *		One run of an import, from DataHub or from dbt.
 *
 * The code for the source (dbt.c or datahub/) first reads everything into raw items
 * (raw_items.h), before any curation is locked. values.c turns those into the values of
 * aspects. merge.c compares the values with what is stored, and writes the differences as
 * changesets. All of this is one transaction.
 */
#ifndef CATALOG_IMPORT_H
#define CATALOG_IMPORT_H

#include "curation/aspects.h"
#include "import/report.h"
#include "import/targets.h"

/* The bit of an aspect in the field "aspects" below. */
#define ASPECT_BIT(id) (1U << ASPECT_##id)

typedef struct Import Import;

struct Import
{
	/* The code for the source fills these in. */
	const char *source;	  /* "datahub" or "dbt" */
	const char *scope;	  /* the DataHub platform or dbt project; see import_owns_aspect */
	const char *url;	  /* the DataHub's address, or NULL */
	int32 connection_id;  /* 0 for all Trino connections */
	bool has_definitions; /* it writes terms and the like, which all connections share */
	List *mapping;		  /* the option catalog_mapping */
	List *overwritten;	  /* the option overwrite: sources whose aspects it may replace */
	bool dry_run;
	uint32 aspects; /* a bit for each kind of aspect that the import reads, and so may remove */

	/* Return the datasets, as ImportTarget pointers, that one of the source's keys names. */
	List *(*find_datasets)(Import *import, const char *key);

	/* The functions below fill these in. */
	int64 id;  /* of the import, and of the job that it runs in */
	int64 job; /* the same, or 0 if an HTTP executor began that job and will end it */
	ImportReport report;
	ImportTargets targets;	  /* from import_begin_writing on */
	StringMap *definitions;	  /* the source's definitions, as IncomingDefinition pointers by key */
	StringMap *dry_run_links; /* for merge.c: links that a dry run would have changed */
	TimestampTz notice_at;	  /* when the next progress notice is due */
};

/*
 * The keys of the options that every source takes. import_read_options() gets their
 * values in this order.
 */
#define IMPORT_OPTIONS "dry_run", "overwrite", "catalog_mapping"
#define IMPORT_OPTION_COUNT 3
extern void import_read_options(Import *import, const JsonbValue *values);

/*
 * Begin the import and its job, or raise an error if another import is running. "id_key" is the
 * JSON key under which the report gives the source's ids, such as "urn".
 */
extern void import_begin(Import *import, const char *id_key);

/* Call this once the source has been read. It loads the datasets that may be written to. */
extern void import_begin_writing(Import *import);

/* Store and audit the report, end the job, and return the report. */
extern Jsonb *import_finish(Import *import);

/* Report progress to the job and, every few seconds, to the client. A negative total is unknown. */
extern void import_progress(Import *import, const char *doing, int64 done, int64 total);

/*
 * Remember that this source and scope wrote to these datasets, so that a later import
 * looks there for aspects to remove.
 */
extern void import_remember_targets(Import *import, const List *targets);

#endif
