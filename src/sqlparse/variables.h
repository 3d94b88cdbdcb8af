/*
 * variables.h
 *		The variables of a routine's body, and the temporary tables that it creates.
 *
 * A variable's value is a node of the provenance graph, and each assignment adds an input to that
 * node.  The graph is read only after the whole body is resolved, so the order of the statements
 * does not matter, and a value that a loop carries to its next round is found too.  For the same
 * reason, variables of one name in different blocks count as one.
 */
#ifndef CATALOG_SQLPARSE_VARIABLES_H
#define CATALOG_SQLPARSE_VARIABLES_H

#include "sqlparse/resolver.h"

/* Only the addresses of these fields matter.  Each owns one kind of name in the workspace's map. */
typedef struct BodyNames
{
	char variables; /* gives a BodyVariable */
	char labels;	/* the routine's name and the labels of blocks, which may qualify a variable */
	char tables;	/* gives a ResolvedTable: a temporary one, or that of a trigger */
} BodyNames;

typedef enum VariableKind
{
	VARIABLE_VALUE,	 /* we know no fields of it */
	VARIABLE_RECORD, /* it takes the fields of the row that is assigned to it */
	VARIABLE_ROW	 /* it has fixed fields, which are assigned by position */
} VariableKind;

/* In the workspace's map, a variable is the owner of the Provenance of each of its fields. */
typedef struct BodyVariable
{
	VariableKind kind;
	ResolvedRelation *fields; /* NULL if they are not known */
	ResolvedTable *row_type;  /* the table whose rows it is declared to hold, or NULL */
	Provenance whole;		  /* all that is assigned to it or to a field */
	Provenance any_field;	  /* what may be in any of its fields */

	/* What the statements that assign to it have in the SqlResolver's fields of these names. */
	Provenance indirect;
	Provenance uncertain;
	bool has_incomplete_table_name;
} BodyVariable;

/* Makes the statement depend on whatever chose the rows that the variable got its values from. */
static inline void
variable_note_use(SqlResolver *r, BodyVariable *variable)
{
	provenance_add(r->work, &r->indirect, &variable->indirect);
	provenance_add(r->work, &r->uncertain, &variable->uncertain);
	r->has_incomplete_table_name |= variable->has_incomplete_table_name;
}

/* These are described in variables.c. */
extern BodyVariable *variable_new(SqlResolver *r, VariableKind kind);
extern BodyVariable *variable_declare(SqlResolver *r, const SqlSymbol *name, VariableKind kind);
extern void variable_set_fields(SqlResolver *r, BodyVariable *variable,
								const ResolvedRelation *model);
extern BodyVariable *variable_find(SqlResolver *r, const SqlName *name, SqlSymbol **field);
extern bool variable_read(SqlResolver *r, const SqlName *name, ResolvedName *resolved);
extern void variable_assign(SqlResolver *r, BodyVariable *variable, SqlSymbol *field,
							Provenance *value);
extern void variable_assign_row(SqlResolver *r, BodyVariable *variable, ResolvedRelation *row);
extern void variable_note_assignment(SqlResolver *r, BodyVariable *variable);

#endif
