/*
 * quoting.h
 *		Finds the end of a quoted string or name, and decodes it.
 *
 * In each function "sql" is the whole statement, for the position in an error.
 */
#ifndef CATALOG_SQLPARSE_QUOTING_H
#define CATALOG_SQLPARSE_QUOTING_H

/* Given an opening quote, returns what follows the closing one. */
extern const char *sql_skip_quoted(const char *sql, const char *at, char closer,
								   bool has_backslashes);

/* The same for $tag$text$tag$.  Returns NULL if the dollar sign at "at" starts no such string. */
extern const char *sql_skip_dollar_string(const char *sql, const char *at);

/* Returns the text between the quotes.  "escape" is a U& literal's escape character, or NUL. */
extern char *sql_unquote(const char *sql, const char *quote, char closer, char escape);

#endif
