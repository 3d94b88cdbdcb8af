/*
 * namespaces.c
 *		Matching OpenLineage's names of datasets to connections.
 *
 * A connection answers to its own address, and to what its option "namespaces"
 * lists: "trino://lb:8080, hive://metastore:9083=hive".  After "=" comes the
 * start of the path that the producer's names lack.
 */
#include "postgres.h"

#include "base/limits.h"
#include "db/sql.h"
#include "import/facts.h"
#include "import/namespaces.h"
#include "lineage/statement.h"
#include "text/utf8.h"

#define GLUE_TABLE "table/"

typedef struct Namespace
{
	const Connection *connection;
	const char *text;
	const char *prefix; /* dotted; or NULL */
} Namespace;

static char *
trimmed(const char *text, size_t length, const char *trailing)
{
	while (length > 0 && strchr(trailing, text[length - 1]) != NULL)
		length--;
	for (; length > 0 && *text == ' '; length--)
		text++;
	return pnstrdup(text, length);
}

/* One spelling for the many that mean the same address. */
static const char *
normal_form(const char *namespace)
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
with_namespace(List *namespaces, const Connection *connection, const char *text, const char *prefix)
{
	Namespace *namespace = palloc(sizeof(Namespace));

	*namespace = (Namespace){connection, normal_form(text), prefix};
	return lappend(namespaces, namespace);
}

static List *
with_those_of(List *namespaces, const Connection *connection)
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
		namespaces = with_namespace(namespaces, connection, entry, prefix);
		listed += length + (listed[length] == ',');
	}
	for (int i = 0; i < list_length(own); i++)
		namespaces = with_namespace(namespaces, connection, list_nth(own, i), NULL);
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
		if (caller_reaches(caller, connection->name))
			namespaces = with_those_of(namespaces, connection);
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

/* NULL if the connection does not see it. */
static Match *
match_on(const Namespace *namespace, const char *name)
{
	const Connection *connection = namespace->connection;
	const Source *source = connection->source;
	const char *prefixed = namespace->prefix ? psprintf("%s.%s", namespace->prefix, name) : name;
	NamePath path = source->sql_defaults != NULL ? table_path(connection, prefixed)
												 : split_name(prefixed, MAX_PATH_PARTS);
	Match *match = palloc(sizeof(Match));

	if (source->folds_case)
		path = path_lower(path);
	*match = (Match){connection, path, table_ref(connection, path)};
	return match->ref != NULL ? match : NULL;
}

/* In AWS Glue's namespace a table is "table/{database}/{table}". */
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
	const char *wanted = normal_form(namespace);
	List *matches = NIL;

	for (int i = 0; i < list_length(namespaces); i++)
	{
		const Namespace *candidate = list_nth(namespaces, i);
		Match *match;

		if (strcmp(candidate->text, wanted) != 0 ||
			(matches != NIL && ((Match *) llast(matches))->connection == candidate->connection))
			continue;
		match = match_on(candidate, dotted_name(wanted, name));
		if (match != NULL)
			matches = lappend(matches, match);
	}
	return matches;
}
