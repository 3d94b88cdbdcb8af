/*
 * failure.c
 *		Turning a PostgreSQL error into what an HTTP or MCP client is told.
 */
#include "postgres.h"

#include "db/subtransaction.h"
#include "server/failure.h"
#include "server/problem.h"

RequestFailure
failure_of(const ErrorData *error)
{
	RequestFailure failure = {problem_status(error->sqlerrcode), error_as_line(error), NULL,
							  error->hint};

	if (problem_has_sqlstate(error->sqlerrcode))
		failure.sqlstate = pstrdup(unpack_sql_state(error->sqlerrcode));
	if (failure.status != 500)
		return failure;

	/* The text of an unexpected error may name things that are hidden from the caller. */
	ereport(LOG, errmsg("a catalog HTTP request failed with SQLSTATE %s: %s", failure.sqlstate,
						failure.text));
	failure.text = "the request failed; the server's log has the reason";
	failure.hint = NULL;
	return failure;
}

ServerResponse
failure_response(const ErrorData *error)
{
	RequestFailure failure = failure_of(error);

	return problem_in_full(failure.status, failure.text, failure.sqlstate, failure.hint);
}
