/*
 * postgres_source.c
 *		The source kind "postgres": this database, or another one through libpq.
 *
 * One query lists the relations, and another the routines. Neither locks a user's table.
 * Definitions that the server must print are read afterwards (see definitions.h).
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "sources/postgres/conninfo.h"
#include "sources/postgres/definitions.h"
#include "sources/postgres/dependencies.h"
#include "sources/postgres/naming.h"
#include "sources/postgres/queries.h"
#include "sources/postgres/relation.h"
#include "sources/postgres/routines.h"
#include "sources/postgres/rows.h"
#include "sources/postgres/session.h"
#include "text/utf8.h"

typedef struct PgListing
{
	PgScan scan;
	DefinitionQueue relations;
	DefinitionQueue routines;
	bool has_readable;	   /* the role may read some relation that is not excluded */
	int64 unread_routines; /* those that are excluded, or in schemas that the role may not use */
} PgListing;

static PgSession *
open_session(const Connection *connection)
{
	return pg_is_local(connection) ? pg_local_session(connection) : pg_remote_session(connection);
}

/* Report a relation at once, or set it aside if its definition must be read first. */
static void
on_relation(const char *row, void *argument)
{
	PgListing *listing = argument;
	JsonValue *relation = pg_parse_row(row);

	if (pg_relation_report_unreadable(&listing->scan, relation) ||
		sink_excludes(listing->scan.sink, pg_relation_path(relation)))
		return;
	listing->has_readable = true;
	pg_report_plain_keys(listing->scan.sink, pg_relation_path(relation),
						 jsonc_element(relation, RELATION_KEYS));
	if (pg_relation_has_definition(relation))
		pg_definitions_defer(&listing->relations, row);
	else
		pg_relation_declare(&listing->scan, relation, NULL, NULL);
}

/* The same for a routine. */
static void
on_routine(const char *row, void *argument)
{
	PgListing *listing = argument;
	JsonValue *routine = pg_parse_row(row);
	NamePath path = pg_routine_path(routine);

	if (sink_excludes(listing->scan.sink, path))
	{
		/* on_schema counts those of a schema that is excluded as a whole. */
		listing->unread_routines += !sink_excludes(listing->scan.sink, (NamePath){2, path.parts});
		return;
	}
	if (pg_routine_is_atomic(routine))
		pg_definitions_defer(&listing->routines, row);
	else
		pg_routine_declare(&listing->scan, routine, NULL, NULL);
}

static void
on_schema(const char *row, void *argument)
{
	PgListing *listing = argument;
	JsonValue *schema = pg_parse_row(row);
	NamePath path =
		NAME_PATH(pg_required_text(schema, SCHEMA_DATABASE), pg_required_text(schema, SCHEMA_NAME));
	const char *comment = jsonc_text(jsonc_element(schema, SCHEMA_COMMENT));

	if (!jsonc_is_true(jsonc_element(schema, SCHEMA_IS_USABLE)) ||
		sink_excludes(listing->scan.sink, path))
		listing->unread_routines += jsonc_integer(jsonc_element(schema, SCHEMA_ROUTINES), 0);
	else if (comment != NULL)
		sink_space_comment(listing->scan.sink, path, comment);
}

static void
hash_into(const char *text, void *hash)
{
	*(uint32 *) hash = hash_bytes((const unsigned char *) text, (int) strlen(text));
}

/*
 * Return a hash that identifies the scanned cluster, for source_id_of() in relation.c. It is the
 * hash of the system identifier or, if the server denies access to that, of the connection
 * string.
 */
static uint32
identify_cluster(const Connection *connection, PgSession *session)
{
	uint32 hash = 0;

	if (!pg_is_local(connection))
		hash_into(connection_option(connection, "conninfo"), &hash);
	session->run(session, &(PgQuery){pg_cluster_query, NULL, "1s", hash_into, &hash});
	return hash;
}

static void
list(const Connection *connection, Sink *sink)
{
	PgSession *session = open_session(connection);
	const char *lock_timeout = psprintf(INT64_FORMAT, connection_read_timeout(connection));
	PgListing listing = {.scan = {.connection = connection,
								  .sink = sink,
								  .cluster = identify_cluster(connection, session),
								  .is_remote = !pg_is_local(connection),
								  .rules = pg_rules_read(session, lock_timeout),
								  .grant_warning = makeStringInfo()},
						 .relations = {pg_definitions_query, pg_relation_declare, spill_begin()},
						 .routines = {pg_atomic_bodies_query, pg_routine_declare, spill_begin()}};

	pg_run_or_fail(session,
				   &(PgQuery){pg_relations_query, NULL, lock_timeout, on_relation, &listing});
	pg_run_or_fail(session,
				   &(PgQuery){pg_routines_query, NULL, lock_timeout, on_routine, &listing});
	pg_definitions_read(&listing.relations, &listing.scan, session);
	pg_definitions_read(&listing.routines, &listing.scan, session);
	if (!listing.has_readable && listing.scan.grant_warning->len > 0)
		sink_warning(sink, listing.scan.grant_warning->data);

	pg_run_or_fail(session, &(PgQuery){pg_schemas_query, NULL, lock_timeout, on_schema, &listing});
	pg_report_dependencies(session, sink, lock_timeout, listing.unread_routines);
}

static void
on_probe(const char *row, void *answer)
{
	appendStringInfoString(answer, utf8_excerpt(row, strlen(row), 300));
}

static const char *
probe(const Connection *connection)
{
	StringInfo answer = makeStringInfo();

	pg_run_or_fail(open_session(connection),
				   &(PgQuery){pg_probe_query, NULL, "1s", on_probe, answer});
	return answer->data;
}

static void
check(const Connection *connection)
{
	if (pg_is_local(connection))
		return;
	if (connection_option(connection, "role") != NULL)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("give either \"role\" or \"conninfo\""),
			errhint("\"role\" reads this database. For another one, put user= in \"conninfo\"."));
	conninfo_parse(connection);
}

const Source postgres_source = {
	.kind = "postgres",
	.has_one_catalog = true,
	.reports_dependencies = true,
	.reports_identities = true,
	.dialect = &postgres_dialect,
	.namespace_scheme = {"postgres", "postgresql", "5432"},
	.sql_defaults = postgres_sql_defaults,
	.namespaces = postgres_namespaces,
	.options = (const SourceOption[]){{"conninfo", OPTION_ADDRESS}, {"role", OPTION_TEXT}, {0}},
	.secrets = (const char *const[]){"password", NULL},
	.check = check,
	.is_local = pg_is_local,
	.list = list,
	.probe = probe,
	.open_table = pg_open_table,
};
