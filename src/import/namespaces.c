/*
 * namespaces.c
 *		Finds the connections and datasets that OpenLineage's names refer to.
 *
 * OpenLineage identifies a dataset by a namespace, which is usually a server's address, and a
 * dotted name.  A connection matches its own address, and each entry of its option
 * "namespaces", such as "trino://lb:8080, hive://metastore:9083=hive".  The text after "=" is
 * put before the dotted name, to supply parts that the sender of the event leaves out: here,
 * sales.orders in the second namespace means hive.sales.orders.
 */
#include "postgres.h"

#include "base/limits.h"
#include "db/sql.h"
#include "import/names.h"
#include "import/namespaces.h"
#include "lineage/statement.h"
#include "text/utf8.h"

#define GLUE_TABLE "table/"

/* One namespace that a connection matches. */
typedef struct ConnectionNamespace
{
	const Connection *connection;
	const char *text;	/* normalized */
	const char *prefix; /* the dotted parts to put before a name, or NULL */
} ConnectionNamespace;

/* Copies the text without its leading spaces, and without any "trailing" characters at its end. */
static char *
trimmed(const char *text, size_t length, const char *trailing)
{
	while (length > 0 && strchr(trailing, text[length - 1]) != NULL)
		length--;
	for (; length > 0 && *text == ' '; length--)
		text++;
	return pnstrdup(text, length);
}

/*
 * Returns one spelling for all namespaces that mean the same address: in lower case, with
 * localhost for 127.0.0.1, and with the scheme's usual name and default port.
 */
static const char *
normalize_namespace(const char *namespace)
{
	char *scheme = utf8_lower(trimmed(namespace, strlen(namespace), " /"));
	char *host = strstr(scheme, "://");
	const char *loopback = "127.0.0.1";
	size_t loopback_length = strlen(loopback);
	const NamespaceScheme *known;

	if (host == NULL)
		return scheme;
	*host = '\0';
	host += strlen("://");
	if (strncmp(host, loopback, loopback_length) == 0 && strcspn(host, ":") == loopback_length)
		host = psprintf("localhost%s", host + loopback_length);
	known = source_namespace_scheme(scheme);
	if (known != NULL && known->default_port != NULL && strchr(host, ':') == NULL)
		host = psprintf("%s:%s", host, known->default_port);
	return psprintf("%s://%s", known != NULL ? known->name : scheme, host);
}

static List *
add_namespace(List *namespaces, const Connection *connection, const char *text, const char *prefix)
{
	ConnectionNamespace *namespace = palloc(sizeof(ConnectionNamespace));

	*namespace = (ConnectionNamespace){connection, normalize_namespace(text), prefix};
	return lappend(namespaces, namespace);
}

/* Appends the namespaces in the connection's option, and then those of its own address. */
static List *
add_connection_namespaces(List *namespaces, const Connection *connection)
{
	const char *listed = connection_option(connection, "namespaces");
	List *own = connection->source->namespaces ? connection->source->namespaces(connection) : NIL;

	while (listed != NULL && *listed != '\0')
	{
		size_t length = strcspn(listed, ",");
		char *entry = pnstrdup(listed, length);
		char *prefix = strrchr(entry, '=');

		if (prefix != NULL)
		{
			*prefix = '\0';
			prefix = trimmed(prefix + 1, strlen(prefix + 1), " .");
		}
		namespaces = add_namespace(namespaces, connection, entry, prefix);
		listed += length + (listed[length] == ',');
	}
	for (int i = 0; i < list_length(own); i++)
		namespaces = add_namespace(namespaces, connection, list_nth(own, i), NULL);
	return namespaces;
}

List *
namespaces_load(const Caller *caller)
{
	SqlRows rows = sql_read("SELECT id, name, kind, options FROM catalog_store.connection "
							"WHERE dropped_at IS NULL ORDER BY id");
	List *namespaces = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		Connection *connection = palloc(sizeof(Connection));

		*connection = (Connection){.id = row_int4(row, 0),
								   .name = row_text(row, 1),
								   .source = source_of_kind(row_text(row, 2)),
								   .options = row_jsonb(row, 3)};
		if (caller_can_see_connection(caller, connection->name))
			namespaces = add_connection_namespaces(namespaces, connection);
	}
	return namespaces;
}

/*
 * Splits a table's name into as many parts as the connection's dialect has.  The name must have
 * its schema; the parts before that may come from the connection's defaults.  Returns an empty
 * path if a part is missing, or if the connection cannot reach the table's catalog.
 */
static NamePath
table_path(const Connection *connection, const char *name)
{
	int count = connection_dialect(connection)->name_parts;
	SqlDefaults defaults = connection->source->sql_defaults(connection);
	const char *parts[MAX_TABLE_NAME_PARTS] = {connection_default_server(connection),
											   defaults.catalog};
	NamePath written = split_name(name, count);
	NamePath path = {count, palloc(count * sizeof(char *))};

	/* Align the written parts at the right of server.catalog.schema.table. */
	Assert(written.length <= count && count <= MAX_TABLE_NAME_PARTS);
	memcpy(&parts[MAX_TABLE_NAME_PARTS - written.length], written.parts,
		   written.length * sizeof(char *));
	for (int i = 0; i < count; i++)
	{
		if ((path.parts[i] = parts[MAX_TABLE_NAME_PARTS - count + i]) == NULL)
			return EMPTY_PATH;
	}
	if (connection->source->has_one_catalog && defaults.catalog != NULL &&
		strcmp(parts[1], defaults.catalog) != 0)
		return EMPTY_PATH;
	return written.length < count ? path_copy(path) : path;
}

/* Returns the dataset that a name means in this namespace, or NULL if it can mean none. */
static NamespaceMatch *
match_dataset(const ConnectionNamespace *namespace, const char *name)
{
	const Connection *connection = namespace->connection;
	const Source *source = connection->source;
	const char *prefixed = namespace->prefix ? psprintf("%s.%s", namespace->prefix, name) : name;
	NamePath path = source->sql_defaults != NULL ? table_path(connection, prefixed)
												 : split_name(prefixed, MAX_PATH_PARTS);
	NamespaceMatch *match = palloc(sizeof(NamespaceMatch));

	if (source->folds_case)
		path = path_lower(path);
	*match = (NamespaceMatch){connection, path, table_ref(connection, path)};
	return match->ref != NULL ? match : NULL;
}

/* Returns the name with dots.  AWS Glue writes a table's name as "table/{database}/{table}". */
static const char *
dotted_name(const char *namespace, const char *name)
{
	char *dotted;

	if (!starts_with(namespace, "arn:aws") || !starts_with(name, GLUE_TABLE))
		return name;
	dotted = pstrdup(name + strlen(GLUE_TABLE));
	if (strchr(dotted, '/') != NULL)
		*strchr(dotted, '/') = '.';
	return dotted;
}

List *
namespaces_match(const List *namespaces, const char *namespace, const char *name)
{
	const char *wanted = normalize_namespace(namespace);
	List *matches = NIL;

	for (int i = 0; i < list_length(namespaces); i++)
	{
		const ConnectionNamespace *candidate = list_nth(namespaces, i);
		NamespaceMatch *match;

		/* Only a connection's first match counts.  Its namespaces are adjacent in the list. */
		if (strcmp(candidate->text, wanted) != 0 ||
			(matches != NIL &&
			 ((NamespaceMatch *) llast(matches))->connection == candidate->connection))
			continue;
		match = match_dataset(candidate, dotted_name(wanted, name));
		if (match != NULL)
			matches = lappend(matches, match);
	}
	return matches;
}
