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
#include "connections/store.h"
#include "db/sql.h"
#include "import/names.h"
#include "import/namespaces.h"
#include "lineage/spelling.h"
#include "lineage/statement.h"
#include "text/utf8.h"

#define GLUE_TABLE "table/"
#define JDBC_PREFIX "jdbc:"

/* One namespace that a connection matches. */
typedef struct ConnectionNamespace
{
	const Connection *connection;
	const Caller *caller;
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
	if (starts_with(scheme, JDBC_PREFIX))
		scheme += strlen(JDBC_PREFIX);
	host += strlen("://");
	if (strncmp(host, loopback, loopback_length) == 0 && strcspn(host, ":") == loopback_length)
		host = psprintf("localhost%s", host + loopback_length);
	known = source_namespace_scheme(scheme);
	if (known != NULL && known->default_port != NULL && strchr(host, ':') == NULL)
		host = psprintf("%s:%s", host, known->default_port);
	return psprintf("%s://%s", known != NULL ? known->name : scheme, host);
}

static List *
add_namespace(List *namespaces, const Connection *connection, const Caller *caller,
			  const char *text, const char *prefix)
{
	ConnectionNamespace *namespace = palloc(sizeof(ConnectionNamespace));

	*namespace = (ConnectionNamespace){connection, caller, normalize_namespace(text), prefix};
	return lappend(namespaces, namespace);
}

/* Appends the namespaces in the connection's option, and then those of its own address. */
static List *
add_connection_namespaces(List *namespaces, const Connection *connection, const Caller *caller)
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
		namespaces = add_namespace(namespaces, connection, caller, entry, prefix);
		listed += length + (listed[length] == ',');
	}
	for (int i = 0; i < list_length(own); i++)
		namespaces = add_namespace(namespaces, connection, caller, list_nth(own, i), NULL);
	return namespaces;
}

List *
namespaces_load(const Caller *caller)
{
	List *connections = connections_list();
	List *namespaces = NIL;

	for (int i = 0; i < list_length(connections); i++)
	{
		const Connection *connection = list_nth(connections, i);

		if (caller_can_see_connection(caller, connection->name))
			namespaces = add_connection_namespaces(namespaces, connection, caller);
	}
	return namespaces;
}

/* The names that a connection supplies where an event leaves them out. */
typedef struct DefaultNames
{
	const char *catalog; /* as scans name it */
	const char *alias;	 /* as the connection's address names it */
	const char *schema;
} DefaultNames;

static bool
is_default_catalog(const DefaultNames *defaults, const char *name)
{
	return defaults->catalog != NULL && (pg_strcasecmp(name, defaults->catalog) == 0 ||
										 pg_strcasecmp(name, defaults->alias) == 0);
}

/*
 * Completes a table's name to as many parts as the connection's dialect has.  The name must have
 * its schema; the parts before that may come from the connection's defaults.  Returns an empty
 * path if a part is missing, or if the connection cannot reach the table's catalog.
 */
static NamePath
full_path(const Connection *connection, const DefaultNames *defaults, NamePath written)
{
	int count = connection_dialect(connection)->name_parts;
	const char *parts[MAX_TABLE_NAME_PARTS] = {connection_default_server(connection),
											   defaults->catalog};

	/* Align the written parts at the right of server.catalog.schema.table. */
	Assert(written.length <= count && count <= MAX_TABLE_NAME_PARTS);
	memcpy(&parts[MAX_TABLE_NAME_PARTS - written.length], written.parts,
		   written.length * sizeof(char *));
	for (int i = MAX_TABLE_NAME_PARTS - count; i < MAX_TABLE_NAME_PARTS; i++)
	{
		if (parts[i] == NULL)
			return EMPTY_PATH;
	}
	if (connection->source->has_one_catalog && defaults->catalog != NULL)
	{
		if (!is_default_catalog(defaults, parts[1]))
			return EMPTY_PATH;
		parts[1] = defaults->catalog;
	}
	return path_copy((NamePath){count, &parts[MAX_TABLE_NAME_PARTS - count]});
}

/* Returns the dataset that has this path in any letter case, or NULL if none can have it. */
static NamespaceMatch *
match_path(const ConnectionNamespace *namespace, NamePath path)
{
	const Connection *connection = namespace->connection;
	NamespaceMatch *match = palloc0(sizeof(NamespaceMatch));

	match->connection = connection;
	match->path = connection->source->folds_case ? path_lower(path) : path;
	if (table_ref(connection, match->path) == NULL)
		return NULL;
	match->is_cataloged = spelling_find_dataset(connection, namespace->caller, &match->path);
	match->ref = table_ref(connection, match->path);
	return match->ref != NULL ? match : NULL;
}

/* Whether the schema of a table's path has any dataset, and is visible to the caller. */
static bool
has_schema_of(const ConnectionNamespace *namespace, NamePath table)
{
	const Connection *connection = namespace->connection;
	Ref schema = {REF_SPACE,
				  connection->source->kind,
				  connection->name,
				  {table.length - 1, table.parts},
				  NULL};

	return caller_can_see_ref(namespace->caller, ref_print(&schema)) &&
		   sql_read(
			   "SELECT FROM (SELECT path FROM catalog_store.dataset "
			   "             WHERE connection_id = $1 AND path > $2 ORDER BY path LIMIT 1) AS next "
			   "WHERE path[:cardinality($2)] = $2",
			   arg_int4(connection->id), arg_texts(table.parts, table.length - 1))
				   .count > 0;
}

/*
 * Matches a name on a connection that has SQL.  Two parts are usually a schema and a table.  But
 * Spark writes a JDBC table that has no schema as database.table, so that is tried second.  If
 * neither table is cataloged, the reading whose schema exists wins.
 */
static NamespaceMatch *
match_table(const ConnectionNamespace *namespace, const char *name)
{
	const Connection *connection = namespace->connection;
	SqlDefaults own = connection->source->sql_defaults(connection);
	DefaultNames defaults = {spelling_of_catalog(connection, own.catalog), own.catalog, own.schema};
	NamePath written = split_quoted_name(name, connection_dialect(connection)->name_parts);
	NamespaceMatch *match = match_path(namespace, full_path(connection, &defaults, written));
	NamespaceMatch *by_database;

	if (match == NULL || match->is_cataloged || written.length != 2 ||
		!connection->source->has_one_catalog || !is_default_catalog(&defaults, written.parts[0]))
		return match;
	by_database = match_path(
		namespace, full_path(connection, &defaults, NAME_PATH(defaults.schema, written.parts[1])));
	if (by_database != NULL &&
		(by_database->is_cataloged ||
		 (!has_schema_of(namespace, match->path) && has_schema_of(namespace, by_database->path))))
		return by_database;
	return match;
}

/* Returns the dataset that a name means in this namespace, or NULL if it can mean none. */
static NamespaceMatch *
match_dataset(const ConnectionNamespace *namespace, const char *name)
{
	const char *prefixed = namespace->prefix ? psprintf("%s.%s", namespace->prefix, name) : name;

	if (namespace->connection->source->sql_defaults != NULL)
		return match_table(namespace, prefixed);
	return match_path(namespace, split_quoted_name(prefixed, MAX_PATH_PARTS));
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

const char *
namespaces_column(NamespaceMatch *match, const char *name)
{
	if (name == NULL || match->connection == NULL)
		return name;
	if (match->connection->source->folds_case)
		return utf8_lower(without_quotes(name));
	if (match->columns == NULL)
		match->columns = match->is_cataloged ? spelling_load_columns(match->ref) : map_create();

	/* A column's own name may have quotes or brackets. */
	return spelling_of_column(match->columns,
							  map_get(match->columns, name) != NULL ? name : without_quotes(name));
}
