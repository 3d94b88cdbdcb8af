/*
 * query.c
 *		Running the queries of a profile or of checks, within the time limit for their table.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "connections/store.h"
#include "net/waiting.h"
#include "profile/query.h"
#include "text/duration.h"

typedef struct SavedRow
{
	MemoryContext context;
	int column_count;
	const char **values;
} SavedRow;

const char *
profile_query(ProfileTarget *target, TableQuery query)
{
	const char *problem = "";

	Assert(target->reader != NULL && query.column_count > 0);
	query.timeout_ms = TimestampDifferenceMilliseconds(GetCurrentTimestamp(), target->deadline);
	if (query.timeout_ms > 0)
		problem = target->reader->run(target->reader, &query);
	if (problem != NULL && deadline_passed(target->deadline))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("reading \"%s\" timed out after %s", target->ref,
					   duration_text(target->timeout_ms)),
				errhint("The limit is the connection's read_timeout, or a profile's option "
						"\"timeout\"."));
	return problem == NULL ? NULL : connection_mask_secrets(target->connection, problem);
}

void
profile_raise_if_failed(const ProfileTarget *target, const char *problem)
{
	if (problem != NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("could not read \"%s\": %s", target->ref, problem));
}

/* Each row replaces the one before, so a source that sends many cannot fill our memory. */
static void
save_row(const char *const *values, void *argument)
{
	const SavedRow *row = argument;

	for (int i = 0; i < row->column_count; i++)
	{
		if (row->values[i] != NULL)
			pfree(unconstify(char *, row->values[i]));
		row->values[i] = values[i] != NULL ? MemoryContextStrdup(row->context, values[i]) : NULL;
	}
}

const char **
profile_try_row(ProfileTarget *target, const char *sql, int column_count, const char **problem)
{
	SavedRow row = {CurrentMemoryContext, column_count, palloc0(column_count * sizeof(char *))};
	TableQuery query = {
		.sql = sql, .column_count = column_count, .on_row = save_row, .argument = &row};

	*problem = profile_query(target, query);
	return *problem == NULL ? row.values : NULL;
}

const char **
profile_require_row(ProfileTarget *target, const char *sql, int column_count)
{
	const char *problem;
	const char **values = profile_try_row(target, sql, column_count, &problem);

	profile_raise_if_failed(target, problem);
	return values;
}

char *
profile_column_sql(const ProfileTarget *target, const SourceColumn *column)
{
	const char *quotes = connection_dialect(target->connection)->name_quotes;
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfo(&out, "t.%c", quotes[0]);
	for (const char *c = column->name; *c != '\0'; c++)
	{
		if (*c == quotes[1])
			appendStringInfoChar(&out, *c);
		appendStringInfoChar(&out, *c);
	}
	appendStringInfoChar(&out, quotes[1]);
	return out.data;
}
