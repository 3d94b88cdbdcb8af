/*
 * limits.h
 *		The limits on inputs and results.  docs/limits.md lists them for users.
 */
#ifndef CATALOG_LIMITS_H
#define CATALOG_LIMITS_H

#define MEBIBYTE (1024 * 1024)

/* A reference must fit a btree entry (2,704 bytes) beside its other key columns. */
#define MAX_REF_BYTES 2000
#define MAX_PATH_PARTS 32
#define MAX_NAME_BYTES 128	  /* a connection's name, a tag, a slug, a dataset's type */
#define MAX_OPTION_BYTES 8000 /* one option of a connection */
#define MAX_SECRET_BYTES 65536
#define MAX_EXCLUSIONS_BYTES 65536

#define MAX_NESTING 200 /* levels in JSON, YAML, GraphQL, SQL and the hierarchy of definitions */
#define MAX_DOCUMENT_BYTES (64 * MEBIBYTE) /* an OpenAPI or GraphQL document */
#define MAX_FETCHED_BODY_BYTES MEBIBYTE	   /* of that document, in catalog_fetch */
#define MAX_FETCHED_EDGES 1000			   /* lineage edges in a fetch, in each direction */
#define MAX_HTTP_BODY_BYTES (16 * MEBIBYTE)
#define MAX_TRINO_EVENT_BYTES (256 * MEBIBYTE) /* as it is sent, with the parts that we skip */

/* json/argument_limits.c says which argument has which of these limits. */
#define MAX_TEXT_ARGUMENT_BYTES 65536
#define MAX_PROSE_BYTES MEBIBYTE /* a note, or a search query */
#define MAX_ARRAY_ARGUMENT_BYTES MEBIBYTE
#define MAX_JSON_ARGUMENT_BYTES (16 * MEBIBYTE)
#define MAX_BULK_ARGUMENT_BYTES (256 * MEBIBYTE) /* a list of changes, a manifest, an event */

/* A body can print larger than it was sent, since jsonb puts spaces after commas and colons. */
#define MAX_HTTP_ARGUMENTS_BYTES (2 * MAX_HTTP_BODY_BYTES)
#define MAX_HTTP_JSON_RESPONSE_BYTES (256 * MEBIBYTE)
#define MAX_HTTP_ROWS_BYTES (1024 * MEBIBYTE) /* of a response that goes through a file */

/*
 * pg_dump needs the text of a whole row to fit in 1 GB.  These keep any one column well below
 * that, even with its escapes.  Most columns have a much smaller limit of their own.
 */
#define MAX_STORED_JSON_BYTES (256 * MEBIBYTE)
#define MAX_REF_LIST_BYTES (32 * MEBIBYTE) /* the datasets of one call, view or OpenLineage run */

#define MAX_WALKED_EDGES 100000				 /* from catalog_lineage, in each direction */
#define MAX_DEPENDENTS 10000				 /* from catalog_impact */
#define MAX_UNANALYZED_BYTES (64 * MEBIBYTE) /* of SQL that impact analysis searches for names */
#define MAX_LISTED_READERS 100	  /* users who are listed as recent readers of datasets */
#define MAX_RECORDED_EDGES 100000 /* from one statement or event */
#define MAX_EVENT_DATASETS 10000  /* in one OpenLineage event */
#define MAX_RESULT_ROWS 100000	  /* this and the next limit the result of catalog_execute */
#define MAX_RESULT_BYTES (16 * MEBIBYTE)

#define MAX_STATEMENT_BYTES MEBIBYTE
#define MAX_SCRIPT_STATEMENTS 20000				  /* in one text */
#define MAX_SCRIPT_ANALYSIS_BYTES (64 * MEBIBYTE) /* their traced lineage, all together */
#define MAX_ANALYSIS_BYTES (256 * MEBIBYTE)		  /* this and the next two limit the SQL parser */
#define MAX_ANALYSIS_STEPS 50000000
#define MAX_ANALYSIS_SOURCES 1000000 /* pairs of an output column and a source column */

/* One check of a migration. */
#define MAX_MIGRATION_OBJECTS 1000000 /* tables, columns and the like that it loads or creates */
#define MAX_MIGRATION_FINDINGS 50000
#define MAX_MIGRATION_DEPENDENTS 50000	 /* past so many in all, no more are sought */
#define MAX_MIGRATION_WRITING_CALLS 1000 /* the latest calls that wrote to a table are searched */
#define MIGRATION_WRITER_DAYS 30		 /* a call or job that wrote before that does not count */
#define MAX_QUOTED_SQL_BYTES 200		 /* of a statement, in a finding */
#define MAX_ASPECT_BYTES MEBIBYTE
#define MAX_CAPTURE_BYTES (2 * MEBIBYTE) /* an insight or a memory */
#define MAX_CURATION_NESTING 100		 /* levels in an aspect, an insight or a memory */
#define MAX_CHANGES 100000				 /* in one call of catalog_apply */
#define MAX_FOLLOWED_RENAMES 10000		 /* in one call of catalog_follow_renames */
#define MAX_LABEL_BYTES 500		/* a definition's name, a title, an owner, a property's key */
#define MAX_LINK_BYTES 8000		/* a URL */
#define MAX_RULE_BYTES 4000		/* a quality rule */
#define MAX_FETCHED_MEMBERS 100 /* entities listed in the fetch of a definition */

#define MAX_INBOX_SOURCES 50000 /* datasets, spaces and files that one role's watches cover */
#define MAX_COUNTED_UNREAD 100

#define MAX_SEARCH_RESULTS 1000
#define MAX_FACET_VALUES 100
#define MAX_QUERY_BYTES 4096 /* of a search query; the rest is ignored */

#define MAX_KEY_COLUMNS 1000 /* this and the next two limit a registered dataset */
#define MAX_FOREIGN_KEYS 1000
#define MAX_UPSTREAM 10000
#define MAX_PIPELINE_RUNS 20 /* that are kept of one pipeline */

#define MAX_NOTIFIERS 100 /* one process may have a socket open for each */

#define MAX_DATASET_COLUMNS 20000
#define MAX_DATASET_BYTES (32 * MEBIBYTE) /* its names, types, comments and definition together */

/* How many unread parts and warnings a scan lists. Further ones are only counted. */
#define MAX_LISTED_UNREAD 1000
#define MAX_LISTED_WARNINGS 100

/*
 * How many entries a list in an import's report has for one reason. Further ones are only
 * counted.
 */
#define MAX_LISTED_IN_IMPORT 10000

/* The memory that one parsed document, or one parsed reply of a source, may use. */
#define MAX_PARSED_BYTES (1024 * MEBIBYTE)

#endif
