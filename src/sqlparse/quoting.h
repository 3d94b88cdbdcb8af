/*
 * quoting.h
 *		Finds the end of a quoted string, a quoted name or a comment, and decodes the first two.
 *
 * Each must end exactly where the dialect's own server ends it.  Otherwise a statement could
 * look read-only to us and still write at the source.
 */
#ifndef CATALOG_SQLPARSE_QUOTING_H
#define CATALOG_SQLPARSE_QUOTING_H

#include "dialects/dialect.h"

/* Whether a string such as $tag$text$tag$ starts at "at". */
extern bool sql_starts_dollar_string(const Dialect *dialect, const char *at);

/* Each of these four returns what follows the thing at "at", or NULL if it is never closed. */
extern const char *sql_quoted_end(const char *at, char closer, bool has_backslashes);
extern const char *sql_dollar_string_end(const char *at);
extern const char *sql_comment_end(const Dialect *dialect, const char *at);

/* This one includes any strings that continue it on later lines, if the dialect has those. */
extern const char *sql_string_end(const Dialect *dialect, const char *at, bool has_backslashes);

/*
 * Returns the text between the quotes, which must be closed.  "escape" is a U& literal's escape
 * character, or NUL.  "sql" is the whole statement, for the position in an error.
 */
extern char *sql_unquote(const char *sql, const char *quote, char closer, char escape);

/*
 * Returns the value of the string literal from "start" up to "end", in any of its forms.  A byte
 * of an E'...' string that would not be valid UTF-8 is replaced.
 */
extern char *sql_string_value(const char *sql, const char *start, const char *end, char escape);

#endif
