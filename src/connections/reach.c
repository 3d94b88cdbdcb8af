/*
 * reach.c
 *		Looking up a connection by name, with the caller's access checked.
 */
#include "postgres.h"

#include "connections/reach.h"
#include "connections/store.h"

Connection *
reached_connection(const Caller *caller, const char *name)
{
	if (!caller_reaches(caller, name))
		connection_raise_missing(name);
	return connection_require(name);
}

Connection *
ingested_connection(const Caller *caller, const char *name, const char *what)
{
	Connection *connection = reached_connection(caller, name);

	if (!caller_may(caller, "ingest", name))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to record %s on connection \"%s\"", what, name),
				errdetail("It takes the capability \"ingest\"."));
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
