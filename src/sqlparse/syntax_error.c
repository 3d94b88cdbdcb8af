/*
 * syntax_error.c
 *		The error for SQL that cannot be parsed.
 */
#include "postgres.h"

#include "sqlparse/syntax_error.h"
#include "text/utf8.h"

#define EXCERPT_BYTES 40

void
sql_syntax_error(const char *sql, const char *at, const char *cause)
{
	int position = 1;

	Assert(at >= sql);

	/* Count characters, which are the bytes that do not continue a UTF-8 sequence. */
	for (const char *c = sql; c < at; c++)
		position += (*c & 0xC0) != 0x80;
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot parse SQL at character %d: %s", position, cause),
			*at == '\0' ? errdetail("The statement ends there.")
						: errdetail("The text there is \"%s\".",
									utf8_excerpt(at, strlen(at), EXCERPT_BYTES)));
}
