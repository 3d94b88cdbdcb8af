/*
 * describe.c
 *		Reading the location, format and partitioning of a Hive or Iceberg table.
 *
 * Trino shows these only in the WITH clause of SHOW CREATE TABLE. A managed Hive table's
 * location is missing even there, so we derive it from the path of one of its files.
 */
#include "postgres.h"

#include "json/jsonb_build.h"
#include "net/waiting.h"
#include "sources/trino/client.h"
#include "sources/trino/describe.h"
#include "text/utf8.h"

/* Read a quoted string or name at *at, and move past it. */
static char *
read_quoted(const char **at)
{
	char quote = *(*at)++;
	StringInfoData text;

	initStringInfo(&text);
	for (; **at != '\0'; (*at)++)
	{
		if (**at == quote && *++(*at) != quote)
			break;
		appendStringInfoChar(&text, **at);
	}
	return text.data;
}

/* The next occurrence of a token that is outside all quotes, or NULL. */
static const char *
find_unquoted(const char *at, const char *token)
{
	while (*at != '\0' && !starts_with(at, token))
	{
		if (*at == '\'' || *at == '"')
			pfree(read_quoted(&at));
		else
			at++;
	}
	return *at == '\0' ? NULL : at;
}

/* Return the string literals in a WITH property's value. Trino prints one property on each line. */
static List *
property(const char *statement, const char *name)
{
	const char *at = find_unquoted(statement, "\nWITH (");
	List *strings = NIL;

	if (at != NULL)
		at = find_unquoted(at, psprintf(" %s = ", name));
	while (at != NULL && *at != '\0' && *at != '\n')
	{
		if (*at == '\'')
			strings = lappend(strings, read_quoted(&at));
		else
			at++;
	}
	return strings;
}

static const char *
first_or_null(const List *strings)
{
	return strings == NIL ? NULL : linitial(strings);
}

/* The column in an Iceberg partition field such as id, day(ts) or bucket("a b", 4). */
static const char *
partition_column(const char *field)
{
	const char *open = find_unquoted(field, "(");
	const char *at = open != NULL ? open + 1 : field;

	return *at == '"' ? read_quoted(&at) : pnstrdup(at, strcspn(at, ",)"));
}

static void
build_partitioning(JsonbBuilder *out, const List *fields)
{
	build_object(out, "partitioning");
	build_array(out, "columns");
	for (int i = 0; i < list_length(fields); i++)
		build_string(out, NULL, partition_column(list_nth(fields, i)));
	build_end(out);
	build_string_list(out, "transforms", fields);
	build_end(out);
}

/* A transactional Hive table keeps its files one level deeper, in folders with these prefixes. */
static bool
is_transaction_folder(const char *name)
{
	return starts_with(name, "delta_") || starts_with(name, "base_");
}

/*
 * Derive a table's folder from the path of a data file, by removing the file name and one
 * folder for each partition key. Modifies "file". Returns NULL if the path has another shape.
 */
static const char *
table_folder(char *file, int partition_keys, bool is_transactional)
{
	char *slash = strrchr(file, '/');

	if (slash == NULL)
		return NULL;
	*slash = '\0';
	slash = strrchr(file, '/');
	if (is_transactional && slash != NULL && is_transaction_folder(slash + 1))
		*slash = '\0';

	for (; partition_keys > 0; partition_keys--)
	{
		/*
		 * A partition's folder is named key=value. Any other name means that the partition has a
		 * custom location, which says nothing about the table's.
		 */
		slash = strrchr(file, '/');
		if (slash == NULL || strchr(slash, '=') == NULL)
			return NULL;
		*slash = '\0';
	}
	return file;
}

/*
 * Return the result of SHOW CREATE TABLE. Raises ERRCODE_CONNECTION_FAILURE if the server no
 * longer answers, and another error if only this table fails.
 */
static const char *
create_statement(TrinoClient *client, const char *table, TimestampTz deadline)
{
	List *rows;
	TrinoResult result =
		trino_run_texts(client, psprintf("SHOW CREATE TABLE %s", table), deadline, &rows);
	bool is_gone = result.outcome == TRINO_UNANSWERED && !deadline_passed(deadline) &&
				   !trino_still_answers(client);

	if (rows == NIL)
		ereport(ERROR,
				errcode(is_gone ? ERRCODE_CONNECTION_FAILURE : ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("%s",
					   result.problem != NULL ? result.problem : "SHOW CREATE TABLE gave no row"));
	return linitial(rows);
}

DatasetDetails
trino_describe(const Connection *connection, NamePath path, TimestampTz deadline)
{
	TrinoClient *client = trino_open(connection);
	const char *table = trino_table_name(path);
	JsonbBuilder out = build_document();
	const char *statement = create_statement(client, table, deadline);
	const char *location;
	List *rows;

	location = first_or_null(
		list_concat(property(statement, "location"), property(statement, "external_location")));
	if (location == NULL)
	{
		trino_run_texts(client, psprintf("SELECT \"$path\" FROM %s LIMIT 1", table), deadline,
						&rows);
		if (rows != NIL)
			location =
				table_folder(linitial(rows), list_length(property(statement, "partitioned_by")),
							 find_unquoted(statement, " transactional = true") != NULL);
	}

	build_string(&out, "location", location);
	build_string(&out, "format", first_or_null(property(statement, "format")));
	if (property(statement, "partitioning") != NIL)
		build_partitioning(&out, property(statement, "partitioning"));
	return (DatasetDetails){build_finish(&out), location == NULL};
}
