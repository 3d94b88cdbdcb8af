/*
 * profile_sql.h
 *		The queries that profiles and checks send to a source, as a dialect prints them.
 *
 * A dialect only prints SQL.  The code in profile/ decides what to ask, runs the queries and
 * converts their results.  Every query returns plain numbers and text, in the columns that this
 * file lists, so a dialect needs neither JSON nor arrays in its results.
 *
 * A "status query" reads what the source knows of a whole table, such as its size.  A "figures
 * query" computes the statistics of its columns, which are called figures.
 */
#ifndef CATALOG_DIALECTS_PROFILE_SQL_H
#define CATALOG_DIALECTS_PROFILE_SQL_H

#include "dialects/dialect.h"
#include "dialects/patterns.h"
#include "ref/path.h"

#define HISTOGRAM_BUCKETS 20
#define TOP_VALUES 10
#define TOP_VALUE_CHARACTERS 200

/* What a column holds, which decides the figures that a profile computes for it. */
typedef enum ColumnKind
{
	KIND_INTEGER,
	KIND_FLOAT,
	KIND_DECIMAL,
	KIND_DATE,
	KIND_TIMESTAMP,
	KIND_INSTANT, /* a timestamp with a time zone */
	KIND_TEXT,
	KIND_BOOLEAN,
	KIND_CATEGORY, /* any other scalar, profiled as its text */
	KIND_OPAQUE,   /* JSON, arrays, rows and bytes: only nulls and distinct values are counted */
	KIND_NULLS,	   /* only nulls are counted; the last resort when a query fails */
	KIND_COUNT
} ColumnKind;

typedef struct ProfiledColumn
{
	const char *sql;  /* the expression that reads it: t."name" */
	const char *type; /* from column_types_query, or else as the scan stored it */
	ColumnKind kind;
} ProfiledColumn;

/* The result columns of a status query.  Any of them may be null. */
typedef enum StatusColumn
{
	STATUS_FINGERPRINT,		/* text that changes whenever the table's rows do */
	STATUS_MODIFIED_AT,		/* text: the time of the last change in ISO 8601, with its zone */
	STATUS_SIZE_BYTES,		/* this and the rest are numbers */
	STATUS_WRITES,			/* a counter of the rows inserted, updated and deleted */
	STATUS_PAGES,			/* the table's size in pages, for page sampling */
	STATUS_PARTS,			/* 1 for the table, plus the number of its partitions */
	STATUS_HAS_COMMIT_TIME, /* 1 if commit_time_format's query is worth running */
	STATUS_COLUMN_COUNT
} StatusColumn;

/*
 * The result columns of a figures query, which has one row for each profiled column.  They are
 * numbers unless marked as text, and null where they do not apply to the column's kind.
 * catalog_store.column_figures() computes the profile from them.
 */
typedef enum FigureColumn
{
	FIGURE_POSITION, /* of the profiled column in the query's list, from 1 */
	FIGURE_ROWS,
	FIGURE_NULLS,
	FIGURE_DISTINCT,
	FIGURE_SINGLES, /* values that occur exactly once */
	FIGURE_FINITE,	/* finite dates and times; null if the source has no infinite ones */

	/* Finite values, as text so that no digit is lost.  Times are in ISO 8601, in UTC. */
	FIGURE_MIN,
	FIGURE_MAX,
	FIGURE_LOW_MIDDLE, /* the median is the mean of this and the next */
	FIGURE_HIGH_MIDDLE,

	/*
	 * The sum of (value - origin) / scale, and the sum of its squares.  The origin is the
	 * point between min and max that is nearest to zero, which avoids overflow and keeps the
	 * low digits of large ids.  The scale keeps the squares from overflowing.  Only a dialect
	 * that converts all values to doubles has one.
	 */
	FIGURE_ORIGIN,
	FIGURE_SCALE,
	FIGURE_SUM,
	FIGURE_SQUARES,

	FIGURE_MIN_LENGTH,
	FIGURE_MAX_LENGTH,

	/* The rows in each bucket of the histogram. */
	FIGURE_BUCKETS,

	/* The most frequent values (text), their rows, and their patterns' names (text). */
	FIGURE_TOP_VALUES = FIGURE_BUCKETS + HISTOGRAM_BUCKETS,
	FIGURE_TOP_COUNTS = FIGURE_TOP_VALUES + TOP_VALUES,
	FIGURE_TOP_PATTERNS = FIGURE_TOP_COUNTS + TOP_VALUES,

	/* The rows that match each TextPattern. */
	FIGURE_PATTERNS = FIGURE_TOP_PATTERNS + TOP_VALUES,

	FIGURE_COLUMN_COUNT = FIGURE_PATTERNS + PATTERN_COUNT
} FigureColumn;

/*
 * Sampling that reads only some of a table's pages.  The formats are for printf, and their
 * arguments are given in brackets.
 */
typedef struct PageSampleSql
{
	const char *pages_format;	   /* a FROM item called t [table, percentage of pages] */
	const char *repeatable_clause; /* appended to that, to get the same pages each time */
	/* A query for sum(n) and sum(n * n), where n is a sampled page's rows [the FROM item]. */
	const char *counts_format;
	const char *rows_format; /* a random part of those rows [the FROM item, fraction] */
} PageSampleSql;

/*
 * The queries of one dialect.  "table" is always a full name that is already quoted for SQL.
 * Formats are for printf, and their arguments are given in brackets.
 */
typedef struct ProfileSql
{
	/*
	 * Return a query for what the source knows of a table without reading its rows: at most
	 * one row of StatusColumn.  Attempts 0, 1, ... are made until a query succeeds or this
	 * returns NULL.  If none succeeds, that is an error unless status_is_optional.
	 */
	char *(*status_query)(const char *table, NamePath path, int attempt);
	bool status_is_optional;

	/* Optional: a query for the time at which the newest row was committed [table]. */
	const char *commit_time_format;

	/* Optional: a query with a row of (name, type) for each column, for use by kind_of_type. */
	char *(*column_types_query)(const char *table);
	ColumnKind (*kind_of_type)(const char *type);

	const char *count_up_to_format; /* a query that counts rows [table, most rows to count] */
	const char *count_where_format; /* an aggregate that counts matching rows [condition] */

	const char *row_sample_format;	  /* a FROM item t of random rows [table, percentage] */
	const PageSampleSql *page_sample; /* optional */

	/* Columns share a figures query if their kinds have the same number here. */
	int query_group[KIND_COUNT];

	/* Sums of floats can fail by overflow, so a failed column is tried again as KIND_DECIMAL. */
	bool floats_overflow;

	/*
	 * Return a query of FigureColumn for columns of one group.  "rows" is what follows FROM.
	 * The query may return no row for a column if the table is empty.
	 */
	char *(*figures_query)(const ProfiledColumn *columns, int count, const char *rows);
} ProfileSql;

extern const ProfileSql postgres_profile_sql;
extern const ProfileSql trino_profile_sql;

/* The rest is for the files that implement ProfileSql. */

typedef struct TypeKind
{
	const char *types; /* their names, with | between them */
	ColumnKind kind;
} TypeKind;

/* Look a type up in a list whose last entry has NULL types and the kind of all other types. */
extern ColumnKind look_up_kind(const TypeKind *kinds, const char *type);

/* Join expressions with commas.  A NULL expression is printed as SQL's NULL. */
extern char *select_list(const char *const *expressions, int count);

#endif
