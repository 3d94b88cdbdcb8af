/*
 * problem.h
 *		Error responses in the format of RFC 9457, and the HTTP status of each SQLSTATE.
 */
#ifndef CATALOG_PROBLEM_H
#define CATALOG_PROBLEM_H

#include "server/message.h"

/*
 * Use this in ereport, in place of errcode, for an error that has only an HTTP status. It
 * makes the private SQLSTATE HT<status>, which is never shown to the client.
 */
#define errstatus(status)                                                                          \
	errcode(MAKE_SQLSTATE('H', 'T', '0' + (status) / 100, '0' + (status) / 10 % 10,                \
						  '0' + (status) % 10))

/* Build an error response. "sqlstate" and "hint" may be NULL. */
extern ServerResponse problem_in_full(int status, const char *detail, const char *sqlstate,
									  const char *hint);
extern ServerResponse problem(int status, const char *detail);

/* Return the HTTP status for an error code: 500 for one that is not expected. */
extern int problem_status(int sqlerrcode);

/* False for a code that errstatus made. */
extern bool problem_has_sqlstate(int sqlerrcode);

#endif
