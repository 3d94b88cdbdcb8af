/*
 * previous.c
 *		Telling a cut file by the version that the catalog holds.
 *
 * The first part of a YAML or SDL file can be a well-formed document, which no
 * reader can fault.  But an author who deletes the end of a file deletes whole
 * lines, whereas a transfer stops at any byte.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "sources/document/download.h"
#include "support/sql.h"

static bool
is_line_break(char c)
{
	return c == '\n' || c == '\r';
}

/* A worker reads its source with no snapshot, so that a slow one does not hold back vacuum. */
static const char *
stored_version_starting_with(const Connection *connection, const char *start)
{
	const char *body;
	SqlRows rows;

	PushActiveSnapshot(GetTransactionSnapshot());
	rows = sql_exec("SELECT body FROM catalog_store.document "
					"WHERE connection_id = $1 AND starts_with(body, $2)",
					arg_int4(connection->id), arg_text(start));
	body = rows.count > 0 ? row_text(sql_row(rows, 0), 0) : NULL;
	PopActiveSnapshot();
	return body;
}

void
document_refuse_if_cut(const Connection *connection, DocumentText text)
{
	const char *stored;
	const char *lost;

	if (is_line_break(text.data[text.length - 1]))
		return;
	stored = stored_version_starting_with(connection, text.data);
	if (stored == NULL)
		return;

	/* It may end with a whole line, or have its last line shortened and no more. */
	lost = stored + text.length;
	if (is_line_break(lost[strspn(lost, " \t")]))
		return;
	lost += strcspn(lost, "\r\n");
	if (lost[strspn(lost, " \t\r\n")] == '\0')
		return;

	ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("the document seems cut short at line %d: it is the stored version up to the "
				   "middle of that line",
				   document_line_at(text.data, text.length)),
			errdetail("If it is whole, end it with a line break."));
}
