/*
 * failure.h
 *		Turning a PostgreSQL error into what an HTTP or MCP client is told.
 */
#ifndef CATALOG_FAILURE_H
#define CATALOG_FAILURE_H

#include "server/message.h"

typedef struct RequestFailure
{
	int status;			  /* the HTTP status */
	const char *text;	  /* the message and the detail, on one line */
	const char *sqlstate; /* or NULL */
	const char *hint;	  /* or NULL */
} RequestFailure;

/*
 * An error that maps to status 500 is written to the server's log, and the client gets only
 * its SQLSTATE.
 */
extern RequestFailure failure_of(const ErrorData *error);
extern ServerResponse failure_response(const ErrorData *error);

#endif
