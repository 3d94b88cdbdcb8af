/*
 * resolver.h
 *		The state of name resolution, and the functions that its files share.
 *
 * The resolver walks the parse tree and works out which columns of which tables each name
 * means.  It assumes that the statement is valid at its source.  So a name that only one
 * table can have belongs to that table, even if the table's columns are unknown.  A name
 * that two tables could have, or that none has, is reported as unresolved, and those
 * tables become "uncertain": the statement may use any of their columns.
 */
#ifndef CATALOG_SQLPARSE_RESOLVER_H
#define CATALOG_SQLPARSE_RESOLVER_H

#include "sqlparse/provenance.h"
#include "sqlparse/syntax.h"

/*
 * A column of a table or of a query's result.  One without a name is a "placeholder": it stands
 * for any number of columns that we cannot list, such as those of a table that is not scanned.
 */
typedef struct ResolvedColumn
{
	SqlSymbol *name;
	TracedValue value;
	/* Set in a placeholder if "value" does not tell where all of its columns come from. */
	bool is_opaque;
} ResolvedColumn;

/* The columns of a table, a query or a function, in order. */
typedef struct ResolvedRelation
{
	ResolvedColumn *columns;
	int count; /* includes the placeholders */
	int capacity;
	int placeholder_count;
	int known_count; /* the columns before the first placeholder, whose positions are certain */
	/*
	 * Its first column may hold a row, as after UNNEST of an array of a composite type.  A
	 * name that matches no column is then taken as a field of that row.
	 */
	bool has_fields;
	bool is_mapped;			 /* the workspace's map has its columns by name */
	bool has_row_provenance; /* the next field has been computed */
	Provenance *row_provenance;
	const struct SqlResolver *uncertain_in; /* the last statement that marked it uncertain */
} ResolvedRelation;

/* A table or view at the source.  There is one for each full name, however often it is used. */
typedef struct ResolvedTable
{
	SqlSymbol *parts[MAX_TABLE_NAME_PARTS];
	NamePath path;				   /* the same parts as strings */
	ResolvedRelation *relation;	   /* NULL until table_relation is called */
	Provenance rows;			   /* the leaf that a statement uses by reading the table */
	struct BodyVariable *contents; /* of a temporary table that a routine's body creates */
	const struct SqlResolver *uncertain_in; /* the last statement that listed it as uncertain */
} ResolvedTable;

/* A function with a number of arguments.  There is one for each, however often it is called. */
typedef struct ResolvedCall
{
	SqlCall call;
	PointerVector routines;			/* of ResolvedTable: those that it may mean */
	struct ResolvedCall *same_name; /* another call whose name has the same last part */
} ResolvedCall;

/* A column of a FROM clause that an unqualified name or a bare star can refer to. */
typedef struct FromColumn
{
	const ResolvedColumn *column;
	int position;			 /* of its range in the clause */
	bool is_hidden;			 /* USING or NATURAL has replaced it with a merged column */
	bool is_key;			 /* a temporary mark, set while the keys of a NATURAL join are found */
	struct FromColumn *next; /* in the order in which a star lists them */
	struct FromColumn *same_name; /* the clause's previous column of this name */
} FromColumn;

/* A table, subquery or function in a FROM clause, like PostgreSQL's range table entry. */
typedef struct RangeEntry
{
	SqlSymbol *name;	  /* its alias, or else its own name; may be NULL */
	ResolvedTable *table; /* NULL unless it is a table */
	bool has_alias;
	ResolvedRelation *relation;
	FromColumn *columns;		  /* parallel to relation->columns; may be NULL */
	int position;				  /* in the clause's ranges */
	struct RangeEntry *same_name; /* the clause's previous range of this name */
} RangeEntry;

typedef struct FromColumnList
{
	FromColumn *head;
	FromColumn *tail;
} FromColumnList;

/*
 * A resolved FROM clause.  Its items are called ranges.
 *
 * Names are looked up in the workspace's map (see workspace_get).  With the clause as the
 * owner, a name gives the latest FromColumn of that name.  With &ranges as the owner, it gives
 * the latest RangeEntry.  Earlier ones are chained through same_name.
 */
typedef struct FromClause
{
	FromColumnList columns;
	PointerVector ranges; /* of RangeEntry */

	/*
	 * How far the ranges have been marked uncertain, so that each unresolved name need not
	 * mark them all again.
	 */
	int uncertain_ranges;		/* all ranges before this position are marked */
	int uncertain_placeholders; /* the same, but only for the ranges with a placeholder */
} FromClause;

/* One level in the chain of scopes where a name is sought.  Each holds one kind of name. */
typedef struct NameScope
{
	const struct NameScope *parent;

	/* The ranges of a FROM clause, from "first" up to, but not including, "end". */
	FromClause *clause;
	int first;
	int end;

	ResolvedRelation *outputs; /* a query's outputs, for its ORDER BY */

	/* The workspace's map holds these three kinds of names; each field says under which owner. */
	bool has_ctes;				  /* CTEs, as ResolvedCte; the owner is the scope */
	const PointerVector *windows; /* windows, as TracedValue; the owner is this pointer */
	const SqlUse *binding;		  /* lambda parameters or pattern variables; likewise */
} NameScope;

typedef struct ResolvedCte
{
	const SqlCte *syntax;
	const NameScope *scope;		/* in which its body is resolved */
	ResolvedRelation *relation; /* NULL until its body, or its first branch, is resolved */
	bool is_started;
} ResolvedCte;

/* A table that the statement or one of its CTEs writes. */
typedef struct TableWrite
{
	StatementKind kind;
	ResolvedTable *table;	   /* NULL if its name could not be completed */
	ResolvedRelation *outputs; /* the columns written, with their values */
} TableWrite;

/* The state for one statement.  The statements of a body share their workspace and its tables. */
typedef struct SqlResolver
{
	SqlWorkspace *work;
	const Dialect *dialect;
	const SqlSession *session;
	SqlUse **uses; /* SqlTree.uses */
	const SqlStatement *outermost;
	struct BodyNames *body; /* NULL unless the statement is in the body of a routine */
	int depth;				/* of nested queries; a CTE that reads a later one adds a level too */

	/* What has been found so far. */
	bool has_incomplete_table_name;
	PointerVector tables;	/* of ResolvedTable: those that it names, with repeats */
	PointerVector calls;	/* of ResolvedCall, with repeats */
	PointerVector writes;	/* of TableWrite */
	PointerVector indirect; /* of Provenance: values that filter, join, group or order, and the rows
							   that are read */
	PointerVector named;	/* of Provenance: values that it names, even if they feed no output */
	PointerVector uncertain;  /* of Provenance: whatever an unresolved name may have meant */
	PointerVector unresolved; /* of SqlSymbol: the text of each unresolved name */
} SqlResolver;

/* What a dotted name means: a column, followed by some number of fields within it. */
typedef struct ResolvedName
{
	TracedValue value; /* of the column */
	int field_count;
} ResolvedName;

static inline SqlResolver
resolver_for(SqlWorkspace *work, const SqlSession *session, const SqlTree *tree)
{
	return (SqlResolver){.work = work,
						 .dialect = session->dialect,
						 .session = session,
						 .uses = (SqlUse **) tree->uses.items,
						 .outermost = tree->statement};
}

static inline SqlSymbol *
symbol_at(const PointerVector *symbols, int i)
{
	Assert(i >= 0 && i < symbols->count);
	return symbols->items[i];
}

/* Returns a scope with all the ranges that the clause has so far. */
static inline NameScope
from_scope(const NameScope *parent, FromClause *clause)
{
	return (NameScope){.parent = parent, .clause = clause, .end = clause->ranges.count};
}

/* The functions below are described where they are defined. */

/* relations.c */
extern void report_unresolved(SqlResolver *r, SqlSpan span);
extern ResolvedRelation *relation_new(SqlResolver *r, int capacity);
extern void relation_add(SqlResolver *r, ResolvedRelation *relation, ResolvedColumn column);
extern void relation_add_named(SqlResolver *r, ResolvedRelation *relation, SqlSymbol *name,
							   TracedValue value);
extern const ResolvedColumn *relation_find(SqlResolver *r, ResolvedRelation *relation,
										   const SqlSymbol *name);
extern Provenance *relation_row_provenance(SqlResolver *r, ResolvedRelation *relation);
extern void relation_mark_uncertain(SqlResolver *r, ResolvedRelation *relation);
extern bool placeholder_value(SqlResolver *r, const ResolvedColumn *placeholder, SqlSymbol *name,
							  TracedValue *value);
extern ResolvedRelation *relation_renamed(SqlResolver *r, ResolvedRelation *relation,
										  const PointerVector *names, SqlSpan span);
extern TracedValue table_unlisted_column(SqlResolver *r, ResolvedTable *table, SqlSymbol *name);

/* tables.c */
extern ResolvedRelation *table_relation(SqlResolver *r, ResolvedTable *table);
extern ResolvedTable *table_after_rename(SqlResolver *r, const ResolvedTable *table,
										 const SqlName *name);
extern ResolvedTable *table_named(SqlResolver *r, const SqlName *name, bool is_temporary);
extern ResolvedTable *table_existing(SqlResolver *r, const SqlName *name);
extern ResolvedTable *table_if_known(SqlResolver *r, const SqlName *name);
extern ResolvedTable *table_at_path(SqlResolver *r, NamePath path);
extern void table_read(SqlResolver *r, ResolvedTable *table);

/* calls.c */
extern const ResolvedCall *call_resolve(SqlResolver *r, const SqlUse *use);
extern Provenance *call_result(SqlResolver *r, const ResolvedCall *call);

/* scopes.c */
extern RangeEntry *from_add_range(SqlResolver *r, FromClause *clause, SqlSymbol *name,
								  ResolvedRelation *relation);
extern FromColumnList from_add_columns(SqlResolver *r, FromClause *clause,
									   ResolvedRelation *relation);
extern ResolvedRelation *from_expand_star(SqlResolver *r, const FromClause *clause,
										  ResolvedRelation *into);
extern FromColumn *from_find_column(SqlResolver *r, const NameScope *scope, const SqlSymbol *name,
									bool *is_ambiguous);
extern RangeEntry *scope_find_range(SqlResolver *r, const NameScope *scope, const SqlName *name);
extern ResolvedName scope_resolve(SqlResolver *r, const NameScope *innermost,
								  const SqlUse *written);

/* row_types.c */
extern bool type_row_fields(SqlResolver *r, const char *type, PointerVector *names);
extern const char *type_of_name(SqlResolver *r, ResolvedName resolved, const SqlName *name);
extern const char *type_of_cast(SqlResolver *r, const SqlExpr *cast);
extern bool type_unnested_columns(SqlResolver *r, const char *type, PointerVector *names);

/* resolve_expression.c */
extern NameScope resolve_binding(SqlResolver *r, const NameScope *scope, const SqlUse *use);
extern TracedValue resolve_value(SqlResolver *r, const NameScope *scope, const SqlExpr *expr);
extern Provenance *resolve_values(SqlResolver *r, const NameScope *scope,
								  const PointerVector *exprs);
extern void resolve_conditions(SqlResolver *r, const NameScope *scope, const PointerVector *exprs);
extern ResolvedRelation *resolve_items(SqlResolver *r, const NameScope *scope,
									   const PointerVector *items);
extern ResolvedRelation *resolve_row(SqlResolver *r, const NameScope *scope, const SqlExpr *row);

/* resolve_from.c */
extern ResolvedRelation *resolve_single_item(SqlResolver *r, const NameScope *outer,
											 const SqlFrom *from, FromClause *clause);
extern void resolve_from_list(SqlResolver *r, const NameScope *outer, FromClause *clause,
							  const PointerVector *list);

/* resolve_function.c */
extern ResolvedRelation *resolve_function(SqlResolver *r, const NameScope *scope,
										  const SqlFrom *from);

/* resolve_query.c */
extern ResolvedRelation *resolve_query(SqlResolver *r, const NameScope *outer,
									   const SqlQuery *query, ResolvedCte *cte);

/* resolve_with.c */
extern void cte_begin_recursion(SqlResolver *r, ResolvedCte *cte, ResolvedRelation *first_branch);
extern const NameScope *resolve_with(SqlResolver *r, const NameScope *outer, const SqlWith *with);
extern ResolvedRelation *find_cte(SqlResolver *r, const NameScope *scope, const SqlName *name);

/* resolve_change.c */
extern ResolvedRelation *resolve_statement(SqlResolver *r, const NameScope *outer,
										   const SqlStatement *statement);

/* analysis.c */
extern SqlAnalysis analysis_report(SqlResolver *r, const SqlTree *tree,
								   const ResolvedRelation *outputs);

#endif
