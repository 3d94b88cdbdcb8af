/*
 * body_parser.h
 *		The parsed form of a routine's body, and what the files that parse one share.
 *
 * A body becomes a flat list of "steps", each a SQL statement or a declaration.  Its blocks,
 * branches and loops are dropped, because they do not change what the body may read or write.
 */
#ifndef CATALOG_SQLPARSE_BODY_PARSER_H
#define CATALOG_SQLPARSE_BODY_PARSER_H

#include "sqlparse/body.h"
#include "sqlparse/parser.h"

typedef enum BodyStepKind
{
	STEP_STATEMENT,
	STEP_EXPRESSION, /* parsed as the select list of a query, with any clauses after it */

	/* The others declare "variable", and have no tree. */
	STEP_VARIABLE,	  /* of a type that is no table */
	STEP_RECORD,	  /* a record or a cursor */
	STEP_NAMED_TYPE,  /* of the type "name", which may be a table */
	STEP_ROW_TYPE,	  /* name%ROWTYPE */
	STEP_COLUMN_TYPE, /* name%TYPE */
	STEP_ALIAS		  /* ALIAS FOR name */
} BodyStepKind;

typedef struct TokenRange
{
	const SqlToken *first;
	const SqlToken *end; /* just past the last one */
} TokenRange;

typedef struct BodyStep
{
	BodyStepKind kind;
	TokenRange tokens;
	SqlSpan span;

	SqlTree tree;
	PointerVector targets; /* of SqlName: the variables that get its outputs */
	bool is_returned;

	SqlSymbol *variable;
	SqlName name;
} BodyStep;

typedef struct BodyParser
{
	SqlParser p;
	PointerVector steps;   /* of BodyStep */
	PointerVector labels;  /* of SqlSymbol */
	SqlName rule_table;	   /* the table that a rule is on */
	PointerVector dynamic; /* of TokenRange: the expressions whose values are run as SQL */
	/* Of SqlSymbol: names that may get a value other than as the target of a step. */
	PointerVector set_elsewhere;
	PointerVector numbers; /* of SqlSymbol: the numeric parameters, which cannot hold a name */

	/* These are as in BodyAnalysis. */
	PointerVector unread; /* of char */
	bool has_dynamic_sql;
	bool computes_names;
} BodyParser;

/* body_steps.c */

/*
 * These parse the tokens from the next one up to "end" as a step, and consume them.  The first
 * leaves out those from "gap" up to "gap_end", which may both be NULL.
 */
extern BodyStep *body_parse_statement(BodyParser *b, const SqlToken *end, const SqlToken *gap,
									  const SqlToken *gap_end);
extern BodyStep *body_parse_expression(BodyParser *b, const SqlToken *end);

/* Adds a step for "SELECT name.*", where the token names a cursor. */
extern BodyStep *body_add_cursor_row(BodyParser *b, const SqlToken *name);

/* Adds a step whose text runs from "first" to the last token consumed. */
extern BodyStep *body_add_step(BodyParser *b, BodyStepKind kind, const SqlToken *first);

/* body_dynamic.c */

/* Records that the expression from "first" up to "end" gives a text which is run as SQL. */
extern void body_note_dynamic_sql(BodyParser *b, const SqlToken *first, const SqlToken *end);

/* Sets the parser's last three fields.  Call it after parsing, with the body's first token. */
extern void body_examine_strings(BodyParser *b, const SqlToken *tokens);

/* body_sql.c and body_plpgsql.c: each of these parses a whole body in one language. */
extern void body_parse_sql(BodyParser *b);
extern void body_parse_rule(BodyParser *b);
extern void body_parse_plpgsql(BodyParser *b);

#endif
