/*
 * problem.h
 *		Errors as HTTP shows them: RFC 9457.
 */
#ifndef CATALOG_PROBLEM_H
#define CATALOG_PROBLEM_H

#include "server/message.h"

/* For ereport: a refusal that has an HTTP status, and no SQLSTATE that a user would know. */
#define errstatus(status)                                                                          \
	errcode(MAKE_SQLSTATE('H', 'T', '0' + (status) / 100, '0' + (status) / 10 % 10,                \
						  '0' + (status) % 10))

/* "sqlstate" and "hint" may be NULL. */
extern Response problem_in_full(int status, const char *detail, const char *sqlstate,
								const char *hint);
extern Response problem(int status, const char *detail);

extern int problem_status(int sqlerrcode);
extern bool problem_has_sqlstate(int sqlerrcode);

#endif
