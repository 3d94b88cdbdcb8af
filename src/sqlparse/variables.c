/*
 * variables.c
 *		Declares, reads and assigns the variables of a routine's body.  See variables.h.
 */
#include "postgres.h"

#include "sqlparse/variables.h"

/* Returns a variable without a name. */
BodyVariable *
variable_new(SqlResolver *r, VariableKind kind)
{
	BodyVariable *variable = NEW(r->work, BodyVariable);

	variable->kind = kind;
	variable->whole.is_open = variable->any_field.is_open = true;
	variable->indirect.is_open = variable->uncertain.is_open = true;
	provenance_add(r->work, &variable->whole.inputs, &variable->any_field);
	return variable;
}

/* Returns the variable of this name, which keeps its values if it was declared before. */
BodyVariable *
variable_declare(SqlResolver *r, const SqlSymbol *name, VariableKind kind)
{
	BodyVariable *variable = workspace_get(r->work, &r->body->variables, name);

	if (variable == NULL)
	{
		variable = variable_new(r, kind);
		*workspace_slot(r->work, &r->body->variables, name) = variable;
	}
	variable->kind = kind;
	variable->fields = NULL;
	variable->row_type = NULL;
	return variable;
}

/* Returns the node of a field.  A NULL name gives the one for values that may be in any field. */
static Provenance *
field_node(SqlResolver *r, BodyVariable *variable, const SqlSymbol *name)
{
	Provenance **node;

	if (name == NULL)
		return &variable->any_field;
	node = (Provenance **) workspace_slot(r->work, variable, name);
	if (*node == NULL)
	{
		*node = NEW(r->work, Provenance);
		(*node)->is_open = true;
		provenance_add(r->work, &(*node)->inputs, &variable->any_field);
		provenance_add(r->work, &variable->whole.inputs, *node);
	}
	return *node;
}

/* Gives the variable fields with the names of the model's columns.  It takes no values from it. */
void
variable_set_fields(SqlResolver *r, BodyVariable *variable, const ResolvedRelation *model)
{
	variable->fields = relation_new(r, model->count);
	for (int i = 0; i < model->count; i++)
	{
		SqlSymbol *name = model->columns[i].name;
		Provenance *node = name != NULL ? field_node(r, variable, name) : &variable->whole;

		relation_add(r, variable->fields,
					 (ResolvedColumn){.name = name, .value = derived_value(node)});
	}
}

/* If the variable holds rows of a table, records that the statement names the field's column. */
static void
name_typed_field(SqlResolver *r, const BodyVariable *variable, const SqlSymbol *field)
{
	const ResolvedColumn *column;

	if (variable->row_type == NULL || variable->row_type->relation == NULL)
		return;
	vector_add(r->work, &r->tables, variable->row_type);
	if ((column = relation_find(r, variable->row_type->relation, field)) != NULL)
		provenance_add(r->work, &r->named, column->value.provenance);
}

/*
 * Returns the variable that a name starts with, after any label, or NULL.  Sets *field to the part
 * after the variable, or to NULL if there is none.
 */
BodyVariable *
variable_find(SqlResolver *r, const SqlName *name, SqlSymbol **field)
{
	const PointerVector *parts = &name->parts;
	BodyVariable *variable = NULL;
	int next = 2;

	if (parts->count > 1 && workspace_get(r->work, &r->body->labels, symbol_at(parts, 0)) != NULL)
		variable = workspace_get(r->work, &r->body->variables, symbol_at(parts, 1));
	if (variable == NULL)
	{
		variable = workspace_get(r->work, &r->body->variables, symbol_at(parts, 0));
		next = 1;
	}
	*field = next < parts->count ? symbol_at(parts, next) : NULL;
	if (variable != NULL && *field != NULL)
		name_typed_field(r, variable, *field);
	return variable;
}

/* Resolves a name as a variable or a field of one.  Returns false if it is neither. */
bool
variable_read(SqlResolver *r, const SqlName *name, ResolvedName *resolved)
{
	SqlSymbol *field;
	BodyVariable *variable = r->body != NULL ? variable_find(r, name, &field) : NULL;

	if (variable == NULL)
		return false;
	variable_note_use(r, variable);
	*resolved = (ResolvedName){0};
	if (field != NULL)
		resolved->value = derived_value(field_node(r, variable, field));
	else
		resolved->value = (TracedValue){.provenance = &variable->whole, .fields = variable->fields};
	return true;
}

/* Adds a value to a field, or to the whole variable if "field" is NULL. */
void
variable_assign(SqlResolver *r, BodyVariable *variable, SqlSymbol *field, Provenance *value)
{
	provenance_add(r->work, &field_node(r, variable, field)->inputs, value);
}

/* Assigns a query's row.  A value whose field is not certain may be in any of them. */
void
variable_assign_row(SqlResolver *r, BodyVariable *variable, ResolvedRelation *row)
{
	int matched = 0;

	if (variable->kind == VARIABLE_RECORD)
	{
		variable_set_fields(r, variable, row);
		matched = row->count;
	}
	/* One value for several fields may be a whole row. */
	else if (variable->fields != NULL && (row->count > 1 || variable->fields->count == 1))
		matched = Min(row->known_count, variable->fields->known_count);
	for (int i = 0; i < row->count; i++)
		variable_assign(r, variable, i < matched ? variable->fields->columns[i].name : NULL,
						row->columns[i].value.provenance);
}

/* Call this once the statement that assigns to the variable is resolved.  See variable_note_use. */
void
variable_note_assignment(SqlResolver *r, BodyVariable *variable)
{
	provenance_add(r->work, &variable->indirect.inputs, provenance_combine(r->work, &r->indirect));
	provenance_add(r->work, &variable->uncertain.inputs,
				   provenance_combine(r->work, &r->uncertain));
	variable->has_incomplete_table_name |= r->has_incomplete_table_name;

	/* The values of RETURNING come from the rows of the table that is written. */
	if (r->outermost->returning.count > 0)
	{
		ResolvedTable *written = ((const TableWrite *) r->writes.items[0])->table;

		if (written != NULL && written->contents == NULL)
			provenance_add(r->work, &variable->indirect.inputs, &written->rows);
	}
}
