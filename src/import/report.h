/*
 * report.h
 *		The report of an import: what it wrote, and what it skipped and why.
 *
 * docs/imports.md explains each count and list.
 */
#ifndef CATALOG_IMPORT_REPORT_H
#define CATALOG_IMPORT_REPORT_H

#include "base/string_map.h"
#include "json/jsonb_build.h"
#include "ref/syntax.h"

/* The counts, in the order of their names in report.c. */
typedef enum ReportCount
{
	COUNT_DEFINITIONS,
	COUNT_DEFINITIONS_REMOVED,
	COUNT_DATASETS,
	COUNT_DATASETS_FROM_REMOVED,
	COUNT_ASPECTS_WRITTEN,
	COUNT_ASPECTS_REMOVED,
	COUNT_ASPECTS_UNCHANGED,
	COUNT_ASPECTS_KEPT,
	COUNT_LINEAGE_EDGES,
	COUNT_COLUMN_EDGES,
	COUNT_EDGES_ADDED,
	COUNT_EDGES_REMOVED,
	COUNT_REFERENCES_REWRITTEN,
	COUNT_KINDS
} ReportCount;

/* The report's lists, in the order of their names in report.c. */
typedef enum ReportList
{
	LIST_KEPT,
	LIST_TOOK_FROM_REMOVED,
	LIST_NOT_IMPORTED,
	LIST_PARTS_NOT_IMPORTED,
	LIST_UNRESOLVED_URNS,
	LIST_CHANGESETS,
	LIST_KINDS
} ReportList;

/* A report that is being gathered. */
typedef struct ImportReport
{
	MemoryContext context; /* lasts as long as the import, and holds the lists */
	const char *id_key;	   /* the JSON key for the id of a source's record: "urn" or "unique_id" */
	int64 counts[COUNT_KINDS];
	int64 definitions[REF_KNOWLEDGE_PAGE]; /* how many were imported, by RefEntity */
	List *lists[LIST_KINDS];			   /* of Jsonb */
	int64 unlisted[LIST_KINDS];			   /* entries left out because of the limit */
	StringMap *listed;					   /* how many entries each group of each list has */
} ImportReport;

/* Return an empty report that lives in the current memory context. */
extern ImportReport report_empty(const char *id_key);

/*
 * Add a copy of an item to a list. Each group within a list, such as the entries with one
 * reason, has its own limit, so that a common problem cannot hide a rare one.
 */
extern void report_add_item(ImportReport *report, ReportList list, const char *group,
							const Jsonb *item);

/* List a record of the source, or one part of a record, as not imported. */
extern void report_skipped(ImportReport *report, const char *id, const char *reason);
extern void report_skipped_part(ImportReport *report, const char *id, const char *part,
								const char *reason);

/* Add the counts and lists to an open JSON object. */
extern void report_build(const ImportReport *report, JsonbBuilder *out);

#endif
