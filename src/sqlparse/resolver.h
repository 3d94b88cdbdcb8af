/*
 * resolver.h
 *		What the files of name resolution share.
 *
 * A statement is taken to be valid at its source.  So a name that only one
 * table can have is that table's, even if its columns are unknown; where two
 * could have it, or none does, it is reported as unresolved.
 */
#ifndef CATALOG_SQLPARSE_RESOLVER_H
#define CATALOG_SQLPARSE_RESOLVER_H

#include "sqlparse/origins.h"
#include "sqlparse/syntax.h"

/* A column without a name is a gap: it stands for any number of columns that we cannot list. */
typedef struct Column
{
	Symbol *name;
	Value value;
	bool is_opaque; /* a gap whose columns need not come from its value */
} Column;

typedef struct Relation
{
	Column *columns;
	int count;
	int capacity;
	int gap_count;
	int known_count; /* the columns before the first gap, whose positions are certain */
	bool has_fields; /* its first column may be a row, which would have any other name */
	bool is_indexed;
	bool is_doubted;
	bool has_whole;
	Origin *whole;
} Relation;

typedef struct Table
{
	Symbol *parts[MAX_TABLE_NAME_PARTS];
	NamePath path;
	Relation *relation;
	int rank; /* in the order of paths, once all are known */
	bool is_read;
	bool is_uncertain;
	bool is_also_written;
} Table;

/* A column as a FROM offers it to bare names and to the star. */
typedef struct Field
{
	const Column *column;
	int position;	/* of its range */
	bool is_hidden; /* by USING */
	bool is_key;	/* of the NATURAL join being made */
	struct Field *next;
	struct Field *namesake; /* the latest before it */
} Field;

/* One item of a FROM. */
typedef struct Range
{
	Symbol *name;
	Table *table;
	bool has_alias;
	Relation *relation;
	Field *fields; /* NULL if bare names do not see it */
	int position;
	struct Range *namesake;
} Range;

typedef struct FieldList
{
	Field *head;
	Field *tail;
} FieldList;

/* A FROM.  The workspace's index has its latest Field of each name, and under "ranges" a Range. */
typedef struct Frame
{
	FieldList fields;
	Vector ranges;
	int doubted_ranges; /* so many were doubted, and so many if they have a gap */
	int doubted_gaps;
} Frame;

/* Each has one kind of thing to offer. */
typedef struct Scope
{
	const struct Scope *parent;
	Frame *frame; /* its ranges from "first" up to "end" */
	int first;
	int end;
	Relation *outputs;	   /* to ORDER BY */
	bool has_ctes;		   /* the index has its Cte of each name */
	const Vector *windows; /* the index has the Value of each */
	const SqlUse *binding; /* the index has its parameters or variables */
} Scope;

typedef struct Cte
{
	const SqlCte *syntax;
	const Scope *scope;
	Relation *relation;
	bool is_started;
} Cte;

/* A table that is written, and with what. */
typedef struct Write
{
	StatementKind kind;
	Table *table;
	Relation *outputs;
} Write;

typedef struct Resolver
{
	Workspace *work;
	const SqlDialect *dialect;
	const SqlSession *session;
	SqlUse **uses;
	const SqlStatement *outermost;
	bool has_unplaced_table;
	int depth; /* of queries, which a CTE that reads a later one deepens */
	Vector tables;
	Vector writes;
	Vector indirect;   /* of Origin, as the next two */
	Vector named;	   /* whatever the statement would miss if it were dropped */
	Vector doubted;	   /* whatever an unresolved name may have meant */
	Vector unresolved; /* of Symbol */
} Resolver;

/* What a dotted name means: a column, and then so many fields of it. */
typedef struct Meaning
{
	Value value;
	int field_count;
} Meaning;

static inline Symbol *
symbol_at(const Vector *symbols, int i)
{
	return symbols->items[i];
}

/* relations.c */
extern Relation *relation_new(Resolver *r, int capacity);
extern void relation_add(Resolver *r, Relation *relation, Column column);
extern void relation_add_named(Resolver *r, Relation *relation, Symbol *name, Value value);

/* NULL if there is none.  Where two have the name, the result has none. */
extern const Column *relation_find(Resolver *r, Relation *relation, const Symbol *name);
extern Origin *relation_whole(Resolver *r, Relation *relation);
extern Relation *relation_renamed(Resolver *r, Relation *relation, const Vector *names, Span span);
extern void relation_doubt(Resolver *r, Relation *relation);

/* The column of that name in a gap, if being there tells where it comes from. */
extern bool gap_value(Resolver *r, const Column *gap, Symbol *name, Value *value);

/* NULL, having reported it, if the session lacks a default that the name needs. */
extern Table *table_named(Resolver *r, const SqlName *name, bool is_temporary);
extern Table *table_existing(Resolver *r, const SqlName *name); /* which may be temporary */
extern Table *table_beside(Resolver *r, const Table *table, const SqlName *name);
extern Relation *table_relation(Resolver *r, Table *table); /* which may be NULL */
extern Value table_unlisted_column(Resolver *r, Table *table, Symbol *name);
extern void report_unresolved(Resolver *r, Span span);

/* names.c */
extern Range *frame_add_range(Resolver *r, Frame *frame, Symbol *name, Relation *relation);
extern FieldList frame_add_fields(Resolver *r, Frame *frame, Relation *relation);
extern Field *frame_find_field(Resolver *r, const Scope *scope, const Symbol *name,
							   bool *is_shared);
extern Relation *frame_columns(Resolver *r, const Frame *frame, Relation *into);
extern Range *scope_find_range(Resolver *r, const Scope *scope, const SqlName *name);
extern Meaning scope_resolve(Resolver *r, const Scope *scope, const SqlUse *use);

static inline Scope
frame_scope(const Scope *parent, Frame *frame)
{
	return (Scope){.parent = parent, .frame = frame, .end = frame->ranges.count};
}

/* row_types.c */

/* The type of an expression that is a table's column or a field of one, or NULL. */
extern const char *type_of_meaning(Resolver *r, Meaning meaning, const SqlName *name);
extern const char *type_of_cast(Resolver *r, const SqlExpr *cast);
extern bool type_row_fields(Resolver *r, const char *type, Vector *names);

/* Adds a name, or NULL, for each column that UNNEST makes of it. */
extern bool type_unnested_columns(Resolver *r, const char *type, Vector *names);

/* resolve_expression.c */
extern Value resolve_value(Resolver *r, const Scope *scope, const SqlExpr *expr);
extern Origin *resolve_values(Resolver *r, const Scope *scope, const Vector *exprs);
extern void resolve_conditions(Resolver *r, const Scope *scope, const Vector *exprs);
extern Scope resolve_binding(Resolver *r, const Scope *scope, const SqlUse *use);
extern Relation *resolve_items(Resolver *r, const Scope *scope, const Vector *items);
extern Relation *resolve_row(Resolver *r, const Scope *scope, const SqlExpr *row);

/* resolve_from.c */
extern void resolve_from_list(Resolver *r, const Scope *outer, Frame *frame, const Vector *list);
extern Relation *resolve_alone(Resolver *r, const Scope *outer, const SqlFrom *from, Frame *frame);

/* resolve_function.c */
extern Relation *resolve_function(Resolver *r, const Scope *scope, const SqlFrom *from);

/* resolve_query.c */
extern Relation *resolve_query(Resolver *r, const Scope *outer, const SqlQuery *query, Cte *cte);

/* resolve_with.c */
extern const Scope *resolve_with(Resolver *r, const Scope *outer, const SqlWith *with);
extern Relation *find_cte(Resolver *r, const Scope *scope, const SqlName *name);
extern void cte_begin_recursion(Resolver *r, Cte *cte, Relation *first_branch);

/* resolve_change.c */

/* Notes its Write, and returns what it returns: a query's outputs, or RETURNING. */
extern Relation *resolve_statement(Resolver *r, const Scope *outer, const SqlStatement *statement);

#endif
