/*
 * syntax.h
 *		A parsed statement: as much of it as bears on where data comes from.
 *
 * An expression is not a tree.  Its operators do not matter here, only the
 * names and subqueries that it uses, and those of a whole statement are in one
 * array of which each expression has a stretch.  Joins and set operations are
 * lists too, so no walk goes deeper than the statement's own nesting.
 */
#ifndef CATALOG_SQLPARSE_SYNTAX_H
#define CATALOG_SQLPARSE_SYNTAX_H

#include "sqlparse/workspace.h"

typedef struct SqlName
{
	Vector parts; /* of Symbol */
	Span span;
} SqlName;

typedef enum UseKind
{
	USE_COLUMN, /* with its qualifiers before it, and its fields after */
	USE_ROW,	/* name.* */
	USE_QUERY,
	USE_EXISTS,
	USE_WINDOW,
	USE_LAMBDA, /* the parts of "name" are its parameters */
	USE_PATTERN /* the parts of "name" are its variables */
} UseKind;

typedef struct SqlUse
{
	UseKind kind;
	int end; /* those between this one and there are inside it */
	SqlName name;
	int least_parts; /* so many parts are certainly not fields */
	struct SqlQuery *query;
} SqlUse;

typedef enum Shape
{
	SHAPE_OTHER,
	SHAPE_COLUMN,  /* one USE_COLUMN and nothing else */
	SHAPE_QUERY,   /* one USE_QUERY and nothing else */
	SHAPE_INTEGER, /* which in ORDER BY is a position */
	SHAPE_ROW,	   /* a constructor, with its elements */
	SHAPE_CAST,	   /* one CAST and nothing else */
	SHAPE_STAR,
	SHAPE_NAMED_STAR, /* one USE_ROW and nothing else */
	SHAPE_VALUE_STAR  /* the fields of any other value, with elements if it is a constructor */
} Shape;

typedef struct SqlExpr
{
	int first; /* its uses */
	int end;
	Shape shape;
	bool is_label_weak; /* a cast around it names the column instead */
	Symbol *label;		/* the name of a column made of it, if it gives one */
	Vector elements;	/* of SqlExpr */
	Span type;			/* of SHAPE_CAST, and of a SHAPE_VALUE_STAR over one */
	Span span;
} SqlExpr;

/* An output, a named window, a measure, or a column defined in CREATE TABLE. */
typedef struct SqlItem
{
	Symbol *name;
	SqlExpr *expr;
	Vector star_names; /* t.* AS (a, b) */
	SqlName like;	   /* LIKE t */
} SqlItem;

typedef enum FromKind
{
	FROM_TABLE,
	FROM_QUERY,
	FROM_JOINS,
	FROM_UNNEST,
	FROM_FUNCTION,		 /* every column is made of all the arguments */
	FROM_TABLE_FUNCTION, /* Trino's TABLE(f(...)) */
	FROM_PATTERN		 /* MATCH_RECOGNIZE */
} FromKind;

typedef struct SqlFrom
{
	FromKind kind;
	SqlName name; /* of the table or function */
	Symbol *alias;
	Vector column_aliases;
	Span span; /* of the alias with its columns */
	struct SqlQuery *query;
	bool is_lateral;
	bool has_ordinality;
	bool is_built_in;	   /* exclude_columns or sequence */
	bool has_all_rows;	   /* ALL ROWS PER MATCH */
	struct SqlFrom *input; /* the first of the joins, or what the pattern is sought in */
	Vector joins;		   /* of SqlJoin */
	Vector arguments;	   /* of SqlExpr */
	Vector tables;		   /* of SqlFrom: a table function's */
	Vector columns;		   /* of Symbol: a function's result, or a DESCRIPTOR */
	Vector partition;	   /* of SqlExpr: a pattern's or a table argument's */
	Vector order;
	Vector measures;   /* of SqlItem */
	Vector conditions; /* of SqlExpr: DEFINE */
	Vector samples;	   /* of SqlExpr: the arguments of TABLESAMPLE and of FOR ... AS OF */
	SqlUse *variables;
} SqlFrom;

typedef struct SqlJoin
{
	SqlFrom *right;
	Span span; /* of its words */
	bool is_natural;
	SqlExpr *condition;
	Vector keys; /* of SqlName: USING */
	Symbol *keys_alias;
} SqlJoin;

typedef enum TermKind
{
	TERM_SELECT,
	TERM_VALUES,
	TERM_QUERY
} TermKind;

/* An operand of a set operation. */
typedef struct SqlTerm
{
	TermKind kind;
	Span span;			   /* its first word */
	bool compares_rows;	   /* DISTINCT */
	bool is_corresponding; /* matched to those before it by name */
	Vector corresponding;  /* of Symbol */
	Vector items;		   /* of SqlItem; for VALUES, of SqlExpr */
	Vector from;		   /* of SqlFrom */
	Vector conditions;	   /* of SqlExpr: WHERE and HAVING */
	Vector groups;
	Vector distinct_on;
	Vector windows; /* of SqlItem */
	struct SqlQuery *query;
} SqlTerm;

typedef struct SqlCte
{
	Symbol *name;
	Vector column_aliases;
	Span span;
	struct SqlStatement *body;
	Vector added; /* of Symbol: the columns that SEARCH and CYCLE add */
	Vector keys;  /* of Symbol: those that they go by */
} SqlCte;

typedef struct SqlWith
{
	Vector ctes;
	bool is_recursive;
} SqlWith;

typedef struct SqlQuery
{
	SqlWith with;
	Vector terms;
	bool compares_rows; /* it has a set operation other than UNION ALL */
	Vector order;		/* of SqlExpr */
	Vector limits;
} SqlQuery;

typedef struct SqlAssignment
{
	Vector columns; /* of Symbol; none stands for all, in order */
	SqlExpr *value;
	bool is_row;		 /* the value has an element for each column */
	Vector subscripts;	 /* of SqlExpr */
	bool keeps_the_rest; /* of the column: only a field or an element is set */
} SqlAssignment;

/* An UPDATE's or a DELETE's only action, a WHEN of MERGE, or ON CONFLICT. */
typedef struct SqlAction
{
	Vector assignments;
	Vector conditions;
	Vector keys; /* of SqlExpr: what conflicts */
	bool sees_only_source;
	bool sees_only_target;
} SqlAction;

typedef struct SqlStatement
{
	StatementKind kind;
	bool if_not_exists;
	bool is_temporary;
	SqlWith with;
	SqlFrom *target;
	Vector columns;		/* of Symbol */
	Vector definitions; /* of SqlItem */
	SqlQuery *query;
	Vector from;
	Vector conditions;
	Vector actions;
	Vector returning; /* of SqlItem */
} SqlStatement;

typedef struct SqlTree
{
	SqlStatement *statement;
	SqlStatement *planned; /* what EXPLAIN or SHOW STATS plans, and does not run */
	SqlName subject;	   /* the table of DESCRIBE, DROP and their like */
	SqlName new_name;	   /* the subject's, if it is renamed */
	int length;
	Vector uses;
	bool calls_table_function;
	bool has_side_effects; /* it locks rows, or calls a function that may change something */
} SqlTree;

extern SqlTree sql_parse(Workspace *work, const char *sql);

#endif
