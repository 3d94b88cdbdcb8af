/*
 * executed.c
 *		Recording a statement that catalog_execute() has run.
 */
#include "postgres.h"

#include "calls/executed.h"
#include "connections/store.h"
#include "db/subtransaction.h"
#include "lineage/live_table.h"
#include "scan/reconcile.h"

static bool
creates_dataset(const ConnectionStatement *statement)
{
	StatementKind kind = statement->analysis.kind;

	return statement->writes != NULL &&
		   (kind == STATEMENT_CREATE_TABLE || kind == STATEMENT_CREATE_VIEW ||
			kind == STATEMENT_CREATE_MATERIALIZED_VIEW);
}

/*
 * Add the table or view that the statement created to the catalog. Its columns are read from
 * the source as in a scan, so the connection's exclusions apply, and a later scan can remove
 * it. The argument is the ConnectionStatement.
 */
static void
catalog_created_dataset(void *argument)
{
	const ConnectionStatement *statement = argument;
	const Connection *connection = statement->connection;
	Spool *listing = spool_begin(scan_report_begin(connection));
	RecordSorter *declarations = sorter_begin();
	Datum record;

	Assert(connection->source->list_one != NULL);
	if (!sink_excludes(&listing->sink, statement->analysis.writes))
		connection->source->list_one(connection, statement->analysis.writes, &listing->sink);
	while (spill_next(listing->declarations, &record))
		sorter_put(declarations, record);
	reconcile_registration(listing->report, declarations,
						   list_make1(unconstify(char *, statement->writes)), NULL);
	sorter_end(declarations);
	spool_end(listing);
}

/*
 * Catalog the table or view that the statement created. The statement has already run, so a
 * failure here is only a warning: an error would lose the record of the call. If the source
 * cannot list a single dataset, the next scan finds it.
 */
static void
try_to_catalog_created_dataset(const ConnectionStatement *statement)
{
	ErrorData *error;

	if (statement->connection->source->list_one == NULL)
		return;
	error =
		run_in_subtransaction(catalog_created_dataset, unconstify(ConnectionStatement *, statement),
							  SUBTRANSACTION_COMMIT);
	if (error != NULL)
		ereport(
			WARNING, errmsg("\"%s\" is not cataloged until the next scan", statement->writes),
			errdetail("%s", connection_mask_secrets(statement->connection, error_as_line(error))));
}

/* CREATE ... IF NOT EXISTS of an existing table adds no edges. */
void
executed_record(CallRecord *call)
{
	const ConnectionStatement *statement = call->statement;
	bool did_nothing = creates_dataset(statement) && statement->analysis.if_not_exists &&
					   table_is_live(statement->writes) &&
					   !graph_table_was_dropped(statement->writes);
	EdgeWriter *writer;

	if (call->status == CALL_SUCCEEDED && creates_dataset(statement))
		try_to_catalog_created_dataset(statement);
	writer = call_write(call);
	if (writer == NULL)
		return;
	if (!did_nothing)
		statement_add_written_edges(statement, writer);
	call_end_edges(writer);
}
