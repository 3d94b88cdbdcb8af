/*
 * syntax.h
 *		The parse tree, which holds only what affects where data comes from.
 *
 * An expression is not stored as a tree, because its operators do not matter for lineage.
 * Only its "uses" do: the columns, subqueries and windows that it names.  All uses of a
 * statement are in one array, in the order of the text, and an expression is a range of
 * that array.
 *
 * Joins and set operations are flat lists too, so a long chain of them causes no deep
 * recursion.
 */
#ifndef CATALOG_SQLPARSE_SYNTAX_H
#define CATALOG_SQLPARSE_SYNTAX_H

#include "sqlparse/analysis.h"
#include "sqlparse/workspace.h"

/* A name, which may have several parts with dots between them. */
typedef struct SqlName
{
	PointerVector parts; /* of SqlSymbol */
	SqlSpan span;
} SqlName;

typedef enum SqlUseKind
{
	USE_COLUMN, /* a column, with any qualifiers before it and fields after it */
	USE_ROW,	/* name.* */
	USE_QUERY,	/* a subquery whose values are used */
	USE_EXISTS, /* a subquery under EXISTS */
	USE_CALL,	/* the name of a function; the uses of its arguments follow it */
	USE_WINDOW, /* the name of a window */
	USE_LAMBDA, /* a lambda; the parts of "name" are its parameters */
	USE_PATTERN /* a window frame or row pattern; the parts of "name" are its variables */
} SqlUseKind;

/* Something that an expression uses. */
typedef struct SqlUse
{
	SqlUseKind kind;
	int end; /* the position in SqlTree.uses after the uses nested in this one */
	SqlName name;
	/*
	 * At least this many leading parts of "name" are qualifiers and the column; any others may
	 * be fields.  It is 1 in a dialect where address.city can mean a field of a column.
	 */
	int min_column_parts;
	int argument_count;		/* for USE_CALL, as in SqlCall */
	struct SqlQuery *query; /* for USE_QUERY and USE_EXISTS */
} SqlUse;

/*
 * The forms of expression that name resolution tells apart.  Keep the stars last: they are
 * tested for with >= SHAPE_STAR.
 */
typedef enum SqlExprShape
{
	SHAPE_OTHER,
	SHAPE_COLUMN,	  /* one USE_COLUMN and nothing else */
	SHAPE_QUERY,	  /* one USE_QUERY and nothing else */
	SHAPE_INTEGER,	  /* an integer, which in ORDER BY and GROUP BY is an output's position */
	SHAPE_ROW,		  /* a row constructor */
	SHAPE_CAST,		  /* one CAST and nothing else, in a dialect with structural types */
	SHAPE_STAR,		  /* a bare star */
	SHAPE_NAMED_STAR, /* name.*, which is one USE_ROW */
	SHAPE_VALUE_STAR  /* (expression).* */
} SqlExprShape;

typedef struct SqlExpr
{
	int first; /* its uses are SqlTree.uses from "first" up to, but not including, "end" */
	int end;
	SqlExprShape shape;
	/* The label is "weak": a cast around the expression replaces it with the type's name. */
	bool is_label_weak;
	SqlSymbol *label; /* its name as an output column without an alias, or NULL */
	PointerVector
		elements; /* of SqlExpr: a and b in ROW(a, b), in a cast of it, or in ROW(a, b).* */
	PointerVector field_names; /* of SqlSymbol or NULL: x in ROW(a AS x, b) */
	SqlSpan type;			   /* t in CAST(a AS t) or CAST(a AS t).* */
	SqlSpan span;
} SqlExpr;

/* An item of a select list, a named window, a measure, or an element of CREATE TABLE. */
typedef struct SqlItem
{
	SqlSymbol *name; /* NULL if none is written */
	SqlExpr *expr;
	PointerVector star_names; /* of SqlSymbol: t.* AS (a, b) */
	SqlName like;			  /* the table in CREATE TABLE (LIKE t) */
} SqlItem;

/* The order matters: of the functions, those before FROM_TABLE_FUNCTION are always lateral. */
typedef enum SqlFromKind
{
	FROM_TABLE, /* a table, a view or a CTE */
	FROM_QUERY,
	FROM_JOINS,
	FROM_NEAREST,		 /* NEAREST (FROM input WHERE ... MATCH ...) */
	FROM_UNNEST,		 /* UNNEST or ROWS FROM: each argument gives columns of its own */
	FROM_FUNCTION,		 /* any other call: every column comes from all the arguments */
	FROM_TABLE_FUNCTION, /* TABLE(f(...)) */
	FROM_PATTERN,		 /* MATCH_RECOGNIZE */
	FROM_PIVOT
} SqlFromKind;

/* An item of FROM, or the target of a write. */
typedef struct SqlFrom
{
	SqlFromKind kind;
	SqlName name; /* of the table or function */
	SqlSymbol *alias;
	PointerVector column_aliases; /* of SqlSymbol */
	SqlSpan span;				  /* of the alias with its column aliases */
	PointerVector modifiers;	  /* of SqlExpr: the arguments of TABLESAMPLE and FOR ... AS OF */

	/* FROM_QUERY */
	struct SqlQuery *query;
	bool is_lateral;

	/* FROM_JOINS */
	struct SqlFrom *input; /* the leftmost item; for the kinds with one input, that input */
	PointerVector joins;   /* of SqlJoin */

	/* Functions */
	PointerVector arguments; /* of SqlExpr */
	PointerVector tables;	 /* of SqlFrom: the TABLE arguments of a table function */
	PointerVector columns;	 /* of SqlSymbol: the COLUMNS of JSON_TABLE, or a DESCRIPTOR */
	bool has_ordinality;
	bool is_built_in; /* the table function is exclude_columns or sequence */

	/* FROM_PATTERN; a table function's TABLE argument may have "partition" and "order" too */
	PointerVector partition;  /* of SqlExpr */
	PointerVector order;	  /* of SqlExpr */
	PointerVector measures;	  /* of SqlItem */
	PointerVector conditions; /* of SqlExpr: DEFINE */
	SqlUse *variables;		  /* a USE_PATTERN */
	bool has_all_rows;		  /* ALL ROWS PER MATCH */

	/*
	 * FROM_PIVOT has its aggregates in "measures", its FOR in "conditions", and its GROUP BY in
	 * "partition".  FROM_NEAREST has its WHERE and MATCH in "conditions".
	 */
	PointerVector pivot_values; /* of SqlItem */
} SqlFrom;

/* One join of a chain.  Its left side is everything before it in the chain. */
typedef struct SqlJoin
{
	SqlFrom *right;
	SqlSpan span; /* of its keywords, such as NATURAL LEFT JOIN */
	bool is_natural;
	SqlExpr *condition;	   /* ON */
	PointerVector keys;	   /* of SqlName: USING */
	SqlSymbol *keys_alias; /* USING (...) AS alias */
} SqlJoin;

typedef enum SqlTermKind
{
	TERM_SELECT,
	TERM_VALUES,
	TERM_QUERY /* a query in parentheses */
} SqlTermKind;

/* An operand of a set operation.  A query without set operations has exactly one. */
typedef struct SqlTerm
{
	SqlTermKind kind;
	SqlSpan span;				 /* of its first token */
	bool compares_rows;			 /* SELECT DISTINCT */
	bool is_corresponding;		 /* its columns are matched to the earlier terms by name */
	PointerVector corresponding; /* of SqlSymbol: CORRESPONDING BY */
	PointerVector items;		 /* of SqlItem; for VALUES, one SqlExpr for each row */
	PointerVector from;			 /* of SqlFrom */
	PointerVector conditions;	 /* of SqlExpr: WHERE and HAVING */
	PointerVector groups;		 /* of SqlExpr */
	PointerVector distinct_on;	 /* of SqlExpr */
	PointerVector windows;		 /* of SqlItem */
	struct SqlQuery *query;		 /* for TERM_QUERY */
} SqlTerm;

typedef struct SqlCte
{
	SqlSymbol *name;
	PointerVector column_aliases; /* of SqlSymbol */
	SqlSpan span;				  /* of the name with its column aliases */
	struct SqlStatement *body;
	PointerVector added; /* of SqlSymbol: the columns that SEARCH and CYCLE add */
	PointerVector keys;	 /* of SqlSymbol: the columns that those are computed from */
} SqlCte;

typedef struct SqlWith
{
	PointerVector ctes; /* of SqlCte */
	bool is_recursive;
} SqlWith;

typedef struct SqlQuery
{
	SqlWith with;
	PointerVector terms;  /* of SqlTerm; never empty */
	bool compares_rows;	  /* it has a set operation other than UNION ALL */
	PointerVector order;  /* of SqlExpr */
	PointerVector limits; /* of SqlExpr: LIMIT, OFFSET and FETCH */
} SqlQuery;

/* One item of SET, or the INSERT of a MERGE. */
typedef struct SqlAssignment
{
	PointerVector columns; /* of SqlSymbol; if empty, all of the table's columns in order */
	SqlExpr *value;
	bool is_row;			  /* the value has one element for each column */
	PointerVector subscripts; /* of SqlExpr: the i in SET tags[i] = ... */
	bool is_partial;		  /* only a field or an element of the column is set */
} SqlAssignment;

/* The SET of an UPDATE, one WHEN of a MERGE, or the ON CONFLICT of an INSERT. */
typedef struct SqlAction
{
	PointerVector assignments; /* of SqlAssignment */
	PointerVector conditions;  /* of SqlExpr */
	PointerVector keys;		   /* of SqlExpr: the conflict target of ON CONFLICT */
	bool names_only_source;	   /* in this WHEN, the target's columns are out of scope */
	bool names_only_target;	   /* in this WHEN, the source's columns are out of scope */
} SqlAction;

typedef struct SqlStatement
{
	StatementKind kind;
	bool if_not_exists;
	bool or_replace;
	bool is_temporary;
	bool loads_rows;		   /* COPY ... FROM */
	SqlWith with;			   /* before a write; a query keeps its own */
	SqlFrom *target;		   /* the table that it writes or creates, or NULL */
	PointerVector columns;	   /* of SqlSymbol: the column list after the target */
	PointerVector definitions; /* of SqlItem: the elements of CREATE TABLE */
	SqlQuery *query;		   /* or NULL */
	PointerVector from;		  /* of SqlFrom: the FROM of UPDATE, or the USING of DELETE and MERGE */
	PointerVector conditions; /* of SqlExpr: WHERE, the ON of MERGE, or the call of CALL */
	PointerVector actions;	  /* of SqlAction */
	PointerVector returning;  /* of SqlItem */
} SqlStatement;

/* The result of parsing. */
typedef struct SqlTree
{
	SqlStatement *statement;
	SqlStatement *planned;		/* what EXPLAIN or SHOW STATS plans without running it, or NULL */
	PointerVector subjects;		/* of SqlName: the tables of a command such as DESCRIBE or DROP */
	SqlName new_name;			/* the new name in ALTER ... RENAME TO */
	int length;					/* in bytes, without the closing semicolon */
	PointerVector uses;			/* of SqlUse */
	bool calls_table_function;	/* one that is not built in */
	bool has_side_effects;		/* it locks rows, or calls a function that may change something */
	bool drops;					/* it drops its subjects */
	bool has_unread_names;		/* a part that was skipped may name tables or columns */
	const char *block_language; /* this and the next are those of DO */
	const char *block;
} SqlTree;

/* Parses one statement, in the workspace's dialect.  The tree's spans point into "sql". */
extern SqlTree sql_parse(SqlWorkspace *work, const char *sql);

#endif
