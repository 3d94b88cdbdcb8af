/*
 * dialect.h
 *		What differs between SQL dialects.
 *
 * The lexer, the parser, name resolution and the code that prints SQL never
 * test which dialect they have.  They ask it for one of the features below.
 * Each dialect is one constant in a file of its own, listed in registry.c.
 *
 * A field that a dialect leaves out is false, zero or NULL, which means that it
 * lacks the feature.  The few fields that every dialect must set say so.
 *
 * A "pattern" is a list of lower-case phrases with | between them, and with one
 * space between the tokens of a phrase: "similar to|not similar to".
 *
 * The code in this folder needs no running PostgreSQL backend, so standalone programs can link
 * it.  In the comments below, "the server" is the one that speaks the dialect.
 */
#ifndef CATALOG_DIALECTS_DIALECT_H
#define CATALOG_DIALECTS_DIALECT_H

/* The bounds of Dialect.name_parts. */
#define MIN_TABLE_NAME_PARTS 2
#define MAX_TABLE_NAME_PARTS 4

/* Which names the server converts to lower case. */
typedef enum CaseFolding
{
	FOLD_UNQUOTED_NAMES, /* Orders is orders, but "Orders" is another name */
	FOLD_ALL_NAMES		 /* Orders and "Orders" are both orders */
} CaseFolding;

/* Lower-case words, sorted by strcmp for binary search. */
typedef struct SortedWords
{
	const char *const *words;
	int count;
} SortedWords;

/* The name that the server itself uses for a type that can be written in other ways. */
typedef struct TypeSynonym
{
	const char *written; /* a pattern that matches the start of the type: "int|integer" */
	const char *internal;
} TypeSynonym;

/* The columns that built-in functions return when they are called in FROM. */
typedef struct FunctionColumns
{
	const char *functions;	/* their names, with | between them */
	const char *columns[2]; /* if empty, one column named after the alias or the function */
} FunctionColumns;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are grouped by subject */
typedef struct Dialect
{
	const char *name; /* required */

	/*
	 * Names.
	 *
	 * name_parts (required) is the number of parts in a table's full name:
	 * schema.table, catalog.schema.table or server.catalog.schema.table.
	 *
	 * name_quotes (required) holds pairs of an opening and a closing quote, such as
	 * "``" or "\"\"[]".  A closing quote inside a name is written twice.
	 */
	int name_parts;
	const char *name_quotes;
	CaseFolding case_folding;
	int max_name_bytes;			/* longer names are truncated; 0 for no limit */
	SortedWords reserved_words; /* these are names only when quoted */
	bool has_non_ascii_names;	/* SELECT année */
	bool has_dollars_in_names;	/* SELECT net$total */
	bool has_unicode_names;		/* SELECT U&"d\0061ta" */
	bool has_reserved_labels;	/* SELECT t.order AS from */

	/* A pattern for the clauses that could be mistaken for an alias: FROM t LIMIT ALL */
	const char *unreserved_clauses;

	/* Other tokens. */
	const char *string_prefixes;	   /* the letters that may start a string: X'00', E'\n' */
	const char *extra_punctuation;	   /* characters besides ()[]:,.; that stand alone */
	bool has_nested_comments;		   /* a block comment may contain another */
	bool has_continued_strings;		   /* 'a', a line break and 'b' are the one string 'ab' */
	bool has_dollar_quotes;			   /* $$text$$ */
	bool has_tagged_dollar_quotes;	   /* $tag$text$tag$ */
	bool has_numbered_parameters;	   /* id = $1 */
	bool has_question_mark_parameters; /* id = ? */

	/* Expressions. */
	const char *extra_infix_operators;	 /* a pattern: a ILIKE b */
	const char *extra_postfix_operators; /* a pattern: a NOTNULL */
	const char *json_methods;			 /* a pattern: doc.items[*].price.decimal(9, 2) */
	bool has_custom_operators;			 /* a @> b, |/ a, a OPERATOR(s.+) b, ORDER BY a USING < */
	bool has_symmetric_between;			 /* a BETWEEN SYMMETRIC 9 AND 1 */
	bool has_partial_case_conditions;	 /* CASE total WHEN > 100 THEN ... */
	bool has_collate;					 /* name COLLATE "C" */
	bool has_lambdas;					 /* transform(prices, p -> p * 2) */
	bool has_variadic_arguments;		 /* concat(VARIADIC names) */
	bool has_json_query_arguments;		 /* json_array(SELECT id FROM t) */
	bool has_xml_functions;				 /* xmlelement(NAME item, id), XMLTABLE(...) */
	bool has_named_row_fields;			 /* ROW(1 AS id) */
	bool has_bare_field_access;			 /* address.city, where others need (address).city */
	bool has_whole_row_references;		 /* SELECT to_json(t) FROM t */

	/* Types. */
	bool has_structural_types;	  /* a type spells out its fields: array(row(sku varchar)) */
	bool has_angle_bracket_types; /* ARRAY<integer> */
	bool has_full_typed_literals; /* any type may start a literal: numeric(5, 2) '1.5' */
	bool has_signed_intervals;	  /* INTERVAL - '1' DAY */

	/* Queries. */
	bool has_distinct_on;			   /* SELECT DISTINCT ON (id) ... */
	bool has_empty_column_lists;	   /* SELECT FROM t, CREATE TABLE t () */
	bool has_bare_values;			   /* VALUES 1, 2 */
	bool has_row_locking;			   /* SELECT ... FOR UPDATE */
	bool has_inline_functions;		   /* WITH FUNCTION f() ..., WITH SESSION ... */
	bool has_search_and_cycle;		   /* WITH RECURSIVE c AS (...) CYCLE id SET seen USING path */
	bool has_forward_cte_references;   /* WITH RECURSIVE a AS (TABLE b), b AS (...) */
	bool has_group_by_auto;			   /* GROUP BY AUTO */
	bool has_outputs_in_group_by;	   /* SELECT a + b AS total ... GROUP BY total */
	bool has_outputs_in_sort_formulas; /* SELECT a + b AS total ... ORDER BY -total */
	bool sorts_inside_parentheses;	   /* (SELECT a FROM t) ORDER BY b, where b is in t */

	/* FROM. */
	bool has_table_inheritance;	  /* FROM ONLY t, FROM t * */
	bool has_functions_in_from;	  /* FROM LATERAL f(a), FROM ROWS FROM (f(), g()) */
	bool has_table_functions;	  /* FROM TABLE(f(input => TABLE(t))) */
	bool has_row_patterns;		  /* FROM t MATCH_RECOGNIZE (...), RUNNING sum(a) */
	bool has_pivot;				  /* FROM t PIVOT (sum(a) FOR b IN (1, 2) GROUP BY c) */
	bool has_nearest_joins;		  /* FROM t, NEAREST (FROM u MATCH u.at <= t.at) */
	bool has_repeatable_samples;  /* TABLESAMPLE SYSTEM (1) REPEATABLE (42) */
	bool has_using_aliases;		  /* JOIN u USING (id) AS keys */
	bool has_partial_alias_lists; /* FROM t AS x (a), where t has more columns */
	bool has_scalar_unnest;		  /* FROM unnest(tags) AS tag gives one column, named tag */
	bool star_omits_using_keys;	  /* SELECT t.* FROM t JOIN u USING (id) has no id */
	const FunctionColumns *function_columns; /* ends with a NULL entry */

	/* Statements that write. */
	bool has_select_into;		  /* SELECT ... INTO t */
	bool has_writable_ctes;		  /* WITH gone AS (DELETE FROM t ...) */
	bool has_returning;			  /* DELETE FROM t RETURNING id */
	bool has_on_conflict;		  /* INSERT ... ON CONFLICT (id) DO UPDATE SET ... */
	bool has_update_from;		  /* UPDATE t SET ... FROM u */
	bool has_delete_using;		  /* DELETE FROM t USING u */
	bool has_partial_inserts;	  /* INSERT INTO t VALUES (1), where t has more columns */
	bool has_partial_assignments; /* SET address.city = ..., SET tags[1] = ... */
	bool has_table_branches;	  /* INSERT INTO t @ audit ... */
	/* In WHEN NOT MATCHED THEN INSERT VALUES (id), id can only be a column of the source. */
	bool merge_insert_hides_target;

	/* A pattern for what starts a constraint among a table's columns: PRIMARY KEY (id) */
	const char *table_constraints;

	/* A pattern for all that may follow the name in a CREATE without columns; NULL for anything. */
	const char *create_clauses;

	/* Other statements. */
	const char *describe_verbs; /* a pattern for the statements that only show metadata: SHOW */
	bool has_copy;				/* COPY t FROM STDIN, whose rows may follow it in a script */
	bool has_procedures;		/* CALL p(1) runs a routine that a user wrote */
	bool has_do_blocks;			/* DO $$ BEGIN ... END $$ */
	bool has_client_commands;	/* a script may have lines for psql, which start with a backslash */
	bool has_execute_immediate; /* EXECUTE IMMEDIATE 'SELECT 1' */
	bool has_show_stats;		/* SHOW STATS FOR (SELECT ...) */
	bool explain_may_write;		/* EXPLAIN CREATE TABLE t AS ... can leave t behind */

	/* If functions may write, a query is read-only only if all that it calls are in the list. */
	bool functions_may_write; /* SELECT nextval('s') */
	SortedWords read_only_functions;

	/* The names of output columns that have no alias. */
	const char *unnamed_column;			/* required: the name of the output of SELECT 1 + 1 */
	bool numbers_unnamed_columns;		/* its position is appended, from 0: _col0 */
	bool names_columns_after_functions; /* SELECT max(a), 1::text gives max and text */
	const TypeSynonym *type_synonyms;	/* for the names of casts; ends with a NULL entry */
	const char *values_column_prefix;	/* VALUES (1, 2) gives column1 and column2 */
	const char *ordinality_column;		/* the name of the column of WITH ORDINALITY */

	/* What the server provides by itself. */
	const char *system_schema; /* holds the built-in tables and functions */
	/* An unqualified table name with this prefix is sought in system_schema first. */
	const char *system_table_prefix;
	const char *system_columns;		  /* hidden columns of every table, with | between them */
	const char *system_column_prefix; /* a name with this prefix is a hidden column: "$path" */
	const char *temporary_schema;	  /* where CREATE TEMPORARY TABLE puts a table */
	bool searches_temporary_schema;	  /* FROM t may mean a temporary table */

	/* The definitions of views, as the server prints them. */
	bool qualifies_view_definitions; /* every table outside system_schema has its schema */
	bool renames_view_columns;		 /* a view's columns may be named unlike its query's */

	/* A view follows a rename of what it uses, and the server refuses a drop of that. */
	bool tracks_dependencies;

	/* SQL that we print. */
	/* Required: a printf format that tests a text (first %s) against a regular expression. */
	const char *regex_match_format;
	const struct ProfileSql *profile_sql; /* for profiles and checks; see profile_sql.h */
} Dialect;

extern const Dialect postgres_dialect;
extern const Dialect trino_dialect;

/* Every dialect, followed by NULL. */
extern const Dialect *const all_dialects[];

/* Returns NULL if no dialect has this name. */
extern const Dialect *dialect_named(const char *name);

#endif
