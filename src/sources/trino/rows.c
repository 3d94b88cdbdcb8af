/*
 * rows.c
 *		Querying the rows of a Trino table.
 */
#include "postgres.h"

#include "net/waiting.h"
#include "sources/trino/client.h"
#include "sources/trino/rows.h"
#include "text/utf8.h"

typedef struct TrinoReader
{
	TableReader reader;
	TrinoClient *client;
} TrinoReader;

static void
on_row(JsonValue *row, void *argument)
{
	const TableQuery *query = argument;

	query->on_row(trino_text(row, 0), query->argument);
}

/* An aggregate gives no row before its end, so a page must count as a sign of life. */
static bool
go_on(JsonValue *page, void *argument)
{
	return true;
}

/* A problem begins with the error's name.  One that is found before any row is read has a line. */
static const char *
without_values(const char *problem)
{
	int name = (int) strcspn(problem, ":");

	if (starts_with(problem + name, ": line ") ||
		strncmp(problem, "PERMISSION_DENIED:", name + 1) == 0 ||
		strncmp(problem, "QUERY_REJECTED:", name + 1) == 0)
		return problem;
	return psprintf("%.*s (Trino's message is left out: it may quote a value)", name, problem);
}

static const char *
run(TableReader *reader, const TableQuery *query)
{
	TimestampTz deadline = deadline_after(query->timeout_ms);
	TrinoResult result = trino_run(
		((TrinoReader *) reader)->client,
		&(TrinoQuery){query->sql, 1, deadline, on_row, unconstify(TableQuery *, query), false});

	if (result.outcome == TRINO_UNANSWERED && !deadline_passed(deadline))
		trino_raise_unless_finished(result);
	return result.outcome == TRINO_FAILED ? without_values(result.problem) : result.problem;
}

TableReader *
trino_open_table(const Connection *connection, NamePath path)
{
	TrinoReader *trino = palloc(sizeof(TrinoReader));
	List *version;

	*trino = (TrinoReader){{trino_table_name(path), run}, trino_open(connection)};

	/* So that a hung server is unreachable, rather than slow at the first aggregate. */
	trino_raise_unless_finished(trino_run_texts(trino->client, "SELECT version()", 0, &version));
	trino_watch(trino->client, go_on);
	return &trino->reader;
}
