/*
 * naming.c
 *		The default database and schema of a PostgreSQL connection, and its OpenLineage
 *		namespaces.
 *
 * The defaults complete a table name that omits its database or schema. A namespace, such as
 * postgres://db.example.com:5432, is how an OpenLineage event names a server; it is used to match
 * the event's datasets to a connection.
 */
#include "postgres.h"

#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "postmaster/postmaster.h"
#include "utils/lsyscache.h"

#include "sources/postgres/conninfo.h"
#include "sources/postgres/naming.h"
#include "sources/postgres/session.h"

/* As in libpq, the database defaults to the user's name. */
SqlDefaults
postgres_sql_defaults(const Connection *connection)
{
	Conninfo conninfo;
	const char *database;

	if (pg_is_local(connection))
		return (SqlDefaults){get_database_name(MyDatabaseId), "public"};
	conninfo = conninfo_split(connection_option(connection, "conninfo"));
	database = conninfo_get(conninfo, "dbname");
	return (SqlDefaults){database != NULL ? database : conninfo_get(conninfo, "user"), "public"};
}

/* A host that is a Unix socket, or is not given, is called localhost. */
static char *
namespace_of_host(Conninfo conninfo, int n)
{
	const char *host = conninfo_of_host(conninfo, "host", n);
	const char *port = conninfo_of_host(conninfo, "port", n);

	if (*host == '\0')
		host = conninfo_of_host(conninfo, "hostaddr", n);
	if (*host == '\0' || *host == '/' || *host == '@')
		host = "localhost";
	return psprintf("postgres://%s:%s", host, *port != '\0' ? port : "5432");
}

List *
postgres_namespaces(const Connection *connection)
{
	List *namespaces = NIL;
	Conninfo conninfo;
	int hosts;

	if (pg_is_local(connection))
		return list_make1(psprintf("postgres://localhost:%d", PostPortNumber));
	conninfo = conninfo_split(connection_option(connection, "conninfo"));
	hosts = conninfo_host_count(conninfo);
	for (int n = 0; n < hosts; n++)
		namespaces = lappend(namespaces, namespace_of_host(conninfo, n));
	return namespaces;
}
