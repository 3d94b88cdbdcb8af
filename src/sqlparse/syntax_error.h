/*
 * syntax_error.h
 *		The error for SQL that cannot be parsed.
 */
#ifndef CATALOG_SQLPARSE_SYNTAX_ERROR_H
#define CATALOG_SQLPARSE_SYNTAX_ERROR_H

#include "base/compat.h"

/*
 * Raises invalid_parameter_value (22023) for the text at "at", which points into "sql".  The
 * message gives the position and the cause, and only the detail quotes the statement.  That
 * way the message can be stored even where SQL text must not be.
 */
extern COMPAT_NORETURN void sql_syntax_error(const char *sql, const char *at, const char *cause);

#endif
