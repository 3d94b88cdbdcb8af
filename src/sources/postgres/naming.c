/*
 * naming.c
 *		How SQL and OpenLineage name what a PostgreSQL connection sees.
 */
#include "postgres.h"

#include "commands/dbcommands.h"
#include "miscadmin.h"
#include "postmaster/postmaster.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "sources/postgres/conninfo.h"
#include "sources/postgres/naming.h"

SqlDefaults
postgres_sql_defaults(const Connection *connection)
{
	Conninfo conninfo;
	const char *database;

	if (connection_option(connection, "conninfo") == NULL)
		return (SqlDefaults){get_database_name(MyDatabaseId), "public"};
	conninfo = conninfo_split(connection_option(connection, "conninfo"));
	database = conninfo_get(conninfo, "dbname");
	return (SqlDefaults){database != NULL ? database : conninfo_get(conninfo, "user"), "public"};
}

static List *
items_of(const char *text)
{
	List *items = NIL;

	return text != NULL && SplitGUCList(pstrdup(text), ',', &items) ? items : NIL;
}

/* As in libpq, there is one port for all hosts or one for each. */
List *
postgres_namespaces(const Connection *connection)
{
	List *namespaces = NIL;
	Conninfo conninfo;
	List *hosts;
	List *ports;

	if (connection_option(connection, "conninfo") == NULL)
		return list_make1(psprintf("postgres://localhost:%d", PostPortNumber));

	conninfo = conninfo_split(connection_option(connection, "conninfo"));
	hosts = items_of(conninfo_get(conninfo, "host"));
	ports = items_of(conninfo_get(conninfo, "port"));
	if (hosts == NIL)
		hosts = items_of(conninfo_get(conninfo, "hostaddr"));
	if (hosts == NIL)
		hosts = list_make1("localhost");
	for (int i = 0; i < list_length(hosts); i++)
	{
		const char *host = list_nth(hosts, i);
		const char *port = ports != NIL ? list_nth(ports, Min(i, list_length(ports) - 1)) : "5432";

		namespaces = lappend(namespaces,
							 psprintf("postgres://%s:%s", *host == '/' ? "localhost" : host, port));
	}
	return namespaces;
}
