/*
 * postgres_source.c
 *		The source kind "postgres": this database, or another one through libpq.
 *
 * One query lists everything except definitions, which are the SQL of views and the expressions
 * in partition keys. Printing a definition locks the relations that it uses, so definitions are
 * read afterwards, in small batches with a short lock timeout. A table that a migration has
 * locked then affects only the views that use it.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "base/scratch.h"
#include "db/spill_file.h"
#include "sources/postgres/conninfo.h"
#include "sources/postgres/dependencies.h"
#include "sources/postgres/naming.h"
#include "sources/postgres/queries.h"
#include "sources/postgres/relation.h"
#include "sources/postgres/rows.h"
#include "sources/postgres/session.h"
#include "text/utf8.h"

#define BATCH_SIZE 64

typedef struct PgListing
{
	PgScan scan;
	PgSession *session;
	SpillFile *awaiting_definition; /* rows of pg_relations_query */
	bool has_readable;				/* the role may read some relation that is not excluded */
	int64 unread_routines; /* those in schemas that are excluded, or that the role may not use */
} PgListing;

typedef struct DefinitionBatch
{
	MemoryContext context; /* lasts as long as the batch */
	int count;
	JsonValue *relations[BATCH_SIZE];
	const char *definitions[BATCH_SIZE]; /* parallel to relations; NULL until read */
} DefinitionBatch;

static PgSession *
open_session(const Connection *connection)
{
	return pg_is_local(connection) ? pg_local_session(connection) : pg_remote_session(connection);
}

static void
run_or_fail(PgSession *session, const PgQuery *query)
{
	const char *problem = session->run(session, query);

	if (problem != NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("PostgreSQL reported an error: %s", problem));
}

/* Report a relation at once, or set it aside if its definition must be read first. */
static void
on_relation(const char *row, void *argument)
{
	PgListing *listing = argument;
	JsonValue *relation = pg_parse_row(row);
	StringInfoData record;

	if (pg_relation_report_unreadable(&listing->scan, relation) ||
		sink_excludes(listing->scan.sink, pg_relation_path(relation)))
		return;
	listing->has_readable = true;
	if (!pg_relation_has_definition(relation))
	{
		pg_relation_declare(&listing->scan, relation, NULL, NULL);
		return;
	}

	initStringInfo(&record);
	record_begin(&record);
	record_put_string(&record, row);
	spill_put(listing->awaiting_definition, record_datum(&record));
}

static int64
oid_of(JsonValue *row)
{
	return jsonc_integer(jsonc_element(row, RELATION_OID), 0);
}

static void
on_definition(const char *row, void *argument)
{
	DefinitionBatch *batch = argument;
	JsonValue *parsed = pg_parse_row(row);
	const char *definition = jsonc_text(jsonc_element(parsed, 1));

	for (int i = 0; i < batch->count && definition != NULL; i++)
	{
		if (oid_of(batch->relations[i]) == oid_of(parsed))
			batch->definitions[i] = MemoryContextStrdup(batch->context, definition);
	}
}

/* Read the definitions of "count" relations of a batch. Returns NULL, or why the query failed. */
static const char *
read_definitions(const PgListing *listing, DefinitionBatch *batch, int first, int count,
				 const char *lock_timeout)
{
	StringInfoData oids;

	initStringInfo(&oids);
	for (int i = first; i < first + count; i++)
		appendStringInfo(&oids, "%c" INT64_FORMAT, i == first ? '{' : ',',
						 oid_of(batch->relations[i]));
	appendStringInfoChar(&oids, '}');
	return listing->session->run(listing->session, &(PgQuery){pg_definitions_query, oids.data,
															  lock_timeout, on_definition, batch});
}

/* Read a batch's definitions and report its relations. If the batch fails, retry each alone. */
static void
declare_batch(const PgListing *listing, DefinitionBatch *batch)
{
	bool batch_failed = read_definitions(listing, batch, 0, batch->count, "500ms") != NULL;

	for (int i = 0; i < batch->count; i++)
	{
		const char *problem = NULL;

		if (batch_failed && batch->definitions[i] == NULL)
			problem = read_definitions(listing, batch, i, 1, "10ms");
		if (problem == NULL && batch->definitions[i] == NULL)
			problem = "it was dropped during the scan";
		pg_relation_declare(&listing->scan, batch->relations[i], batch->definitions[i], problem);
	}
}

static void
declare_with_definitions(const PgListing *listing)
{
	MemoryContext scratch = scratch_begin();

	for (;; scratch_reset(scratch))
	{
		DefinitionBatch batch = {.context = scratch};
		Datum bytes;

		while (batch.count < BATCH_SIZE && spill_next(listing->awaiting_definition, &bytes))
		{
			RecordReader record = record_open(bytes);

			batch.relations[batch.count++] = pg_parse_row(record_string(&record));
		}
		if (batch.count == 0)
			break;
		declare_batch(listing, &batch);
	}
	scratch_end(scratch);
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
	PgListing listing = {
		{connection, sink, identify_cluster(connection, session), makeStringInfo()},
		session,
		spill_begin(),
		false,
		0};
	const char *lock_timeout = psprintf(INT64_FORMAT, connection_read_timeout(connection));

	run_or_fail(listing.session,
				&(PgQuery){pg_relations_query, NULL, lock_timeout, on_relation, &listing});
	declare_with_definitions(&listing);
	spill_end(listing.awaiting_definition);
	if (!listing.has_readable && listing.scan.grant_warning->len > 0)
		sink_warning(sink, listing.scan.grant_warning->data);

	run_or_fail(session, &(PgQuery){pg_schemas_query, NULL, lock_timeout, on_schema, &listing});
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

	run_or_fail(open_session(connection), &(PgQuery){pg_probe_query, NULL, "1s", on_probe, answer});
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
