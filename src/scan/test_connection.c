/*
 * test_connection.c
 *		catalog_test_connection(): contacting a source without storing anything.
 */
#include "postgres.h"

#include "authz/caller.h"
#include "base/scratch.h"
#include "connections/store.h"
#include "db/subtransaction.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "scan/spool.h"

typedef struct ConnectionTest
{
	ScanReport *report;
	const char *answer; /* a phrase that says what answered */
} ConnectionTest;

/*
 * Contact the source with its probe function. If it has none, list all its datasets instead, and
 * throw the listing away.
 */
static void
contact_source(void *argument)
{
	ConnectionTest *test = argument;
	const Connection *connection = test->report->connection;
	const Source *source = connection->source;

	if (source->probe != NULL)
		test->answer = source->probe(connection);
	else if (source->list == NULL)
		test->answer = "this kind is never scanned, so there is nothing to reach";
	else
	{
		Spool *spool = spool_begin(test->report);

		source->list(connection, &spool->sink);
		test->answer = psprintf("a document with " INT64_FORMAT " datasets", spool->dataset_count);
		spool_end(spool);
	}
}

PG_FUNCTION_INFO_V1(catalog_test_connection);
Datum
catalog_test_connection(PG_FUNCTION_ARGS)
{
	const char *name = required_text_argument(fcinfo, 0, "name");
	MemoryContext caller = CurrentMemoryContext;
	const Connection *connection;
	MemoryContext scratch;
	ErrorData *error;
	ConnectionTest test = {0};
	JsonbBuilder out;

	caller_require_admin("test a connection");
	connection = connection_load(connection_require(name)->id);
	if (connection == NULL)
		connection_raise_missing(name);
	test.report = scan_report_begin(connection);

	/* Deleting this context closes whatever the source opened. */
	scratch = scratch_begin();
	error = run_in_subtransaction(contact_source, &test, SUBTRANSACTION_ROLL_BACK);
	MemoryContextSwitchTo(caller);

	out = build_document();
	build_string(&out, "connection", name);
	build_bool(&out, "ok", error == NULL);
	if (error == NULL)
		build_string(&out, "detail", scan_report_line(test.report, test.answer));
	else
	{
		build_string(&out, "error", scan_report_line(test.report, error_as_line(error)));
		build_string(&out, "sqlstate", pstrdup(unpack_sql_state(error->sqlerrcode)));
	}
	MemoryContextDelete(scratch);
	PG_RETURN_JSONB_P(build_finish(&out));
}
