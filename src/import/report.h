/*
 * report.h
 *		What an import did, and what it left behind.
 */
#ifndef CATALOG_IMPORT_REPORT_H
#define CATALOG_IMPORT_REPORT_H

#include "base/string_map.h"
#include "json/jsonb_build.h"
#include "ref/syntax.h"

typedef enum Count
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
} Count;

typedef enum Listing
{
	LIST_KEPT,
	LIST_TOOK_FROM_REMOVED,
	LIST_NOT_IMPORTED,
	LIST_PARTS_NOT_IMPORTED,
	LIST_UNRESOLVED_URNS,
	LIST_CHANGESETS,
	LIST_KINDS
} Listing;

typedef struct Report
{
	MemoryContext context;
	const char *id_key; /* what the source calls the name of a record: "urn" */
	int64 counts[COUNT_KINDS];
	int64 definitions[REF_KNOWLEDGE_PAGE];
	List *lists[LIST_KINDS];
	int64 unlisted[LIST_KINDS];
	StringMap *listed; /* by list and group: how many */
} Report;

extern Report report_empty(const char *id_key);

/* The item is copied.  Each group of a list has its own limit, so that none crowds another out. */
extern void report_list(Report *report, Listing list, const char *group, const Jsonb *item);

/* A whole record, and a part of one. */
extern void report_skipped(Report *report, const char *id, const char *reason);
extern void report_lost(Report *report, const char *id, const char *part, const char *reason);

extern void report_build(const Report *report, Builder *out);

#endif
