/*
 * body.h
 *		What the body of a routine, a DO block or a rule reads and writes.
 */
#ifndef CATALOG_SQLPARSE_BODY_H
#define CATALOG_SQLPARSE_BODY_H

#include "sqlparse/analysis.h"

typedef enum BodyLanguage
{
	BODY_SQL, /* a list of statements, BEGIN ATOMIC ... END, or RETURN and an expression */
	BODY_PLPGSQL,
	BODY_RULE /* a whole CREATE RULE statement, which names its own table */
} BodyLanguage;

/* A body, with what its definition says about it.  All but the first two fields may be zero. */
typedef struct SqlBody
{
	BodyLanguage language;
	const char *text;

	const char *name;		 /* of the routine, which may qualify a parameter */
	const char **parameters; /* the names of all parameters, IN and OUT; NULL or "" for none */
	/* For each parameter, the table whose row it holds, or an empty path.  It may be NULL. */
	const NamePath *parameter_tables;
	const bool *parameter_is_number; /* for each, whether its type is numeric; it may be NULL */
	int parameter_count;

	/* The columns that it returns.  One that is named like a parameter gets that one's value. */
	const char **results;
	int result_count;

	/* For a trigger: the table of NEW and OLD, and the names that REFERENCING gives to it. */
	NamePath trigger_table;
	const char *old_table;
	const char *new_table;
} SqlBody;

/*
 * A statement of the body.  An expression, such as the condition of an IF, counts as a query, and
 * so does a declaration with %TYPE or %ROWTYPE.  An assignment to a field of NEW counts as an
 * UPDATE of the trigger's table, and every statement of a trigger or a rule reads that table.
 * Expressions and declarations that use no table and call nothing are left out.
 */
typedef struct BodyStatement
{
	const char *sql; /* its text in the body, which sql_analyze may not accept by itself */
	/*
	 * Variables, and temporary tables that the body creates, are replaced by all that the body
	 * ever puts in them.  So "reads" includes the tables that those values come from.
	 */
	SqlAnalysis analysis;
} BodyStatement;

typedef struct BodyAnalysis
{
	BodyStatement *statements; /* in the order of the text */
	int statement_count;

	/* A query whose outputs are SqlBody.results, with the sources of all that is returned. */
	SqlAnalysis result;

	/*
	 * Texts that may name tables and columns which the analyses lack: commands such as ALTER
	 * TABLE and CREATE INDEX, and every string of a body that has dynamic SQL.
	 */
	const char **unread;
	int unread_count;

	bool has_dynamic_sql; /* it runs a string as SQL, as EXECUTE does */
	bool computes_names;  /* such a string may have names that the body's strings lack */
} BodyAnalysis;

/*
 * Analyzes a body.  The result is allocated in the current memory context.  It raises the errors
 * of sql_analyze if any part cannot be parsed, and the limits apply to the body as a whole.
 */
extern BodyAnalysis sql_analyze_body(const SqlBody *body, const SqlSession *session);

/* Whether a statement calls a function that takes a query, or a table's name, as a string. */
extern bool sql_passes_query_text(const SqlAnalysis *analysis);

#endif
