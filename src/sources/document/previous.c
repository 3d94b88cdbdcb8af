/*
 * previous.c
 *		What the catalog knows of a connection's document before it is read.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "db/sql.h"
#include "json/arguments.h"
#include "sources/document/download.h"

DocumentPrecedent
document_precedent(const Connection *connection)
{
	JsonbValue *option = object_get(&connection->options->root, ASSUME_WHOLE);
	DocumentPrecedent precedent = {.assume_whole =
									   option != NULL && value_as_bool(option, ASSUME_WHOLE)};
	SqlRows rows;

	if (precedent.assume_whole)
		return precedent;

	/* A worker reads its source with no snapshot, so that a slow one does not hold back vacuum. */
	PushActiveSnapshot(GetTransactionSnapshot());
	rows = sql_exec("SELECT body FROM catalog_store.document WHERE connection_id = $1",
					arg_int4(connection->id));
	if (rows.count > 0)
	{
		precedent.stored.data = row_text(sql_row(rows, 0), 0);
		precedent.stored.length = strlen(precedent.stored.data);
	}
	PopActiveSnapshot();
	return precedent;
}
