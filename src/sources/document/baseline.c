/*
 * baseline.c
 *		Loads the stored version of a connection's document, for the truncation checks.
 *
 * The OpenAPI and GraphQL readers compare a downloaded document with this "baseline", to notice a
 * file that was cut short. The function has a file of its own because it reads a table, and the
 * readers must link without a server.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "db/sql.h"
#include "json/arguments.h"
#include "sources/document/download.h"

DocumentBaseline
document_baseline(const Connection *connection)
{
	JsonbValue *option = object_get(&connection->options->root, ASSUME_WHOLE);
	DocumentBaseline baseline = {.assume_whole =
									 option != NULL && value_as_bool(option, ASSUME_WHOLE)};
	SqlRows rows;

	if (baseline.assume_whole)
		return baseline;

	/*
	 * A scan worker has no snapshot while it reads a source, so as not to hold back VACUUM.
	 * Take one for this query only.
	 */
	PushActiveSnapshot(GetTransactionSnapshot());
	rows = sql_exec("SELECT body FROM catalog_store.document WHERE connection_id = $1",
					arg_int4(connection->id));
	if (rows.count > 0)
	{
		baseline.stored.data = row_text(sql_row(rows, 0), 0);
		baseline.stored.length = strlen(baseline.stored.data);
	}
	PopActiveSnapshot();
	return baseline;
}
