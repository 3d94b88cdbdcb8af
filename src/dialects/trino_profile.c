/*
 * trino_profile.c
 *		The SQL that profiles and checks send to Trino.
 *
 * A "figures query" computes the statistics of several columns (FigureColumn in
 * profile_sql.h).  In Trino one such query handles columns of all kinds.  It unpivots them
 * into rows of (position, text, number) and groups those.  The text identifies a value and is
 * what the profile shows.  The number is a double, and is used to order and to sum the values.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "dialects/profile_sql.h"

/* clang-format off */

#define BUCKETS CppAsString2(HISTOGRAM_BUCKETS)

/*
 * Reads an Iceberg table's status from its metadata tables $history, $snapshots and $files.  A
 * compaction makes a "replace" snapshot but changes no row, so it is not a modification.
 */
#define ICEBERG_STATUS_QUERY \
	"SELECT %s FROM (SELECT max_by(snapshot_id, made_current_at) AS newest FROM %s), " \
	"  (SELECT max(committed_at) FILTER (WHERE operation <> 'replace') AS written FROM %s), " \
	"  (SELECT coalesce(sum(file_size_in_bytes), 0) AS size FROM %s)"

static const char *const iceberg_status[STATUS_COLUMN_COUNT] = {
	[STATUS_FINGERPRINT] = "CAST(newest AS varchar)",
	[STATUS_MODIFIED_AT] = "to_iso8601(written)",
	[STATUS_SIZE_BYTES] = "size",
};

/* Reads a Hive table's status from the hidden columns that describe its files. */
#define HIVE_STATUS_QUERY \
	"SELECT %s FROM (SELECT DISTINCT \"$path\" AS path, \"$file_size\" AS size, \"$file_modified_time\" AS written FROM %s)"

static const char *const hive_status[STATUS_COLUMN_COUNT] = {
	[STATUS_FINGERPRINT] = "coalesce(to_hex(checksum(ROW(path, size, written))), '')",
	[STATUS_MODIFIED_AT] = "to_iso8601(max(written))",
	[STATUS_SIZE_BYTES] = "coalesce(sum(size), 0)",
};

#define EACH_COLUMN " OVER (PARTITION BY i)"

/*
 * "g" has, for column number i of class k, each text v with its finite number x and its number
 * of rows n.  The later steps add to these rows:
 *
 *	sort_key		x, and the exact digits of large ids that round to the same double
 *	through			the rows up to and including this value, for the median
 *	origin, scale	see FIGURE_ORIGIN
 *	b				the histogram bucket; dividing by 64 keeps hi - lo from overflowing
 */
#define FIGURES_QUERY \
	"WITH g AS (" \
	"  SELECT i, k, v, arbitrary(IF(is_finite(x), x)) AS x, count(*) AS n " \
	"  FROM (SELECT ARRAY[%s] AS vs, ARRAY[%s] AS xs FROM %s) " \
	"  CROSS JOIN UNNEST(vs, xs, ARRAY[%s]) WITH ORDINALITY AS u (v, x, k, i) GROUP BY i, k, v), " \
	"keyed AS (" \
	"  SELECT *, IF(k = 'text', %s) AS pattern, " \
	"    IF(x IS NOT NULL, ROW(x, coalesce(IF(abs(x) > 1e15, TRY_CAST(v AS decimal(38, 0))), 0))) AS sort_key FROM g), " \
	"ranked AS (" \
	"  SELECT *, min(x)" EACH_COLUMN " AS lo, max(x)" EACH_COLUMN " AS hi, sum(IF(x IS NOT NULL, n))" EACH_COLUMN " AS finite, " \
	"    sum(n) OVER (PARTITION BY i ORDER BY sort_key NULLS LAST ROWS UNBOUNDED PRECEDING) AS through FROM keyed), " \
	"shifted AS (SELECT *, least(greatest(lo, 0), hi) AS origin FROM ranked), " \
	"scaled AS (" \
	"  SELECT *, greatest(hi - origin, origin - lo, 1e-300) AS scale, " \
	"    IF(hi / 64 > lo / 64, least(CAST(floor((x / 64 - lo / 64) * " BUCKETS " / (hi / 64 - lo / 64)) AS integer) + 1, " BUCKETS "), " \
	"       IF(x IS NOT NULL, 1)) AS b FROM shifted) " \
	"SELECT %s FROM scaled GROUP BY i, k"

/*
 * The nth most frequent value, as a row of (-count, number, text, pattern).  min(row, k)
 * returns the k smallest rows, which the negated count makes the most frequent.  Trino
 * computes the repeated aggregate only once.
 */
#define NTH_TOP_VALUE \
	"element_at(min(ROW(-n, coalesce(x, 0), v, coalesce(pattern, '')), " CppAsString2(TOP_VALUES) ") FILTER (WHERE v IS NOT NULL), %d)"

static const PatternSql pattern_sql = {
	.match_format = "regexp_like(%s, %s)",
	.length = "length(v)",
	.checksums = {
		/*
		 * Luhn: the state s is twice the sum so far, plus one if the next digit is to be
		 * doubled.
		 */
		[PATTERN_CARD_NUMBER] =
		"reduce(regexp_extract_all(reverse(v), '[0-9]'), BIGINT '0', (s, c) -> "
		"  s + IF(s % 2 = 0, 2 * strpos('0123456789', c) - 1, 2 * strpos(" LUHN_DOUBLED ", c) - 3), "
		"  s -> s / 2 % 10 = 0)",
		/*
		 * Move the first four characters to the end, read A to Z as 10 to 35, and require a
		 * remainder of 1 after division by 97.
		 */
		[PATTERN_IBAN] =
		"reduce(regexp_extract_all(substr(v, 5) || substr(v, 1, 4), '[0-9A-Z]'), BIGINT '0', "
		"  (s, c) -> (s * IF(c <= '9', 10, 100) + from_base(c, 36)) % 97, s -> s = 1)",
	},
};

/* clang-format on */

/* The name of one of an Iceberg table's metadata tables, such as "orders$files". */
static char *
metadata_table(NamePath path, const char *suffix)
{
	StringInfoData name;

	Assert(path.length == 3);
	initStringInfo(&name);
	for (int i = 0; i < 2; i++)
	{
		append_quoted(&name, path.parts[i], '"');
		appendStringInfoChar(&name, '.');
	}
	append_quoted(&name, psprintf("%s$%s", path.parts[2], suffix), '"');
	return name.data;
}

/* Try Iceberg and then Hive, since even a Hive catalog may redirect a table to Iceberg. */
static char *
status_query(const char *table, NamePath path, int attempt)
{
	if (attempt == 0)
		return psprintf(ICEBERG_STATUS_QUERY, select_list(iceberg_status, STATUS_COLUMN_COUNT),
						metadata_table(path, "history"), metadata_table(path, "snapshots"),
						metadata_table(path, "files"));
	if (attempt == 1)
		return psprintf(HIVE_STATUS_QUERY, select_list(hive_status, STATUS_COLUMN_COUNT), table);
	return NULL;
}

/* The first word of a type: "decimal" for decimal(8, 2). */
static char *
base_type(const char *type)
{
	return pnstrdup(type, strcspn(type, "( "));
}

static bool
has_type(const ProfiledColumn *column, const char *base)
{
	return strcmp(base_type(column->type), base) == 0;
}

/* Arrays, maps and rows are compared by their JSON, and some types have no cast to JSON. */
static bool
has_json_form(const char *inner_types)
{
	return strstr(inner_types, "varbinary") == NULL && strstr(inner_types, "time zone") == NULL &&
		   strstr(inner_types, "uuid") == NULL;
}

static ColumnKind
kind_of_type(const char *type)
{
	static const TypeKind kinds[] = {
		{"tinyint|smallint|integer|bigint", KIND_INTEGER},
		{"real|double", KIND_FLOAT},
		{"decimal", KIND_DECIMAL},
		{"date", KIND_DATE},
		{"timestamp", KIND_TIMESTAMP},
		{"varchar|char", KIND_TEXT},
		{"boolean", KIND_BOOLEAN},
		{"uuid|ipaddress|time|interval", KIND_CATEGORY},
		{NULL, KIND_OPAQUE},
	};
	const char *base = base_type(type);
	ColumnKind kind = look_up_kind(kinds, base);

	if (kind == KIND_TIMESTAMP && strstr(type, "with time zone") != NULL)
		return KIND_INSTANT;
	if (kind == KIND_OPAQUE && !has_json_form(type + strlen(base)))
		return KIND_NULLS;
	return kind;
}

/* The expression for a column's text, v. */
static const char *
text_expression(const ProfiledColumn *column)
{
	switch (column->kind)
	{
		case KIND_TIMESTAMP:
			return psprintf("to_iso8601(%s)", column->sql);
		case KIND_INSTANT:
			return psprintf("replace(to_iso8601(%s AT TIME ZONE 'UTC'), 'Z')", column->sql);
		case KIND_OPAQUE:
			if (has_type(column, "varbinary"))
				return psprintf("to_hex(md5(%s))", column->sql);
			return psprintf("to_hex(md5(to_utf8(json_format(CAST(%s AS JSON)))))", column->sql);
		case KIND_NULLS:
			return psprintf("IF(%s IS NOT NULL, '')", column->sql);
		default:
			if (has_type(column, "char"))
				return psprintf("rtrim(CAST(%s AS varchar))", column->sql);
			return psprintf("CAST(%s AS varchar)", column->sql);
	}
}

/*
 * The expression for a column's number, x.  A real goes through its text, because a direct
 * cast to double adds digits: 0.1 would become 0.10000000149.
 */
static const char *
number_expression(const ProfiledColumn *column)
{
	if (column->kind != KIND_INTEGER && column->kind != KIND_FLOAT && column->kind != KIND_DECIMAL)
		return "NULL";
	return has_type(column, "real") ? text_expression(column) : column->sql;
}

/*
 * A column's class, which FIGURES_QUERY calls k.  Only 'text' is matched against the patterns.
 * For 'time', the minimum and maximum are found by comparing TIME_ORDER.
 */
static const char *
class_literal(ColumnKind kind)
{
	if (kind == KIND_TEXT || kind == KIND_CATEGORY)
		return "'text'";
	if (kind == KIND_DATE || kind == KIND_TIMESTAMP || kind == KIND_INSTANT)
		return "'time'";
	return "'other'";
}

/*
 * A text that sorts as the ISO 8601 time v does.  The year may have a sign and more than four
 * digits, so it is replaced by a number that always has ten.
 */
#define TIME_ORDER                                                                                       \
	"IF(k = 'time', CAST(CAST(regexp_extract(v, '^[+-]?[0-9]+') AS bigint) + 5000000000 AS varchar) || " \
	"regexp_replace(v, '^[+-]?[0-9]+'))"

static char *
figure_list(void)
{
	const char *figures[FIGURE_COLUMN_COUNT] = {
		[FIGURE_POSITION] = "i",
		[FIGURE_ROWS] = "sum(n)",
		[FIGURE_NULLS] = "sum(IF(v IS NULL, n))",
		[FIGURE_DISTINCT] = "count(v)",
		[FIGURE_SINGLES] = "count(IF(n = 1, v))",
		[FIGURE_MIN] = ("IF(k = 'time', min_by(v, " TIME_ORDER "), min_by(v, sort_key))"),
		[FIGURE_MAX] = ("IF(k = 'time', max_by(v, " TIME_ORDER "), max_by(v, sort_key))"),
		[FIGURE_LOW_MIDDLE] = "min_by(v, IF(through >= (finite + 1) / 2, through))",
		[FIGURE_HIGH_MIDDLE] = "min_by(v, IF(through > finite / 2, through))",
		[FIGURE_ORIGIN] = "max(origin)",
		[FIGURE_SCALE] = "max(scale)",
		[FIGURE_SUM] = "sum((x - origin) / scale * n)",
		[FIGURE_SQUARES] = "sum(power((x - origin) / scale, 2) * n)",
		[FIGURE_MIN_LENGTH] = "min(length(v))",
		[FIGURE_MAX_LENGTH] = "max(length(v))",
	};

	for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
		figures[FIGURE_BUCKETS + i] = psprintf("sum(IF(b = %d, n))", i + 1);
	for (int i = 0; i < TOP_VALUES; i++)
	{
		const char *top = psprintf(NTH_TOP_VALUE, i + 1);

		figures[FIGURE_TOP_VALUES + i] =
			psprintf("substr(%s[3], 1, %d)", top, TOP_VALUE_CHARACTERS);
		figures[FIGURE_TOP_COUNTS + i] = psprintf("-(%s[1])", top);
		figures[FIGURE_TOP_PATTERNS + i] = psprintf("%s[4]", top);
	}
	for (int i = 0; i < PATTERN_COUNT; i++)
		figures[FIGURE_PATTERNS + i] = psprintf("sum(IF(pattern = '%s', n))", pattern_names[i]);
	return select_list(figures, FIGURE_COLUMN_COUNT);
}

static char *
figures_query(const ProfiledColumn *columns, int count, const char *rows)
{
	const char **texts = palloc(count * sizeof(char *));
	const char **numbers = palloc(count * sizeof(char *));
	const char **classes = palloc(count * sizeof(char *));

	for (int i = 0; i < count; i++)
	{
		texts[i] = psprintf("CAST(%s AS varchar)", text_expression(&columns[i]));
		numbers[i] = psprintf("CAST(%s AS double)", number_expression(&columns[i]));
		classes[i] = class_literal(columns[i].kind);
	}
	return psprintf(FIGURES_QUERY, select_list(texts, count), select_list(numbers, count), rows,
					select_list(classes, count), patterns_expression(&pattern_sql), figure_list());
}

/*
 * There is no page sampling, because Trino's TABLESAMPLE SYSTEM takes or skips whole files.
 * query_group is left all zero, which puts every kind of column in the same query.
 */
const ProfileSql trino_profile_sql = {
	.status_query = status_query,
	.status_is_optional = true,
	.kind_of_type = kind_of_type,
	.count_up_to_format =
		"SELECT count(*) FROM (SELECT 1 AS one FROM %s LIMIT " INT64_FORMAT ") AS t",
	.count_where_format = "count(*) FILTER (WHERE %s)",
	.row_sample_format = "%s AS t TABLESAMPLE BERNOULLI (%g)",
	.figures_query = figures_query,
};
