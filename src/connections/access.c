/*
 * access.c
 *		Looking up a connection by name, with the caller's access checked.
 */
#include "postgres.h"

#include "connections/access.h"
#include "connections/holds.h"
#include "connections/store.h"

Connection *
connection_require_visible(const Caller *caller, const char *name)
{
	if (!caller_can_see_connection(caller, name))
		connection_raise_missing(name);
	return connection_require(name);
}

Connection *
connection_require_ingest(const Caller *caller, const char *name, const char *what)
{
	Connection *connection = connection_require_visible(caller, name);

	if (!caller_may_on_connection(caller, "ingest", name))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to record %s on connection \"%s\"", what, name),
				errdetail("It takes the capability \"ingest\"."));
	connection_hold(connection->id);
	return connection;
}

void
require_ingest_anywhere(const Caller *caller, const char *what)
{
	if (!caller_may_anywhere(caller, "ingest"))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to record %s", what),
				errdetail("It takes the capability \"ingest\"."));
}
