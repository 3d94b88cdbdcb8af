/*
 * store.c
 *		Loading connections from their tables, and storing and masking their secrets.
 */
#include "postgres.h"

#include "connections/store.h"
#include "db/sql.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "text/utf8.h"

/*
 * Secrets are stored in pieces this short so that they never reach a TOAST table, which row
 * security does not protect.
 */
#define SECRET_PIECE_BYTES 1000

/*
 * Shorter secrets are not masked. One could be part of an ordinary word, and a reader who saw
 * "conn***" in a message could work it out.
 */
#define SHORTEST_MASKED_SECRET 8

#define CONNECTION_COLUMNS                                                                         \
	"id, revision, name, kind, options, exclusions, trusted, dropped_at IS NOT NULL, "             \
	"(SELECT role_oid FROM catalog_store.live_principal p WHERE p.id = c.principal_id), governed"

static Connection *
connection_of(SqlRow row)
{
	Connection *connection = palloc(sizeof(Connection));

	*connection = (Connection){.id = row_int4(row, 0),
							   .revision = row_int4(row, 1),
							   .name = row_text(row, 2),
							   .source = source_of_kind(row_text(row, 3)),
							   .options = row_jsonb(row, 4),
							   .exclusions = row_text(row, 5),
							   .trusted = row_bool(row, 6),
							   .dropped = row_bool(row, 7),
							   .role = DatumGetObjectId(row_datum(row, 8)),
							   .governed = row_bool(row, 9)};
	return connection;
}

Connection *
connection_find(const char *name)
{
	SqlRows rows =
		sql_exec("SELECT " CONNECTION_COLUMNS " FROM catalog_store.connection c WHERE name = $1",
				 arg_text(name));

	return rows.count == 0 ? NULL : connection_of(sql_row(rows, 0));
}

List *
connections_list(void)
{
	SqlRows rows = sql_read("SELECT id, name, kind, options FROM catalog_store.connection "
							"WHERE dropped_at IS NULL ORDER BY id");
	List *connections = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Connection *connection = palloc(sizeof(Connection));

		*connection = (Connection){.id = row_int4(row, 0),
								   .name = row_text(row, 1),
								   .source = source_of_kind(row_text(row, 2)),
								   .options = row_jsonb(row, 3)};
		connections = lappend(connections, connection);
	}
	return connections;
}

void
connection_lock(const char *name)
{
	sql_exec("SELECT FROM catalog_store.connection WHERE name = $1 FOR UPDATE", arg_text(name));
}

void
connection_raise_missing(const char *name)
{
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("connection \"%s\" does not exist", name));
}

Connection *
connection_require(const char *name)
{
	Connection *connection = connection_find(name);

	if (connection == NULL || connection->dropped)
		connection_raise_missing(name);
	return connection;
}

/*
 * The options and the secrets are read in one statement. With two, a concurrent change could pair
 * the old address with the secrets that are meant for the new one.
 */
Connection *
connection_load(int32 id)
{
	SqlRows rows = sql_exec("SELECT " CONNECTION_COLUMNS ", document, "
							"  (SELECT coalesce(string_agg(piece, '' ORDER BY position), '{}') "
							"   FROM catalog_store.secret WHERE connection_id = c.id) "
							"FROM catalog_store.connection c WHERE id = $1",
							arg_int4(id));
	Connection *connection;

	if (rows.count == 0)
		return NULL;
	connection = connection_of(sql_row(rows, 0));
	connection->document = row_text(sql_row(rows, 0), 10);
	connection->secrets = jsonb_of_text(row_text(sql_row(rows, 0), 11));
	return connection;
}

void
secrets_store(int32 owner, Jsonb *secrets)
{
	const char *rest = JB_ROOT_COUNT(secrets) == 0 ? "" : JsonbToCString(NULL, &secrets->root, 0);

	sql_exec("DELETE FROM catalog_store.secret WHERE connection_id = $1", arg_int4(owner));
	for (int position = 1; *rest != '\0'; position++)
	{
		size_t length = utf8_clip(rest, strlen(rest), SECRET_PIECE_BYTES);

		sql_exec("INSERT INTO catalog_store.secret VALUES ($1, $2, $3)", arg_int4(owner),
				 arg_int4(position), arg_text(pnstrdup(rest, length)));
		rest += length;
	}
}

void
connection_store_secrets(int32 id, Jsonb *secrets)
{
	secrets_store(id, secrets);
	sql_exec("UPDATE catalog_store.connection "
			 "SET secret_names = ARRAY(SELECT jsonb_object_keys($2) ORDER BY 1) WHERE id = $1",
			 arg_int4(id), arg_jsonb(secrets));
}

Jsonb *
connection_summary(int32 id)
{
	SqlRows rows = sql_exec(
		"SELECT jsonb_strip_nulls(jsonb_build_object("
		"  'name', name, 'kind', kind, 'options', options, 'secret_names', secret_names, "
		"  'role', (SELECT name FROM catalog_store.principal p WHERE p.id = c.principal_id), "
		"  'document_bytes', octet_length(document))) "
		"FROM catalog_store.connection c WHERE id = $1",
		arg_int4(id));

	return row_jsonb(sql_row(rows, 0), 0);
}

/* Replace each occurrence of a secret in a message with asterisks. */
static const char *
mask(const char *message, const char *secret)
{
	/* Search for the first 16 bytes, since a message may quote only the start of a long secret. */
	const char *start = pnstrdup(secret, 16);
	StringInfoData masked;

	if (strlen(secret) < SHORTEST_MASKED_SECRET || strstr(message, start) == NULL)
		return message;

	initStringInfo(&masked);
	for (const char *at; (at = strstr(message, start)) != NULL; message = at)
	{
		appendStringInfo(&masked, "%.*s***", (int) (at - message), message);
		for (const char *c = secret; *c != '\0' && *c == *at; c++)
			at++;

		/* Hide the rest of the word too: it may be another secret with the same start. */
		at += strcspn(at, " \"");
	}
	appendStringInfoString(&masked, message);
	return masked.data;
}

const char *
connection_mask_secrets(const Connection *connection, const char *message)
{
	JsonbIterator *secrets;
	JsonbIteratorToken token;
	JsonbValue value;

	if (connection->secrets == NULL)
		return message;
	secrets = JsonbIteratorInit(&connection->secrets->root);
	while ((token = JsonbIteratorNext(&secrets, &value, false)) != WJB_DONE)
	{
		if (token == WJB_VALUE && value.type == jbvString)
			message = mask(message, value_as_string(&value, "secret"));
	}
	return message;
}
