/*
 * postgres_profile.c
 *		The SQL that profiles and checks send to PostgreSQL, version 12 or later.
 *
 * A "figures query" computes the statistics of several columns (FigureColumn in
 * profile_sql.h).  It reads the table once, and materializes the columns of one kind.  It then
 * runs the same subquery for each of them, so its memory does not grow with their number.
 * That subquery groups the column by value, and computes every figure from the groups.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "dialects/profile_sql.h"

/* clang-format off */

#define BUCKETS CppAsString2(HISTOGRAM_BUCKETS)

/*
 * Reads the size and the write counters of a table, summed over its partitions.  Only tables
 * and materialized views give a row.  The counters lag by about a second, and do not move on a
 * standby.
 *
 * The fingerprint combines the counters with the file numbers, which TRUNCATE changes, and
 * with the time at which the counters were last reset.  Finding the newest commit reads every
 * row, so it is offered only up to 131072 pages (1 GB).
 */
#define STATUS_QUERY \
	"WITH RECURSIVE part (oid) AS (" \
	"  SELECT %s::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN part ON inhparent = part.oid), " \
	"whole AS (" \
	"  SELECT count(*) AS parts, sum(pg_table_size(oid)) AS size, " \
	"    sum(pg_relation_size(oid)) / current_setting('block_size')::int AS pages, " \
	"    md5(string_agg(relfilenode::text, ' ' ORDER BY oid)) AS files, " \
	"    sum(pg_stat_get_tuples_inserted(oid) + pg_stat_get_xact_tuples_inserted(oid) + " \
	"        pg_stat_get_tuples_updated(oid) + pg_stat_get_xact_tuples_updated(oid) + " \
	"        pg_stat_get_tuples_deleted(oid) + pg_stat_get_xact_tuples_deleted(oid)) AS writes, " \
	"    current_setting('track_counts')::boolean AND NOT pg_is_in_recovery() AS is_counted " \
	"  FROM part JOIN pg_class USING (oid) HAVING bool_and(relkind IN ('r', 'm', 'p'))) " \
	"SELECT %s FROM whole"

static const char *const status_columns[STATUS_COLUMN_COUNT] = {
	[STATUS_FINGERPRINT] =
	("CASE WHEN is_counted THEN concat_ws(' ', files, writes, ("
	"  SELECT pg_stat_get_db_stat_reset_time(oid) FROM pg_database WHERE datname = current_database())) END"),
	[STATUS_SIZE_BYTES] = "size",
	[STATUS_WRITES] = "CASE WHEN is_counted THEN writes END",
	[STATUS_PAGES] = "pages",
	[STATUS_PARTS] = "parts",
	[STATUS_HAS_COMMIT_TIME] = "(current_setting('track_commit_timestamp')::boolean AND pages <= 131072)::int",
};

/*
 * Each column's type, with domains resolved to their base type.  Strings, enums, network
 * addresses and ranges give their typcategory (S, E, I and R).  Other built-in types give
 * their name, and the rest give ''.
 */
#define COLUMN_TYPES_QUERY \
	"WITH RECURSIVE typed (name, type) AS (" \
	"  SELECT attname, atttypid FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped " \
	"  UNION ALL SELECT name, typbasetype FROM typed JOIN pg_type ON oid = type WHERE typtype = 'd') " \
	"SELECT name, CASE WHEN typcategory IN ('S', 'E', 'I', 'R') THEN typcategory::text " \
	"    WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname::text ELSE '' END " \
	"FROM typed JOIN pg_type ON oid = type WHERE typtype <> 'd'"

/*
 * "s" has the profiled columns, named c1, c2 and so on.  For column number i, "g" has each
 * value v with its number of rows n, and "total" has one row of aggregates.  figures_query()
 * fills in the rest.
 */
#define FIGURES_QUERY \
	"WITH s AS MATERIALIZED (SELECT %s FROM %s) " \
	"SELECT figures.* FROM generate_series(1, %d) AS i, LATERAL (" \
	"  WITH g AS (SELECT v, count(*) AS n FROM (SELECT CASE i%s END AS v FROM s %s) one GROUP BY 1), " \
	"  total AS MATERIALIZED (" \
	"    SELECT sum(n) AS all_rows, sum(n) FILTER (WHERE v IS NULL) AS null_rows, count(v) AS distinct_values, " \
	"      count(v) FILTER (WHERE n = 1) AS singles, %s FROM g) %s " \
	"  SELECT %s FROM total%s) AS figures"

#define RANGE_TOTALS(finite) "min(v) FILTER (WHERE " finite ") AS lo, max(v) FILTER (WHERE " finite ") AS hi"

/*
 * "shift" has the origin (see FIGURE_ORIGIN) and the range relative to it.  "bucket" is the
 * histogram.  "middle" finds the buckets that hold the middle rows, so that only their values
 * must be sorted for the median.  "through" is a running total of rows, and rank_1 and rank_2
 * are the positions of the two middle rows within those buckets.
 *
 * The CASE hides a range condition from the planner, which would otherwise expect one row and
 * choose to sort all values by bucket.
 */
#define NUMBER_CTES(type) \
	", shift AS (SELECT origin, (lo - origin)::" type " AS x_lo, " \
	"    CASE WHEN hi > lo THEN (hi - origin)::" type " ELSE 1 END AS x_hi " \
	"  FROM total, least(greatest(lo, 0), hi) AS origin), " \
	"bucket AS MATERIALIZED (" \
	"  SELECT least(width_bucket(x, (SELECT x_lo FROM shift), (SELECT x_hi FROM shift), " BUCKETS "), " BUCKETS ") AS b, " \
	"    sum(n) AS n, min(v) AS least_v, max(v) AS most_v, sum(x * n) AS s1, sum(x * x * n) AS s2 " \
	"  FROM (SELECT v, n, (v - (SELECT origin FROM shift))::" type " AS x FROM g " \
	"        WHERE CASE WHEN v BETWEEN (SELECT lo FROM total) AND (SELECT hi FROM total) THEN true END OFFSET 0) shifted GROUP BY 1), " \
	"middle AS MATERIALIZED (" \
	"  SELECT min(least_v) AS least_v, max(most_v) AS most_v, " \
	"    ((min(finite) + 1) / 2 - min(through - n))::int8 AS rank_1, (min(finite) / 2 + 1 - min(through - n))::int8 AS rank_2 " \
	"  FROM (SELECT least_v, most_v, n::int8, sum(n) OVER (ORDER BY b)::int8 AS through, sum(n) OVER ()::int8 AS finite FROM bucket) b " \
	"  WHERE through >= (finite + 1) / 2 AND through - n <= finite / 2)"

/*
 * NUMBER_ITEMS, TOP_ITEM and PATTERN_ITEM are appended to "FROM total" in FIGURES_QUERY, and
 * each subquery in them has one row.  NUMBER_ITEMS gives the histogram and the median.
 */
#define NUMBER_ITEMS \
	", (SELECT array_agg(b) AS buckets, array_agg(n) AS bucket_rows, sum(s1) AS s1, sum(s2) AS s2 FROM bucket) histogram" \
	", (SELECT min(v) FILTER (WHERE through >= (SELECT rank_1 FROM middle)) AS low_middle, " \
	"          min(v) FILTER (WHERE through >= (SELECT rank_2 FROM middle)) AS high_middle " \
	"   FROM (SELECT v, sum(n) OVER (ORDER BY v ROWS UNBOUNDED PRECEDING)::int8 AS through FROM g " \
	"         WHERE v BETWEEN (SELECT least_v FROM middle) AND (SELECT most_v FROM middle)) ranked) median"

/*
 * The most frequent values.  The aggregates get their rows in the subquery's order, so they
 * need no sorts of their own.
 */
#define TOP_ITEM \
	", (SELECT array_agg(left(v::text, " CppAsString2(TOP_VALUE_CHARACTERS) ")) AS top_values, " \
	"     array_agg(n) AS top_rows, array_agg(%s) AS top_patterns " \
	"   FROM (SELECT v, n FROM g WHERE %s AND v IS NOT NULL ORDER BY n DESC, v LIMIT " CppAsString2(TOP_VALUES) ") most) top"

#define PATTERN_ITEM \
	", (SELECT array_agg(pattern) AS patterns, array_agg(n) AS pattern_rows " \
	"   FROM (SELECT %s AS pattern, sum(n) AS n FROM g GROUP BY 1) counted) found"

static const PatternSql pattern_sql = {
	.match_format = "%s ~ %s",
	.length = "octet_length(v)",
	.checksums = {
		[PATTERN_CARD_NUMBER] =
		"(SELECT sum(strpos(CASE k % 2 WHEN 1 THEN '0123456789' ELSE " LUHN_DOUBLED " END, c) - 1) % 10 = 0 "
		" FROM unnest(string_to_array(reverse(" CARD_DIGITS "), NULL)) WITH ORDINALITY AS u (c, k))",
		/*
		 * Move the first four characters to the end, read A to Z as 10 to 35, and require a
		 * remainder of 1 after division by 97.
		 */
		[PATTERN_IBAN] =
		"(SELECT string_agg(CASE WHEN ascii(c) < 65 THEN c ELSE (ascii(c) - 55)::text END, '' ORDER BY k <= 4, k)::numeric % 97 = 1 "
		" FROM unnest(string_to_array(" IBAN_CHARACTERS ", NULL)) WITH ORDINALITY AS u (c, k))",
	},
};

/* clang-format on */

/* The parts of FIGURES_QUERY that depend on the kind of its columns. */
typedef struct QueryParts
{
	/*
	 * Sort the values before grouping them.  For 8-byte values of which many differ, that is
	 * faster and takes less memory than hashing.
	 */
	bool groups_by_sorting;
	const char *totals;	  /* more columns of "total" */
	const char *ctes;	  /* more CTEs, after "total" */
	StringInfoData items; /* more FROM items, after "total" */
	const char *figures[FIGURE_COLUMN_COUNT];
} QueryParts;

/*
 * Quote a string for SQL.  Our session at the source has standard_conforming_strings on, so a
 * backslash needs no escape.
 */
static char *
literal(const char *text)
{
	StringInfoData out;

	initStringInfo(&out);
	append_quoted(&out, text, '\'');
	return out.data;
}

static char *
status_query(const char *table, NamePath path, int attempt)
{
	if (attempt > 0)
		return NULL;
	return psprintf(STATUS_QUERY, literal(table), select_list(status_columns, STATUS_COLUMN_COUNT));
}

static char *
column_types_query(const char *table)
{
	return psprintf(COLUMN_TYPES_QUERY, literal(table));
}

static ColumnKind
kind_of_type(const char *type)
{
	static const TypeKind kinds[] = {
		{"int2|int4|int8", KIND_INTEGER},
		{"float4|float8", KIND_FLOAT},
		{"numeric|money", KIND_DECIMAL},
		{"date", KIND_DATE},
		{"timestamp", KIND_TIMESTAMP},
		{"timestamptz", KIND_INSTANT},
		{"S", KIND_TEXT},
		{"bool", KIND_BOOLEAN},
		{"E|I|R|uuid|time|timetz|interval|char|oid|macaddr|macaddr8|bit|varbit", KIND_CATEGORY},
		{NULL, KIND_OPAQUE},
	};

	return look_up_kind(kinds, type);
}

/* Cast a column to the one type that all columns of its query group share. */
static char *
value_expression(const ProfiledColumn *column)
{
	/* A direct cast from a float to a wider type adds or loses digits, so go through text. */
	bool by_text = strcmp(column->type, "float4") == 0 ||
				   (column->kind == KIND_DECIMAL && strcmp(column->type, "float8") == 0);

	switch (column->kind)
	{
		case KIND_INTEGER:
			return psprintf("%s::int8", column->sql);
		case KIND_FLOAT:
			return psprintf("%s%s::float8", column->sql, by_text ? "::text" : "");
		case KIND_DECIMAL:
			return psprintf("%s%s::numeric", column->sql, by_text ? "::text" : "");
		case KIND_DATE:
			/* A date may lie beyond the last timestamp, so dates have a query of their own. */
			return psprintf("%s::date", column->sql);
		case KIND_TIMESTAMP:
		case KIND_INSTANT:
			return psprintf("%s::timestamp", column->sql);
		case KIND_OPAQUE:
			return psprintf("md5(%s::text) COLLATE \"C\"", column->sql);
		case KIND_NULLS:
			/* This gives '1' or NULL, without converting the value itself. */
			return psprintf("nullif(num_nonnulls(%s), 0)::text COLLATE \"C\"", column->sql);
		default:
			return psprintf("%s::text COLLATE \"C\"", column->sql);
	}
}

/* Add the most frequent values, which the query computes only if "condition" holds. */
static void
add_top_values(QueryParts *parts, const char *pattern, const char *condition)
{
	appendStringInfo(&parts->items, TOP_ITEM, pattern, condition);
	for (int i = 0; i < TOP_VALUES; i++)
	{
		parts->figures[FIGURE_TOP_VALUES + i] = psprintf("top_values[%d]", i + 1);
		parts->figures[FIGURE_TOP_COUNTS + i] = psprintf("top_rows[%d]", i + 1);
		parts->figures[FIGURE_TOP_PATTERNS + i] = psprintf("top_patterns[%d]", i + 1);
	}
}

static void
add_number_figures(QueryParts *parts, const char *totals, const char *ctes)
{
	const char **figures = parts->figures;

	parts->totals = totals;
	parts->ctes = ctes;
	appendStringInfoString(&parts->items, NUMBER_ITEMS);
	figures[FIGURE_MIN] = "lo";
	figures[FIGURE_MAX] = "hi";
	figures[FIGURE_LOW_MIDDLE] = "low_middle";
	figures[FIGURE_HIGH_MIDDLE] = "high_middle";
	figures[FIGURE_ORIGIN] = "(SELECT origin FROM shift)";
	figures[FIGURE_SUM] = "s1";
	figures[FIGURE_SQUARES] = "s2";
	for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
		figures[FIGURE_BUCKETS + i] = psprintf("bucket_rows[array_position(buckets, %d)]", i + 1);
}

/*
 * Add the figures of dates and times.  Our session at the source has the DateStyle ISO, whose
 * output becomes ISO 8601 when the space before the time is replaced by T.
 */
static void
add_time_figures(QueryParts *parts)
{
	parts->totals = RANGE_TOTALS("isfinite(v)") ", sum(n) FILTER (WHERE isfinite(v)) AS finite";
	parts->figures[FIGURE_MIN] = "regexp_replace(lo::text, ' (?=[0-9])', 'T')";
	parts->figures[FIGURE_MAX] = "regexp_replace(hi::text, ' (?=[0-9])', 'T')";
	parts->figures[FIGURE_FINITE] = "coalesce(finite, 0)";
}

static void
add_text_figures(QueryParts *parts)
{
	const char *pattern = patterns_expression(&pattern_sql);

	parts->totals = "min(length(v)) AS shortest, max(length(v)) AS longest";
	parts->figures[FIGURE_MIN_LENGTH] = "shortest";
	parts->figures[FIGURE_MAX_LENGTH] = "longest";
	add_top_values(parts, pattern, "true");
	appendStringInfo(&parts->items, PATTERN_ITEM, pattern);
	for (int i = 0; i < PATTERN_COUNT; i++)
		parts->figures[FIGURE_PATTERNS + i] =
			psprintf("pattern_rows[array_position(patterns, '%s')]", pattern_names[i]);
}

static QueryParts
query_parts(ColumnKind kind)
{
	QueryParts parts = {.ctes = "",
						.figures = {[FIGURE_POSITION] = "i",
									[FIGURE_ROWS] = "all_rows",
									[FIGURE_NULLS] = "null_rows",
									[FIGURE_DISTINCT] = "distinct_values",
									[FIGURE_SINGLES] = "singles"}};

	initStringInfo(&parts.items);
	switch (postgres_profile_sql.query_group[kind])
	{
		case KIND_INTEGER:
			parts.groups_by_sorting = true;
			add_number_figures(&parts, RANGE_TOTALS("true"), NUMBER_CTES("float8"));
			add_top_values(&parts, "NULL::text", "(SELECT distinct_values FROM total) <= " BUCKETS);
			break;
		case KIND_FLOAT:
			parts.groups_by_sorting = true;
			add_number_figures(&parts, RANGE_TOTALS("v > '-Infinity' AND v < 'Infinity'"),
							   NUMBER_CTES("float8"));
			break;
		case KIND_DECIMAL:
			/*
			 * Before version 14, numeric has no 'Infinity' to compare with.  So leave out NaN
			 * and the infinities with bounds near the largest numeric.
			 */
			add_number_figures(&parts, RANGE_TOTALS("v BETWEEN -1e131071 AND 1e131071"),
							   NUMBER_CTES("numeric"));
			break;
		case KIND_DATE:
		case KIND_TIMESTAMP:
			parts.groups_by_sorting = true;
			add_time_figures(&parts);
			break;
		default:
			add_text_figures(&parts);
			break;
	}
	return parts;
}

static char *
figures_query(const ProfiledColumn *columns, int count, const char *rows)
{
	QueryParts parts = query_parts(columns[0].kind);
	const char **values = palloc(count * sizeof(char *));
	StringInfoData cases;

	initStringInfo(&cases);
	for (int i = 0; i < count; i++)
	{
		values[i] = psprintf("%s AS c%d", value_expression(&columns[i]), i + 1);
		appendStringInfo(&cases, " WHEN %d THEN c%d", i + 1, i + 1);
	}
	return psprintf(FIGURES_QUERY, select_list(values, count), rows, count, cases.data,
					parts.groups_by_sorting ? "ORDER BY 1" : "", parts.totals, parts.ctes,
					select_list(parts.figures, FIGURE_COLUMN_COUNT), parts.items.data);
}

/* counts_format groups rows by page: the first four bytes of a ctid are its page number. */
static const PageSampleSql page_sample = {
	.pages_format = "%s AS t TABLESAMPLE SYSTEM (%g)",
	.repeatable_clause = " REPEATABLE (0)",
	.counts_format = "SELECT sum(n), sum(n * n) FROM (SELECT count(*) AS n FROM %s "
					 "GROUP BY tableoid, substring(tidsend(ctid) FOR 4)) page",
	.rows_format = "%s WHERE random() < %g",
};

const ProfileSql postgres_profile_sql = {
	.status_query = status_query,
	.commit_time_format = "SELECT max(pg_xact_commit_timestamp(xmin)) FROM %s",
	.column_types_query = column_types_query,
	.kind_of_type = kind_of_type,
	.count_up_to_format =
		"SELECT count(*) FROM (SELECT 1 AS one FROM %s LIMIT " INT64_FORMAT ") AS t",
	.count_where_format = "count(*) FILTER (WHERE %s)",
	.row_sample_format = "%s AS t WHERE random() * 100 < %g",
	.page_sample = &page_sample,
	.query_group = {[KIND_INTEGER] = KIND_INTEGER,
					[KIND_FLOAT] = KIND_FLOAT,
					[KIND_DECIMAL] = KIND_DECIMAL,
					[KIND_DATE] = KIND_DATE,
					[KIND_TIMESTAMP] = KIND_TIMESTAMP,
					[KIND_INSTANT] = KIND_TIMESTAMP,
					[KIND_TEXT] = KIND_TEXT,
					[KIND_BOOLEAN] = KIND_TEXT,
					[KIND_CATEGORY] = KIND_TEXT,
					[KIND_OPAQUE] = KIND_TEXT,
					[KIND_NULLS] = KIND_TEXT},
	.floats_overflow = true,
	.figures_query = figures_query,
};
