/*
 * resolve_change.c
 *		Resolves what a statement writes: CREATE, INSERT, UPDATE, DELETE and MERGE.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/*
 * The table that a statement changes.  In the workspace's map, this struct is the owner of
 * each assigned column's name, which leads to the ValueAlternatives that were assigned to it.
 */
typedef struct WriteTarget
{
	const SqlFrom *syntax;
	ResolvedTable *table;
	ResolvedRelation *relation;
	PointerVector names; /* of SqlSymbol: the assigned columns, in order */
} WriteTarget;

/* Records one value for a column.  MERGE and ON CONFLICT may assign several to the same one. */
static void
assign(SqlResolver *r, WriteTarget *target, SqlSymbol *name, TracedValue value)
{
	ValueAlternatives **slot = (ValueAlternatives **) workspace_slot(r->work, target, name);

	if (*slot == NULL)
	{
		*slot = NEW(r->work, ValueAlternatives);
		vector_add(r->work, &target->names, name);
	}
	alternatives_add(r->work, *slot, value);
}

/* Returns the columns assigned so far, each with all of its values combined. */
static ResolvedRelation *
assigned_columns(SqlResolver *r, const WriteTarget *target)
{
	ResolvedRelation *outputs = relation_new(r, target->names.count);

	for (int i = 0; i < target->names.count; i++)
	{
		SqlSymbol *name = symbol_at(&target->names, i);

		relation_add_named(r, outputs, name,
						   alternatives_value(r->work, workspace_get(r->work, target, name)));
	}
	return outputs;
}

/* Assigns values by position to the listed columns, or to the table's own if none are listed. */
static void
assign_row(SqlResolver *r, WriteTarget *target, const PointerVector *listed,
		   ResolvedRelation *values)
{
	PointerVector names = *listed;

	if (names.count == 0)
	{
		int count = target->relation->known_count;

		/* With fewer values than columns, the last columns get their defaults. */
		if (r->dialect->has_partial_inserts && values->placeholder_count == 0)
			count = Min(count, values->count);
		for (int i = 0; i < count; i++)
			vector_add(r->work, &names, target->relation->columns[i].name);
	}
	if (names.count == 0)
	{
		report_unresolved(r, target->syntax->name.span);
		relation_mark_uncertain(r, values);
		return;
	}
	values = relation_renamed(r, values, &names, target->syntax->name.span);
	for (int i = 0; i < names.count; i++)
		assign(r, target, symbol_at(&names, i), values->columns[i].value);
}

/* Assigns values from outside the database to the listed columns, or else to all. */
static void
assign_loaded(SqlResolver *r, WriteTarget *target, const PointerVector *listed)
{
	for (int i = 0; i < listed->count; i++)
		assign(r, target, symbol_at(listed, i), (TracedValue){0});
	for (int i = 0; listed->count == 0 && i < target->relation->known_count; i++)
		assign(r, target, target->relation->columns[i].name, (TracedValue){0});
}

static void
resolve_assignment(SqlResolver *r, const NameScope *scope, WriteTarget *target,
				   const SqlAssignment *set)
{
	if (set->is_row)
		assign_row(r, target, &set->columns, resolve_row(r, scope, set->value));
	else
		assign(r, target, symbol_at(&set->columns, 0), resolve_value(r, scope, set->value));
	resolve_conditions(r, scope, &set->subscripts);

	/*
	 * A column that keeps part of its old value is not a copy of the new one.  Assigning it an
	 * empty value too clears is_copy, and adds no source.
	 */
	for (int i = 0; set->is_partial && i < set->columns.count; i++)
		assign(r, target, symbol_at(&set->columns, i), (TracedValue){0});
}

/*
 * Resolves SET, WHEN and ON CONFLICT.  The scope "all" has the written table as its first
 * range, followed by the tables that the statement reads from.
 */
static void
resolve_actions(SqlResolver *r, const NameScope *all, WriteTarget *target,
				const PointerVector *actions)
{
	NameScope only_target = *all;
	NameScope only_source = *all;

	Assert(all->first == 0 && all->end >= 1);
	only_target.end = only_source.first = 1;
	for (int i = 0; i < actions->count; i++)
	{
		const SqlAction *action = actions->items[i];
		const NameScope *scope = action->names_only_target	 ? &only_target
								 : action->names_only_source ? &only_source
															 : all;

		resolve_conditions(r, &only_target, &action->keys);
		resolve_conditions(r, scope, &action->conditions);
		for (int j = 0; j < action->assignments.count; j++)
			resolve_assignment(r, scope, target, action->assignments.items[j]);
	}
}

/* Returns the row that was to be inserted, which ON CONFLICT calls "excluded". */
static ResolvedRelation *
excluded_row(SqlResolver *r, const WriteTarget *target)
{
	ResolvedRelation *row = assigned_columns(r, target);

	for (int i = 0; i < target->relation->count; i++)
	{
		SqlSymbol *name = target->relation->columns[i].name;

		if (workspace_get(r->work, target, name) == NULL)
			relation_add(r, row,
						 (ResolvedColumn){.name = name, .is_opaque = target->names.count == 0});
	}
	return row;
}

/* Resolves an INSERT, UPDATE, DELETE or MERGE.  Sets write->outputs, and returns its RETURNING. */
static ResolvedRelation *
resolve_change(SqlResolver *r, const NameScope *outer, const SqlStatement *change,
			   TableWrite *write)
{
	const SqlFrom *table = change->target;
	WriteTarget *target = NEW(r->work, WriteTarget);
	FromClause *clause = NEW(r->work, FromClause);
	SqlSymbol *name = symbol_at(&table->name.parts, table->name.parts.count - 1);
	RangeEntry *range;
	NameScope scope;

	outer = resolve_with(r, outer, &change->with);
	*target = (WriteTarget){table, write->table, table_relation(r, write->table), {0}};
	range = from_add_range(r, clause, table->alias != NULL ? table->alias : name, target->relation);
	range->table = target->table;
	range->has_alias = table->alias != NULL;
	clause->columns = from_add_columns(r, clause, target->relation);
	if (change->loads_rows)
		assign_loaded(r, target, &change->columns);
	if (change->query != NULL)
		assign_row(r, target, &change->columns, resolve_query(r, outer, change->query, NULL));
	if (change->kind == STATEMENT_INSERT && change->actions.count > 0)
		from_add_range(r, clause, symbol_of(r->work, "excluded"), excluded_row(r, target));
	resolve_from_list(r, outer, clause, &change->from);

	scope = from_scope(outer, clause);
	resolve_conditions(r, &scope, &change->conditions);
	resolve_actions(r, &scope, target, &change->actions);
	write->outputs = assigned_columns(r, target);
	return resolve_items(r, &scope, &change->returning);
}

/* Returns the columns of a CREATE TABLE without a query.  None has a source, even under LIKE. */
static ResolvedRelation *
defined_columns(SqlResolver *r, const PointerVector *definitions)
{
	ResolvedRelation *columns = relation_new(r, definitions->count);

	for (int i = 0; i < definitions->count; i++)
	{
		const SqlItem *item = definitions->items[i];
		const ResolvedRelation *model;

		if (item->name != NULL)
		{
			relation_add_named(r, columns, item->name, (TracedValue){0});
			continue;
		}
		model = table_relation(r, table_named(r, &item->like, false));
		if (model->placeholder_count > 0)
			report_unresolved(r, item->like.span);
		for (int j = 0; j < model->known_count; j++)
			relation_add_named(r, columns, model->columns[j].name, (TracedValue){0});
	}
	return columns;
}

/*
 * Resolves a statement, and adds it to r->writes if it writes a table.  Returns the
 * columns of a query or of a new table, or the RETURNING list of any other write.
 */
ResolvedRelation *
resolve_statement(SqlResolver *r, const NameScope *outer, const SqlStatement *statement)
{
	TableWrite *write;
	ResolvedRelation *returned;

	if (statement->target == NULL)
	{
		resolve_conditions(r, outer, &statement->conditions);
		return statement->query != NULL ? resolve_query(r, outer, statement->query, NULL)
										: relation_new(r, 0);
	}
	check_stack_depth();
	if (r->depth > MAX_NESTING)
		workspace_limit_error("levels of nesting", MAX_NESTING);
	write = NEW(r->work, TableWrite);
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

		/* A CTE with RETURNING passes the table's rows on, so it also reads the table. */
		if (returned->count > 0 && statement != r->outermost)
			table_read(r, write->table);
		return returned;
	}
	if (statement->query == NULL)
		return write->outputs = defined_columns(r, &statement->definitions);
	return write->outputs = relation_renamed(r, resolve_query(r, outer, statement->query, NULL),
											 &statement->columns, statement->target->name.span);
}
