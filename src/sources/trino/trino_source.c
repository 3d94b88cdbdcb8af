/*
 * trino_source.c
 *		The source kind "trino": which parts of Trino to read, and what to do when one fails.
 *
 * One bad table can fail a query on its whole catalog. So a catalog that fails is read schema by
 * schema, and a schema that fails is read table by table, which leaves only the bad part unread.
 * Trino can also return no rows and no error for a part that it cannot read, so an empty catalog
 * is treated as unread too. A scan keeps the stored datasets of an unread part, instead of
 * removing them.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "net/url.h"
#include "net/waiting.h"
#include "sources/trino/describe.h"
#include "sources/trino/execute.h"
#include "sources/trino/rows.h"
#include "sources/trino/scope.h"
#include "text/utf8.h"

typedef struct TrinoListing
{
	const Connection *connection;
	TrinoClient *client;
	Sink *sink;
	MemoryContext context; /* outlives the pages of a query */
	List *catalogs;		   /* of TrinoCatalog */

	/*
	 * When the time for reading tables one by one runs out. All schemas share it. It is 0 until
	 * the first schema needs it.
	 */
	TimestampTz table_deadline;
} TrinoListing;

typedef struct TrinoCatalog
{
	const char *name;
	bool has_files; /* see TrinoScope */
} TrinoCatalog;

/*
 * Report a part as unread. If the server has stopped answering, fail the scan instead, since
 * every other part would wait for its own timeout.
 */
static void
report_unread(const TrinoListing *listing, NamePath path, TrinoResult result)
{
	if (result.outcome == TRINO_UNANSWERED && !trino_still_answers(listing->client))
		trino_raise_unless_finished(result);
	sink_unread(listing->sink, path, result.problem);
}

static TrinoResult
read_scope(const TrinoListing *listing, const TrinoCatalog *catalog, NamePath path, int64 *tables)
{
	TimestampTz deadline = path.length == 3 ? listing->table_deadline : 0;

	return trino_read_scope(
		&(TrinoScope){listing->client, listing->sink, path, catalog->has_files, deadline}, tables);
}

/* Read one table. If that fails or the time is up, report it with all its parts unknown. */
static void
read_table(const TrinoListing *listing, const TrinoCatalog *catalog, NamePath path,
		   const char *schema_problem)
{
	const char *problem = NULL;
	int64 tables = 0;

	if (!deadline_passed(listing->table_deadline))
		problem = read_scope(listing, catalog, path, &tables).problem;
	if (tables == 0)
		sink_dataset(listing->sink, &(SourceDataset){.path = path,
													 .type = "table",
													 .unknown = UNKNOWN_ALL,
													 .error = problem ? problem : schema_problem});
}

/* Read a schema whose bulk queries failed, one table at a time. */
static void
read_by_table(TrinoListing *listing, const TrinoCatalog *catalog, NamePath schema,
			  TrinoResult failure)
{
	MemoryContext scratch;
	List *names;

	/* Trino opens no table for this query, because it does not ask for table_type. */
	trino_run_texts(listing->client,
					psprintf("SELECT DISTINCT table_name FROM %s.information_schema.tables "
							 "WHERE table_schema = %s",
							 trino_identifier(catalog->name), trino_literal(schema.parts[1])),
					0, &names);
	if (names == NIL)
	{
		report_unread(listing, schema, failure);
		return;
	}

	if (listing->table_deadline == 0)
		listing->table_deadline = deadline_after(connection_detail_budget(listing->connection));
	scratch = scratch_begin();
	for (int i = 0; i < list_length(names); i++, scratch_reset(scratch))
	{
		NamePath path = NAME_PATH(catalog->name, schema.parts[1], list_nth(names, i));

		if (!sink_excludes(listing->sink, path))
			read_table(listing, catalog, path, failure.problem);
	}
	scratch_end(scratch);
}

/* Read one schema of a catalog whose bulk queries failed. */
static void
read_schema(TrinoListing *listing, const TrinoCatalog *catalog, NamePath schema,
			const char *catalog_problem)
{
	int64 tables;
	TrinoResult result = read_scope(listing, catalog, schema, &tables);

	if (result.outcome == TRINO_FAILED)
		read_by_table(listing, catalog, schema, result);
	else if (result.problem != NULL)
		report_unread(listing, schema, result);
	else if (tables == 0)
	{
		/*
		 * The schema may not be empty. If its name in the underlying database has capital
		 * letters, a query that filters on that schema finds no tables.
		 */
		sink_unread_if_known(
			listing->sink, schema,
			psprintf("it lists no table when asked for alone, and its catalog failed: %s",
					 catalog_problem));
	}
}

static void
read_catalog(TrinoListing *listing, const TrinoCatalog *catalog)
{
	NamePath path = NAME_PATH(catalog->name);
	int64 tables;
	List *schemas;
	TrinoResult result =
		trino_run_texts(listing->client,
						psprintf("SELECT schema_name FROM %s.information_schema.schemata "
								 "WHERE schema_name <> 'information_schema'",
								 trino_identifier(catalog->name)),
						0, &schemas);

	if (result.problem == NULL && schemas == NIL)
	{
		sink_unread_if_known(
			listing->sink, path,
			"the catalog lists no schema, as it does when its metastore is missing or "
			"access is denied; exclude it to retire its datasets");
		return;
	}
	if (result.problem == NULL)
		result = read_scope(listing, catalog, path, &tables);

	if (result.outcome == TRINO_FAILED && schemas != NIL)
	{
		MemoryContext scratch = scratch_begin();

		for (int i = 0; i < list_length(schemas); i++, scratch_reset(scratch))
		{
			NamePath schema = NAME_PATH(catalog->name, list_nth(schemas, i));

			if (!sink_excludes(listing->sink, schema))
				read_schema(listing, catalog, schema, result.problem);
		}
		scratch_end(scratch);
	}
	else if (result.problem != NULL)
		report_unread(listing, path, result);
}

static void
on_catalog(const TrinoRow *row, void *argument)
{
	TrinoListing *listing = argument;
	MemoryContext page = MemoryContextSwitchTo(listing->context);
	const char *connector = trino_text(row, 1);
	TrinoCatalog *catalog = palloc(sizeof(TrinoCatalog));

	catalog->name = pstrdup(trino_text(row, 0));
	catalog->has_files =
		connector != NULL && (starts_with(connector, "hive") || strcmp(connector, "iceberg") == 0);
	listing->catalogs = lappend(listing->catalogs, catalog);
	MemoryContextSwitchTo(page);
}

static void
list(const Connection *connection, Sink *sink)
{
	TrinoListing listing = {connection, trino_open(connection), sink, CurrentMemoryContext, NIL, 0};
	MemoryContext scratch;

	trino_raise_unless_finished(
		trino_run(listing.client, &(TrinoQuery){"SELECT catalog_name, connector_name "
												"FROM system.metadata.catalogs "
												"WHERE catalog_name <> 'system'",
												1, 0, on_catalog, &listing, false, false}));
	if (listing.catalogs == NIL)
		sink_unread_if_known(
			sink, EMPTY_PATH,
			"Trino lists no catalog, as it does when access is denied; exclude catalogs to "
			"retire their datasets");

	scratch = scratch_begin();
	for (int i = 0; i < list_length(listing.catalogs); i++, scratch_reset(scratch))
	{
		const TrinoCatalog *catalog = list_nth(listing.catalogs, i);

		if (!sink_excludes(sink, NAME_PATH(catalog->name)))
			read_catalog(&listing, catalog);
	}
	scratch_end(scratch);
}

static void
list_one(const Connection *connection, NamePath path, Sink *sink)
{
	TrinoScope scope = {.client = trino_open(connection), .sink = sink, .path = path};
	int64 tables;

	trino_raise_unless_finished(trino_read_scope(&scope, &tables));
}

static SqlDefaults
sql_defaults(const Connection *connection)
{
	return (SqlDefaults){connection_option(connection, "catalog"),
						 connection_option(connection, "schema")};
}

/*
 * Return the namespaces, such as trino://host:8080, by which OpenLineage events name this server.
 * Producers omit the port if their URL does, so for port 80 or 443 the form without a port is
 * listed too.
 */
static List *
namespaces_of(const Connection *connection)
{
	const char *host_and_port;
	const char *port;
	List *namespaces;
	Url url;

	if (!url_parse(connection_option(connection, "url"), &url))
		return NIL;
	host_and_port = strstr(url.origin, "://") + strlen("://");
	port = strrchr(host_and_port, ':');
	namespaces = list_make1(psprintf("trino://%s", host_and_port));
	if (strcmp(port, ":80") == 0 || strcmp(port, ":443") == 0)
		namespaces = lappend(namespaces,
							 psprintf("trino://%.*s", (int) (port - host_and_port), host_and_port));
	return namespaces;
}

static const char *
probe(const Connection *connection)
{
	const char *version;
	List *rows;

	trino_raise_unless_finished(
		trino_run_texts(trino_open(connection), "SELECT version()", 0, &rows));
	version = rows != NIL ? linitial(rows) : "";
	return psprintf("Trino %s", utf8_excerpt(version, strlen(version), 100));
}

static void
refuse_if(bool condition, const char *message)
{
	if (condition)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("%s", message));
}

static void
check(const Connection *connection)
{
	const char *address = connection_option(connection, "url");
	Url url;

	refuse_if(address == NULL, "a trino connection needs the option \"url\"");
	refuse_if(url_parse(address, &url) && (url.has_query || url.has_fragment),
			  "a Trino \"url\" cannot have a query string or a fragment");
	refuse_if(connection_option(connection, "schema") != NULL &&
				  connection_option(connection, "catalog") == NULL,
			  "the option \"schema\" needs the option \"catalog\"");
	refuse_if(connection_secret(connection, "password") != NULL &&
				  connection_secret(connection, "token") != NULL,
			  "give either the secret \"password\" or the secret \"token\"");
}

const Source trino_source = {
	.kind = "trino",
	.options = (const SourceOption[]){{"url", OPTION_URL},
									  {"user", OPTION_TEXT},
									  {"catalog", OPTION_TEXT},
									  {"schema", OPTION_TEXT},
									  {"detail_budget", OPTION_DURATION_OR_ZERO},
									  {0}},
	.secrets = (const char *const[]){"password", "token", NULL},
	.folds_case = true,
	.dialect = &trino_dialect,
	.check = check,
	.list = list,
	.probe = probe,
	.describe = trino_describe,
	.sql_defaults = sql_defaults,
	.namespaces = namespaces_of,
	.execute = trino_execute,
	.list_one = list_one,
	.open_table = trino_open_table,
};
