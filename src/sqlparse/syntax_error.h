/*
 * syntax_error.h
 *		The error for SQL that cannot be parsed.
 */
#ifndef CATALOG_SQLPARSE_SYNTAX_ERROR_H
#define CATALOG_SQLPARSE_SYNTAX_ERROR_H

#include "base/compat.h"

/*
 * Raises 22023 for the text at "at", which points into "sql".  The message gives only the
 * position, and the detail quotes the text, because the message may be stored where the
 * statement may not.
 */
extern COMPAT_NORETURN void sql_syntax_error(const char *sql, const char *at, const char *cause);

#endif
