/*
 * failure.h
 *		What a client is told of an error that was raised.
 */
#ifndef CATALOG_FAILURE_H
#define CATALOG_FAILURE_H

#include "server/message.h"

typedef struct Failure
{
	int status;
	const char *text;
	const char *sqlstate; /* or NULL */
	const char *hint;	  /* or NULL */
} Failure;

/* An error that nobody foresaw goes to the server's log instead. */
extern Failure failure_of(const ErrorData *error);
extern Response failure_response(const ErrorData *error);

#endif
