/*
 * script.h
 *		Splits a text, such as a migration, into its statements.
 */
#ifndef CATALOG_SQLPARSE_SCRIPT_H
#define CATALOG_SQLPARSE_SCRIPT_H

#include "dialects/dialect.h"

typedef struct ScriptStatement
{
	/* A copy of its text, without the comments and space around it, and without its semicolon. */
	const char *sql;
	int start; /* the offset in bytes of that text in the script */
	int line;  /* the line on which it starts, from 1 */
	/* It is not SQL, but a line for psql, such as "\connect shop" or "\i more.sql". */
	bool is_client_command;
} ScriptStatement;

typedef struct SqlScript
{
	ScriptStatement *statements;
	int count;
} SqlScript;

/*
 * Splits the text at each semicolon that is outside quotes, comments, parentheses and the
 * BEGIN ... END of a routine.  Empty statements, and the rows that follow COPY ... FROM STDIN, are
 * left out.  The result is allocated in the current memory context.
 *
 * It raises no syntax error.  A quote, comment or parenthesis that is never closed makes the rest
 * of the text one statement, which the parser then refuses.  More than MAX_SCRIPT_STATEMENTS raise
 * program_limit_exceeded (54000).
 */
extern SqlScript sql_split(const char *text, const Dialect *dialect);

#endif
