/*
 * limits.h
 *		The stated limits.  docs/limits.md lists them for users.
 */
#ifndef CATALOG_LIMITS_H
#define CATALOG_LIMITS_H

#define MEBIBYTE (1024 * 1024)

/* A reference must fit a btree entry (2,704 bytes) beside its other key columns. */
#define MAX_REF_BYTES 2000
#define MAX_PATH_PARTS 32
#define MAX_NAME_BYTES 128
#define MAX_OPTION_BYTES 8000
#define MAX_SECRET_BYTES 65536
#define MAX_EXCLUSIONS_BYTES 65536

#define MAX_NESTING 200
#define MAX_DOCUMENT_BYTES (64 * MEBIBYTE)
#define MAX_FETCHED_BODY_BYTES MEBIBYTE
#define MAX_FETCHED_EDGES 1000
#define MAX_HTTP_BODY_BYTES (16 * MEBIBYTE)

#define MAX_WALKED_EDGES 100000
#define MAX_DEPENDENTS 10000
#define MAX_UNANALYZED_BYTES (64 * MEBIBYTE) /* of SQL that impact analysis searches for names */
#define MAX_LISTED_READERS 100
#define MAX_RECORDED_EDGES 100000
#define MAX_EVENT_DATASETS 10000
#define MAX_RESULT_ROWS 100000
#define MAX_RESULT_BYTES (16 * MEBIBYTE)

#define MAX_STATEMENT_BYTES MEBIBYTE
#define MAX_ANALYSIS_BYTES (256 * MEBIBYTE)
#define MAX_ANALYSIS_STEPS 50000000
#define MAX_ANALYSIS_SOURCES 1000000
#define MAX_ASPECT_BYTES MEBIBYTE
#define MAX_CHANGES 100000
#define MAX_LABEL_BYTES 500 /* a definition's name, a title, an owner, a property's key */
#define MAX_LINK_BYTES 8000
#define MAX_RULE_BYTES 4000
#define MAX_FETCHED_MEMBERS 100

#define MAX_SEARCH_RESULTS 1000
#define MAX_FACET_VALUES 100
#define MAX_QUERY_BYTES 4096 /* the rest is ignored */

#define MAX_DATASET_COLUMNS 20000
#define MAX_DATASET_BYTES (32 * MEBIBYTE)

/* In one scan's row.  The rest are counted. */
#define MAX_LISTED_UNREAD 1000
#define MAX_LISTED_WARNINGS 100

/* In an import's report, for each list and reason.  The rest are counted. */
#define MAX_LISTED_IN_IMPORT 10000

/* What the parsed form of one outside text may occupy. */
#define MAX_PARSED_BYTES (1024 * MEBIBYTE)

#endif
