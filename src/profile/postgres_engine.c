/*
 * postgres_engine.c
 *		Asking PostgreSQL, version 12 or later, for a profile.
 *
 * One pass sets the columns of one kind aside.  The same plan then runs for each
 * of them, so the memory that it takes does not grow with their number.
 */
#include "postgres.h"

#include <math.h>

#include "json/jsonb_values.h"
#include "profile/engine.h"
#include "profile/patterns.h"
#include "text/utf8.h"

#define SAMPLED_ROWS_PER_PAGE 2
#define FEWEST_SAMPLED_PAGES 2000
#define MOST_PAGES_FOR_COMMIT_TIME 131072

/* clang-format off */

/* The counters lag by a second or so, and stand still on a standby. */
#define LOOK \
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
	"SELECT json_build_object('parts', parts, 'pages', pages, 'size_bytes', size, " \
	"  'times_commits', current_setting('track_commit_timestamp')::boolean::int, " \
	"  'writes', CASE WHEN is_counted THEN writes END, " \
	"  'fingerprint', CASE WHEN is_counted THEN concat_ws(' ', files, writes, (" \
	"    SELECT pg_stat_get_db_stat_reset_time(oid) FROM pg_database WHERE datname = current_database())) END)::text " \
	"FROM whole"

/* The type under each column's domains.  Of a user's type, only its class matters. */
#define TYPES \
	"WITH RECURSIVE typed (name, type) AS (" \
	"  SELECT attname, atttypid FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped " \
	"  UNION ALL SELECT name, typbasetype FROM typed JOIN pg_type ON oid = type WHERE typtype = 'd') " \
	"SELECT json_object_agg(name, CASE WHEN typcategory IN ('S', 'E', 'I', 'R') THEN typcategory::text " \
	"    WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname::text ELSE '' END)::text " \
	"FROM typed JOIN pg_type ON oid = type WHERE typtype <> 'd' HAVING count(*) > 0"

#define PAGE_COUNTS \
	"SELECT json_build_object('rows', sum(n), 'squares', sum(n * n))::text " \
	"FROM (SELECT count(*) AS n FROM %s GROUP BY tableoid, substring(tidsend(ctid) FOR 4)) page"

/*
 * The columns, the rows, the choice among the columns, their order, more totals,
 * more steps, more figures, and the number of columns.
 */
#define PASS \
	"WITH s AS MATERIALIZED (SELECT %s FROM %s) " \
	"SELECT (" \
	"  WITH g AS (SELECT v, count(*) AS n FROM (SELECT CASE i%s END AS v FROM s %s) one GROUP BY 1), " \
	"  total AS MATERIALIZED (" \
	"    SELECT sum(n) AS all_rows, sum(n) FILTER (WHERE v IS NULL) AS null_rows, count(v) AS distinct_values, " \
	"      count(v) FILTER (WHERE n = 1) AS singles, %s FROM g) %s " \
	"  SELECT json_build_object('i', i, 'rows', all_rows, 'nulls', null_rows, 'distinct', distinct_values, " \
	"    'singles', singles, %s)::text FROM total) " \
	"FROM generate_series(1, %d) AS i"

/* Values of one machine word sort faster than they hash, unless few differ, and in less memory. */
#define BY_SORTING "ORDER BY 1"
#define BY_HASHING ""

#define TOP(pattern) \
	"(SELECT json_agg(json_build_array(left(v::text, " TOP_VALUE_CHARACTERS "), n, " pattern ") ORDER BY n DESC, v) " \
	" FROM (SELECT v, n FROM g WHERE v IS NOT NULL ORDER BY n DESC, v LIMIT " TOP_VALUES ") top)"

#define RANGE(finite) "min(v) FILTER (WHERE " finite ") AS lo, max(v) FILTER (WHERE " finite ") AS hi"

/*
 * Sums are taken from the end of the range that is nearest to zero, which can
 * neither overflow nor lose the low digits of large ids.  Only the buckets
 * that hold the middle rows are sorted for the median.  The CASE hides a range
 * from the planner, which would expect one row of it and sort them all by bucket.
 */
#define NUMBER_STEPS(type) \
	", shift AS (SELECT origin, (lo - origin)::" type " AS x_lo, " \
	"    CASE WHEN hi > lo THEN (hi - origin)::" type " ELSE 1 END AS x_hi " \
	"  FROM total, least(greatest(lo, 0), hi) AS origin), " \
	"bucket AS MATERIALIZED (" \
	"  SELECT least(width_bucket(x, (SELECT x_lo FROM shift), (SELECT x_hi FROM shift), " HISTOGRAM_BUCKETS "), " \
	       HISTOGRAM_BUCKETS ") AS b, " \
	"    sum(n) AS n, min(v) AS least_v, max(v) AS most_v, sum(x * n) AS s1, sum(x * x * n) AS s2 " \
	"  FROM (SELECT v, n, (v - (SELECT origin FROM shift))::" type " AS x FROM g " \
	"        WHERE CASE WHEN v BETWEEN (SELECT lo FROM total) AND (SELECT hi FROM total) THEN true END OFFSET 0) shifted GROUP BY 1), " \
	"middle AS MATERIALIZED (" \
	"  SELECT min(least_v) AS least_v, max(most_v) AS most_v, " \
	"    ((min(finite) + 1) / 2 - min(through - n))::int8 AS rank_1, (min(finite) / 2 + 1 - min(through - n))::int8 AS rank_2 " \
	"  FROM (SELECT least_v, most_v, n::int8, sum(n) OVER (ORDER BY b)::int8 AS through, sum(n) OVER ()::int8 AS finite FROM bucket) b " \
	"  WHERE through >= (finite + 1) / 2 AND through - n <= finite / 2)"

#define NUMBER_FIGURES \
	"'min', lo, 'max', hi, 'origin', (SELECT origin FROM shift), " \
	"'buckets', (SELECT json_object_agg(b, n) FROM bucket), " \
	"'sum', (SELECT sum(s1) FROM bucket), 'squares', (SELECT sum(s2) FROM bucket), " \
	"'middle', (SELECT json_build_array(min(v) FILTER (WHERE through >= (SELECT rank_1 FROM middle)), " \
	"                                   min(v) FILTER (WHERE through >= (SELECT rank_2 FROM middle))) " \
	"  FROM (SELECT v, sum(n) OVER (ORDER BY v ROWS UNBOUNDED PRECEDING)::int8 AS through FROM g " \
	"        WHERE v BETWEEN (SELECT least_v FROM middle) AND (SELECT most_v FROM middle)) ranked)"

#define TEXT_FIGURES \
	"'min_length', shortest, 'max_length', longest, 'top', " TOP("%s") ", " \
	"'patterns', (SELECT json_object_agg(pattern, n) FILTER (WHERE pattern IS NOT NULL) " \
	"             FROM (SELECT %s AS pattern, sum(n) AS n FROM g GROUP BY 1) found)"

/* clang-format on */

static Jsonb *
look(Survey *survey)
{
	const char *table = survey->reader->table;
	Jsonb *found = survey_ask(survey, psprintf(LOOK, quote_literal_cstr(table)));
	const char *fingerprint = member_string(found, "fingerprint");
	const char *problem;
	Jsonb *newest;

	if (survey_number(found, "times_commits") == 0 ||
		survey_number(found, "pages") > MOST_PAGES_FOR_COMMIT_TIME ||
		(fingerprint != NULL && same_text(fingerprint, survey->last_fingerprint)))
		return found;
	newest = survey_try(survey,
						psprintf("SELECT json_build_object('at', "
								 "max(pg_xact_commit_timestamp(xmin)))::text FROM %s",
								 table),
						&problem);
	return jsonb_with(found, "modified_at", member_of(newest, "at"));
}

static void
classify(Survey *survey, Measured *columns)
{
	static const TypeKind kinds[] = {{"int2|int4|int8", KIND_INTEGER},
									 {"float4|float8", KIND_FLOAT},
									 {"numeric|money", KIND_DECIMAL},
									 {"date", KIND_DATE},
									 {"timestamp", KIND_TIMESTAMP},
									 {"timestamptz", KIND_INSTANT},
									 {"S", KIND_TEXT},
									 {"bool", KIND_BOOLEAN},
									 {"E|I|R|uuid|time|timetz|interval|char|oid|macaddr|macaddr8|"
									  "bit|varbit",
									  KIND_CATEGORY},
									 {NULL, KIND_OPAQUE}};
	Jsonb *types = survey_ask(survey, psprintf(TYPES, quote_literal_cstr(survey->reader->table)));

	for (int i = 0; i < survey->column_count; i++)
	{
		columns[i].type = member_string(types, columns[i].column->name);
		if (columns[i].type == NULL)
			columns[i].error = "the table no longer has this column";
		else
			columns[i].kind = kind_of_type(kinds, columns[i].type);
	}
}

/* As ANALYZE does: many pages, and a few rows of each, since neighbours are often alike. */
static bool
sample_pages(Survey *survey, int64 wanted, Sample *sample)
{
	double fraction = Max((double) wanted / SAMPLED_ROWS_PER_PAGE, FEWEST_SAMPLED_PAGES) /
					  Max(survey_number(survey->look, "pages"), 1);
	const char *pages;
	Jsonb *counts;
	double rows;

	if (fraction >= 1)
		return false;

	/*
	 * The same pages at each profile keep chance out of the growth rate.  But one
	 * seed would take the same page numbers from every partition.
	 */
	pages = psprintf("%s AS t TABLESAMPLE SYSTEM (%g)%s", survey->reader->table, 100 * fraction,
					 survey_number(survey->look, "parts") == 1 ? " REPEATABLE (0)" : "");
	counts = survey_ask(survey, psprintf(PAGE_COUNTS, pages));
	rows = survey_number(counts, "rows");
	if (rows == 0)
		return false;
	*sample =
		(Sample){psprintf("%s WHERE random() < %g", pages, (double) wanted / rows), rows / fraction,
				 1.96 * sqrt((1 - fraction) * survey_number(counts, "squares")) / fraction,
				 rows * rows / survey_number(counts, "squares")};
	return true;
}

static char *
element(const Measured *measured)
{
	const char *column = survey_column_sql(measured->column);

	/* A float's own cast to a wider type would add digits, or lose some. */
	bool by_text = strcmp(measured->type, "float4") == 0 ||
				   (measured->kind == KIND_DECIMAL && strcmp(measured->type, "float8") == 0);

	switch (measured->kind)
	{
		case KIND_INTEGER:
			return psprintf("%s::int8", column);
		case KIND_FLOAT:
			return psprintf("%s%s::float8", column, by_text ? "::text" : "");
		case KIND_DECIMAL:
			return psprintf("%s%s::numeric", column, by_text ? "::text" : "");
		case KIND_DATE:
		case KIND_TIMESTAMP:
		case KIND_INSTANT:
			return psprintf("%s::timestamp", column);
		case KIND_OPAQUE:
			return psprintf("md5(%s::text) COLLATE \"C\"", column);
		case KIND_NULLS:
			return psprintf("nullif(num_nonnulls(%s), 0)::text COLLATE \"C\"", column);
		default:
			return psprintf("%s::text COLLATE \"C\"", column);
	}
}

static char *
query(const List *columns, const Sample *sample)
{
	int count = list_length(columns);
	StringInfo list = makeStringInfo();
	StringInfo choice = makeStringInfo();
	const char *pattern = patterns_sql(DIALECT_POSTGRES);

	for (int i = 1; i <= count; i++)
	{
		appendStringInfo(list, "%s%s AS c%d", i > 1 ? ", " : "", element(list_nth(columns, i - 1)),
						 i);
		appendStringInfo(choice, " WHEN %d THEN c%d", i, i);
	}

#define PASS_WITH(grouping, totals, steps, figures)                                                \
	psprintf(PASS, list->data, sample->rows, choice->data, grouping, totals, steps, figures, count)

	switch (postgres_engine.passes[((Measured *) linitial(columns))->kind])
	{
		case KIND_INTEGER:
			return PASS_WITH(BY_SORTING, RANGE("true"), NUMBER_STEPS("float8"),
							 NUMBER_FIGURES
							 ", 'top', CASE WHEN distinct_values <= " HISTOGRAM_BUCKETS
							 " THEN " TOP("NULL") " END");
		case KIND_FLOAT:
			return PASS_WITH(BY_SORTING, RANGE("v > '-Infinity' AND v < 'Infinity'"),
							 NUMBER_STEPS("float8"), NUMBER_FIGURES);
		case KIND_DECIMAL:
			return PASS_WITH(BY_HASHING, RANGE("v BETWEEN -1e131071 AND 1e131071"),
							 NUMBER_STEPS("numeric"), NUMBER_FIGURES);
		case KIND_TIMESTAMP:
			return PASS_WITH(BY_SORTING,
							 RANGE("isfinite(v)") ", sum(n) FILTER (WHERE isfinite(v)) AS finite",
							 "", "'min', lo, 'max', hi, 'finite', finite");
		default:
			return PASS_WITH(BY_HASHING, "min(length(v)) AS shortest, max(length(v)) AS longest",
							 "", psprintf(TEXT_FIGURES, pattern, pattern));
	}
}

const Engine postgres_engine = {
	.look = look,
	.classify = classify,
	.sample_pages = sample_pages,
	.sample_rows = "%s AS t WHERE random() * 100 < %g",
	.passes = {[KIND_INTEGER] = KIND_INTEGER,
			   [KIND_FLOAT] = KIND_FLOAT,
			   [KIND_DECIMAL] = KIND_DECIMAL,
			   [KIND_DATE] = KIND_TIMESTAMP,
			   [KIND_TIMESTAMP] = KIND_TIMESTAMP,
			   [KIND_INSTANT] = KIND_TIMESTAMP,
			   [KIND_TEXT] = KIND_TEXT,
			   [KIND_BOOLEAN] = KIND_TEXT,
			   [KIND_CATEGORY] = KIND_TEXT,
			   [KIND_OPAQUE] = KIND_TEXT,
			   [KIND_NULLS] = KIND_TEXT},
	.floats_overflow = true,
	.query = query,
};
