/*
 * trino_engine.c
 *		Asking Trino for a profile.
 *
 * One pass turns columns of any type into rows of place, text and number, and
 * groups them.  The text tells values apart and is what a profile shows; the
 * number, a double, orders them and is summed.
 */
#include "postgres.h"

#include "json/jsonb_values.h"
#include "profile/engine.h"
#include "profile/patterns.h"
#include "sources/trino/client.h"

/* clang-format off */

/* Trino's own JSON_OBJECT takes no maps or rows. */
#define AS_JSON(keys, values) "json_format(CAST(MAP(ARRAY[" keys "], ARRAY[" values "]) AS JSON))"
#define J(value) "CAST(" value " AS JSON)"
#define LOOK(fingerprint, time, size) \
	"SELECT " AS_JSON("'fingerprint', 'modified_at', 'size_bytes'", \
					  J(fingerprint) ", " J("to_iso8601(" time ")") ", " J(size))

/* A compaction is a snapshot too, but changes no row. */
#define ICEBERG_LOOK \
	LOOK("CAST(newest AS varchar)", "written", "size") \
	" FROM (SELECT max_by(snapshot_id, made_current_at) AS newest FROM %s), " \
	"  (SELECT max(committed_at) FILTER (WHERE operation <> 'replace') AS written FROM %s), " \
	"  (SELECT coalesce(sum(file_size_in_bytes), 0) AS size FROM %s)"

#define HIVE_LOOK \
	LOOK("coalesce(to_hex(checksum(ROW(path, size, written))), '')", "max(written)", "coalesce(sum(size), 0)") \
	" FROM (SELECT DISTINCT \"$path\" AS path, \"$file_size\" AS size, \"$file_modified_time\" AS written FROM %s)"

#define EACH_COLUMN " OVER (PARTITION BY i)"

/*
 * Large ids that are one double are ordered by their digits.  Dividing by 64
 * first keeps a range from overflowing.
 */
#define PASS \
	"WITH g AS (" \
	"  SELECT i, k, v, arbitrary(IF(is_finite(x), x)) AS x, count(*) AS n " \
	"  FROM (SELECT ARRAY[%s] AS vs, ARRAY[%s] AS xs FROM %s) " \
	"  CROSS JOIN UNNEST(vs, xs, ARRAY[%s]) WITH ORDINALITY AS u (v, x, k, i) GROUP BY i, k, v), " \
	"keyed AS (" \
	"  SELECT *, IF(k = 'text', %s) AS pattern, " \
	"    IF(x IS NOT NULL, ROW(x, coalesce(IF(abs(x) > 1e15, TRY_CAST(v AS decimal(38, 0))), 0))) AS place FROM g), " \
	"ranked AS (" \
	"  SELECT *, min(x)" EACH_COLUMN " AS lo, max(x)" EACH_COLUMN " AS hi, sum(IF(x IS NOT NULL, n))" EACH_COLUMN " AS finite, " \
	"    sum(n) OVER (PARTITION BY i ORDER BY place NULLS LAST ROWS UNBOUNDED PRECEDING) AS through FROM keyed), " \
	"shifted AS (SELECT *, least(greatest(lo, 0), hi) AS origin FROM ranked), " \
	"scaled AS (" \
	"  SELECT *, greatest(hi - origin, origin - lo, 1e-300) AS scale, " \
	"    IF(hi / 64 > lo / 64, least(CAST(floor((x / 64 - lo / 64) * " HISTOGRAM_BUCKETS " / (hi / 64 - lo / 64)) AS integer) + 1, " \
	       HISTOGRAM_BUCKETS "), IF(x IS NOT NULL, 1)) AS b FROM shifted) " \
	"SELECT " AS_JSON( \
		"'i', 'rows', 'nulls', 'distinct', 'singles', 'min', 'max', 'origin', 'scale', 'sum', 'squares', " \
		"'middle', 'buckets', 'min_length', 'max_length', 'top', 'patterns'", \
		J("i") ", " J("sum(n)") ", " J("sum(IF(v IS NULL, n))") ", " J("count(v)") ", " J("count(IF(n = 1, v))") ", " \
		J("IF(k = 'time', min(v), min_by(v, place))") ", " J("IF(k = 'time', max(v), max_by(v, place))") ", " \
		J("max(origin)") ", " J("max(scale)") ", " J("sum((x - origin) / scale * n)") ", " \
		J("sum(power((x - origin) / scale, 2) * n)") ", " \
		J("ARRAY[min_by(v, IF(through >= (finite + 1) / 2, through)), min_by(v, IF(through > finite / 2, through))]") ", " \
		J("MAP(sequence(1, " HISTOGRAM_BUCKETS "), ARRAY[%s])") ", " J("min(length(v))") ", " J("max(length(v))") ", " \
		J("transform(min(ROW(-n, coalesce(x, 0), v, coalesce(pattern, '')), " TOP_VALUES ") FILTER (WHERE v IS NOT NULL), top -> ARRAY[" \
		  J("replace(substr(top[3], 1, " TOP_VALUE_CHARACTERS "), chr(0), chr(65533))") ", " J("-top[1]") ", " J("top[4]") "])") ", " \
		J("MAP(ARRAY[%s], ARRAY[%s])")) \
	" FROM scaled GROUP BY i, k"

/* clang-format on */

static char *
metadata_table(const Survey *survey, const char *suffix)
{
	const char **parts = survey->path.parts;

	return trino_table_name(NAME_PATH(parts[0], parts[1], psprintf("%s$%s", parts[2], suffix)));
}

/* A catalog's name does not tell its connector, and a Hive catalog may redirect to Iceberg. */
static Jsonb *
look(Survey *survey)
{
	const char *problem;
	Jsonb *found =
		survey_try(survey,
				   psprintf(ICEBERG_LOOK, metadata_table(survey, "history"),
							metadata_table(survey, "snapshots"), metadata_table(survey, "files")),
				   &problem);

	if (found == NULL)
		found = survey_try(survey, psprintf(HIVE_LOOK, survey->reader->table), &problem);
	return found != NULL ? found : jsonb_of_text("{}");
}

/* Arrays, maps and rows are told apart by their JSON, which cannot hold every type. */
static bool
has_json_form(const char *inner_types)
{
	return strstr(inner_types, "varbinary") == NULL && strstr(inner_types, "time zone") == NULL &&
		   strstr(inner_types, "uuid") == NULL;
}

static void
classify(Survey *survey, Measured *columns)
{
	static const TypeKind kinds[] = {{"tinyint|smallint|integer|bigint", KIND_INTEGER},
									 {"real|double", KIND_FLOAT},
									 {"decimal", KIND_DECIMAL},
									 {"date", KIND_DATE},
									 {"timestamp", KIND_TIMESTAMP},
									 {"varchar|char", KIND_TEXT},
									 {"boolean", KIND_BOOLEAN},
									 {"uuid|ipaddress|time|interval", KIND_CATEGORY},
									 {NULL, KIND_OPAQUE}};

	for (int i = 0; i < survey->column_count; i++)
	{
		const char *type = columns[i].column->type;

		columns[i].type = pnstrdup(type, strcspn(type, "( "));
		columns[i].kind = kind_of_type(kinds, columns[i].type);
		if (columns[i].kind == KIND_TIMESTAMP && strstr(type, "with time zone") != NULL)
			columns[i].kind = KIND_INSTANT;
		if (columns[i].kind == KIND_OPAQUE && !has_json_form(type + strlen(columns[i].type)))
			columns[i].kind = KIND_NULLS;
	}
}

static char *
text_of(const Measured *measured)
{
	const char *column = survey_column_sql(measured->column);

	switch (measured->kind)
	{
		case KIND_TIMESTAMP:
			return psprintf("to_iso8601(%s)", column);
		case KIND_INSTANT:
			return psprintf("replace(to_iso8601(%s AT TIME ZONE 'UTC'), 'Z')", column);
		case KIND_OPAQUE:
			return strcmp(measured->type, "varbinary") == 0
					   ? psprintf("to_hex(md5(%s))", column)
					   : psprintf("to_hex(md5(to_utf8(json_format(CAST(%s AS JSON)))))", column);
		case KIND_NULLS:
			return psprintf("IF(%s IS NOT NULL, '')", column);
		default:
			return psprintf(strcmp(measured->type, "char") == 0 ? "rtrim(CAST(%s AS varchar))"
																: "CAST(%s AS varchar)",
							column);
	}
}

static void
add_item(StringInfo list, const char *item)
{
	appendStringInfo(list, "%s%s", list->len > 0 ? ", " : "", item);
}

static char *
query(const List *columns, const Sample *sample)
{
	StringInfo texts = makeStringInfo();
	StringInfo numbers = makeStringInfo();
	StringInfo classes = makeStringInfo();
	StringInfo buckets = makeStringInfo();
	StringInfo names = makeStringInfo();
	StringInfo matches = makeStringInfo();
	List *patterns = patterns_names();

	for (int i = 0; i < list_length(columns); i++)
	{
		const Measured *measured = list_nth(columns, i);
		ColumnKind kind = measured->kind;

		add_item(texts, psprintf("CAST(%s AS varchar)", text_of(measured)));
		add_item(numbers,
				 psprintf("CAST(%s AS double)", kind > KIND_DECIMAL ? "NULL"
												: strcmp(measured->type, "real") == 0
													? text_of(measured)
													: survey_column_sql(measured->column)));
		add_item(classes, kind == KIND_TEXT || kind == KIND_CATEGORY  ? "'text'"
						  : kind >= KIND_DATE && kind <= KIND_INSTANT ? "'time'"
																	  : "'other'");
	}
	for (int b = 1; b <= pg_strtoint32(HISTOGRAM_BUCKETS); b++)
		add_item(buckets, psprintf("sum(IF(b = %d, n))", b));
	for (int i = 0; i < list_length(patterns); i++)
	{
		add_item(names, trino_literal(list_nth(patterns, i)));
		add_item(matches, psprintf("sum(IF(pattern = '%s', n))", (char *) list_nth(patterns, i)));
	}
	return psprintf(PASS, texts->data, numbers->data, sample->rows, classes->data,
					patterns_sql(DIALECT_TRINO), buckets->data, names->data, matches->data);
}

/* TABLESAMPLE SYSTEM takes whole files or none, so rows are chosen one by one. */
const Engine trino_engine = {
	.look = look,
	.classify = classify,
	.sample_rows = "%s AS t TABLESAMPLE BERNOULLI (%g)",
	.query = query,
};
