/*
 * query_row.c
 *		Reading the rows of a scan's queries, each of which is one JSON text.
 */
#include "postgres.h"

#include "sources/postgres/query_row.h"

JsonValue *
pg_parse_row(const char *row)
{
	JsonValue *parsed;
	JsonProblem problem;

	if (!jsonc_parse(row, strlen(row), &parsed, &problem))
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("PostgreSQL sent a row that is not JSON: %s", problem.cause));
	return parsed;
}

const char *
pg_required_text(JsonValue *array, size_t index)
{
	const char *text = jsonc_text(jsonc_element(array, index));

	if (text == NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("PostgreSQL sent a row of an unexpected shape"));
	return text;
}
