/*
 * resolve_change.c
 *		What a statement writes: CREATE, INSERT, UPDATE, DELETE and MERGE.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* The columns written so far.  The index has the Blend of each. */
typedef struct Target
{
	const SqlFrom *syntax;
	Table *table;
	Relation *relation;
	Vector names;
} Target;

static void
assign(Resolver *r, Target *target, Symbol *name, Value value)
{
	Blend **slot = (Blend **) index_slot(r->work, target, name);

	if (*slot == NULL)
	{
		*slot = NEW(r->work, Blend);
		vector_add(r->work, &target->names, name);
	}
	blend_add(r->work, *slot, value);
}

static Relation *
assigned_columns(Resolver *r, const Target *target)
{
	Relation *outputs = relation_new(r, target->names.count);

	for (int i = 0; i < target->names.count; i++)
	{
		Symbol *name = symbol_at(&target->names, i);

		relation_add_named(r, outputs, name,
						   blend_value(r->work, index_get(r->work, target, name)));
	}
	return outputs;
}

/* With no names listed, the values go to the table's columns in order. */
static void
assign_row(Resolver *r, Target *target, const Vector *listed, Relation *values)
{
	Vector names = *listed;

	if (names.count == 0)
	{
		int count = target->relation->known_count;

		/* PostgreSQL leaves the last columns to their defaults. */
		if (r->dialect->has_partial_inserts && values->gap_count == 0)
			count = Min(count, values->count);
		for (int i = 0; i < count; i++)
			vector_add(r->work, &names, target->relation->columns[i].name);
	}
	if (names.count == 0)
	{
		report_unresolved(r, target->syntax->name.span);
		relation_doubt(r, values);
		return;
	}
	values = relation_renamed(r, values, &names, target->syntax->name.span);
	for (int i = 0; i < names.count; i++)
		assign(r, target, symbol_at(&names, i), values->columns[i].value);
}

static void
resolve_assignment(Resolver *r, const Scope *scope, Target *target, const SqlAssignment *set)
{
	if (set->is_row)
		assign_row(r, target, &set->columns, resolve_row(r, scope, set->value));
	else
		assign(r, target, symbol_at(&set->columns, 0), resolve_value(r, scope, set->value));
	resolve_conditions(r, scope, &set->subscripts);
	for (int i = 0; set->keeps_the_rest && i < set->columns.count; i++)
		assign(r, target, symbol_at(&set->columns, i), (Value){0});
}

/* The target is the frame's first range. */
static void
resolve_actions(Resolver *r, const Scope *all, Target *target, const Vector *actions)
{
	Scope only_target = *all;
	Scope only_source = *all;

	only_target.end = only_source.first = 1;
	for (int i = 0; i < actions->count; i++)
	{
		const SqlAction *action = actions->items[i];
		const Scope *scope = action->sees_only_target	? &only_target
							 : action->sees_only_source ? &only_source
														: all;

		resolve_conditions(r, &only_target, &action->keys);
		resolve_conditions(r, scope, &action->conditions);
		for (int j = 0; j < action->assignments.count; j++)
			resolve_assignment(r, scope, target, action->assignments.items[j]);
	}
}

/* ON CONFLICT's "excluded": the row that was to be inserted. */
static Relation *
excluded_row(Resolver *r, const Target *target)
{
	Relation *row = assigned_columns(r, target);

	for (int i = 0; i < target->relation->count; i++)
	{
		Symbol *name = target->relation->columns[i].name;

		if (index_get(r->work, target, name) == NULL)
			relation_add(r, row, (Column){.name = name, .is_opaque = target->names.count == 0});
	}
	return row;
}

static Relation *
resolve_change(Resolver *r, const Scope *outer, const SqlStatement *change, Write *write)
{
	const SqlFrom *table = change->target;
	Target *target = NEW(r->work, Target);
	Frame *frame = NEW(r->work, Frame);
	Symbol *name = symbol_at(&table->name.parts, table->name.parts.count - 1);
	Range *range;
	Scope scope;

	outer = resolve_with(r, outer, &change->with);
	*target = (Target){table, write->table, table_relation(r, write->table), {0}};
	range = frame_add_range(r, frame, table->alias != NULL ? table->alias : name, target->relation);
	range->table = target->table;
	range->has_alias = table->alias != NULL;
	frame->fields = frame_add_fields(r, frame, target->relation);
	if (change->query != NULL)
		assign_row(r, target, &change->columns, resolve_query(r, outer, change->query, NULL));
	if (change->kind == STATEMENT_INSERT && change->actions.count > 0)
		frame_add_range(r, frame, symbol_of(r->work, "excluded"), excluded_row(r, target));
	resolve_from_list(r, outer, frame, &change->from);

	scope = frame_scope(outer, frame);
	resolve_conditions(r, &scope, &change->conditions);
	resolve_actions(r, &scope, target, &change->actions);
	write->outputs = assigned_columns(r, target);
	return resolve_items(r, &scope, &change->returning);
}

/* LIKE copies names and no rows. */
static Relation *
defined_columns(Resolver *r, const Vector *definitions)
{
	Relation *columns = relation_new(r, definitions->count);

	for (int i = 0; i < definitions->count; i++)
	{
		const SqlItem *item = definitions->items[i];
		const Relation *model;

		if (item->name != NULL)
		{
			relation_add_named(r, columns, item->name, (Value){0});
			continue;
		}
		model = table_relation(r, table_named(r, &item->like, false));
		if (model->gap_count > 0)
			report_unresolved(r, item->like.span);
		for (int j = 0; j < model->known_count; j++)
			relation_add_named(r, columns, model->columns[j].name, (Value){0});
	}
	return columns;
}

Relation *
resolve_statement(Resolver *r, const Scope *outer, const SqlStatement *statement)
{
	Write *write;
	Relation *returned;

	if (statement->target == NULL)
		return statement->query != NULL ? resolve_query(r, outer, statement->query, NULL)
										: relation_new(r, 0);
	check_stack_depth();
	if (r->depth > MAX_NESTING)
		workspace_refuse("levels of nesting", MAX_NESTING);
	write = NEW(r->work, Write);
	write->kind = statement->kind;
	write->table = statement->kind >= STATEMENT_INSERT
					   ? table_existing(r, &statement->target->name)
					   : table_named(r, &statement->target->name, statement->is_temporary);
	vector_add(r->work, &r->writes, write);
	if (statement->kind >= STATEMENT_INSERT)
	{
		r->depth++;
		returned = resolve_change(r, outer, statement, write);
		r->depth--;
		if (write->table != NULL && returned->count > 0 && statement != r->outermost)
			write->table->is_read = true;
		return returned;
	}
	if (statement->query == NULL)
		return write->outputs = defined_columns(r, &statement->definitions);
	return write->outputs = relation_renamed(r, resolve_query(r, outer, statement->query, NULL),
											 &statement->columns, statement->target->name.span);
}
