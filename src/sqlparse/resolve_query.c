/*
 * resolve_query.c
 *		SELECT, VALUES and set operations.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* The branches of a set operation, or the rows of VALUES, so far. */
typedef struct Branches
{
	Relation *first; /* which names the columns */
	Blend *blends;
} Branches;

static void
begin_branches(Resolver *r, Branches *branches, Relation *first)
{
	branches->first = first;
	branches->blends = workspace_alloc(r->work, first->count * sizeof(Blend));
	for (int i = 0; i < first->count; i++)
		blend_add(r->work, &branches->blends[i], first->columns[i].value);
}

static Relation *
end_branches(Resolver *r, const Branches *branches)
{
	Relation *result = relation_new(r, branches->first->count);

	for (int i = 0; i < branches->first->count; i++)
	{
		Column column = branches->first->columns[i];

		column.value = blend_value(r->work, &branches->blends[i]);
		relation_add(r, result, column);
	}
	return result;
}

/* Past a gap, or where the widths differ, no position is certain: those columns are left apart. */
static void
add_branch(Resolver *r, Branches *branches, Relation *next, Span span)
{
	Relation *first = branches->first;
	int paired = Min(first->known_count, next->known_count);

	if (first->gap_count + next->gap_count == 0 && first->count != next->count)
	{
		report_unresolved(r, span);
		relation_doubt(r, first);
		paired = 0;
	}
	for (int i = 0; i < first->count; i++)
		blend_add(r->work, &branches->blends[i], i < paired ? next->columns[i].value : (Value){0});
	for (int i = paired; i < next->count; i++)
		origins_add(r->work, &r->doubted, next->columns[i].value.origin);
}

/* CORRESPONDING keeps the columns that both sides name, or those that it lists. */
static void
add_corresponding(Resolver *r, Branches *branches, Relation *next, const SqlTerm *term)
{
	Relation *left = end_branches(r, branches);
	bool is_listed = term->corresponding.count > 0;
	Relation *sides[] = {relation_new(r, 0), relation_new(r, 0)};

	for (int i = 0; i < (is_listed ? term->corresponding.count : left->count); i++)
	{
		Symbol *name = is_listed ? symbol_at(&term->corresponding, i) : left->columns[i].name;
		const Column *pair[] = {relation_find(r, left, name), relation_find(r, next, name)};

		for (int j = 0; j < 2 && name != NULL && pair[0] != NULL && pair[1] != NULL; j++)
			relation_add_named(r, sides[j], name, pair[j]->value);
	}
	if (left->gap_count + next->gap_count > 0)
	{
		relation_doubt(r, left);
		relation_doubt(r, next);
	}
	begin_branches(r, branches, sides[0]);
	add_branch(r, branches, sides[1], term->span);
}

static Relation *
resolve_rows(Resolver *r, const Scope *scope, const SqlTerm *term)
{
	Branches branches;
	Relation *result;

	begin_branches(r, &branches, resolve_row(r, scope, term->items.items[0]));
	for (int i = 1; i < term->items.count; i++)
	{
		const SqlExpr *row = term->items.items[i];

		if (row->first < row->end)
			add_branch(r, &branches, resolve_row(r, scope, row), term->span);
	}
	result = end_branches(r, &branches);
	for (int i = 0; i < result->count; i++)
	{
		result->columns[i].value.is_copy &= term->items.count == 1;
		if (r->dialect->values_column_prefix != NULL && result->columns[i].name != NULL)
			result->columns[i].name =
				symbol_of(r->work, psprintf("%s%d", r->dialect->values_column_prefix, i + 1));
	}
	return result;
}

/* The output that a key names by its position, or by a name that is all of the key. */
static const Column *
find_output(Resolver *r, Relation *outputs, const SqlExpr *key)
{
	const SqlName *name;
	const Column *output;

	if (key->shape == SHAPE_INTEGER)
	{
		long position = strtol(key->span.start + strspn(key->span.start, "( "), NULL, 10);

		return position >= 1 && position <= outputs->known_count ? &outputs->columns[position - 1]
																 : NULL;
	}
	if (key->shape != SHAPE_COLUMN || (name = &r->uses[key->first]->name)->parts.count > 1)
		return NULL;
	output = relation_find(r, outputs, symbol_at(&name->parts, 0));
	return output != NULL && output->name != NULL ? output : NULL;
}

/* Trino sees the outputs anywhere in a sort key, and PostgreSQL only as a whole key. */
static void
resolve_sort_keys(Resolver *r, const Scope *scope, Relation *outputs, const Vector *keys)
{
	Scope with_outputs = {.parent = scope,
						  .outputs = r->dialect->has_outputs_in_sort_formulas ? outputs : NULL};

	for (int i = 0; i < keys->count; i++)
	{
		const Column *output = find_output(r, outputs, keys->items[i]);
		Value value =
			output != NULL ? output->value : resolve_value(r, &with_outputs, keys->items[i]);

		origins_add(r->work, &r->indirect, value.origin);
	}
}

/* PostgreSQL groups by an output's name if no input has it.  Trino's AUTO is all that is listed. */
static void
resolve_groups(Resolver *r, const Scope *scope, const Scope *inputs, Relation *outputs,
			   const Vector *keys)
{
	for (int i = 0; i < keys->count; i++)
	{
		const SqlExpr *key = keys->items[i];
		bool is_shared;
		bool is_foreign = key->shape == SHAPE_COLUMN &&
						  frame_find_field(r, inputs, key->label, &is_shared) == NULL;
		const Column *output =
			key->shape == SHAPE_INTEGER || (r->dialect->has_outputs_in_group_by && is_foreign)
				? find_output(r, outputs, key)
				: NULL;

		if (r->dialect->has_group_by_auto && is_foreign && key->span.length == 4 &&
			strcmp(key->label->text, "auto") == 0)
			continue;
		origins_add(r->work, &r->indirect,
					(output != NULL ? output->value : resolve_value(r, scope, key)).origin);
	}
}

static Relation *
resolve_select(Resolver *r, const Scope *outer, const SqlTerm *term, const Vector *order)
{
	Frame *frame = NEW(r->work, Frame);
	Scope inputs;
	Scope scope = {.parent = &inputs, .windows = &term->windows};
	Relation *outputs;

	resolve_from_list(r, outer, frame, &term->from);
	inputs = frame_scope(outer, frame);
	for (int i = 0; i < term->windows.count; i++)
	{
		const SqlItem *window = term->windows.items[i];
		Value *value = NEW(r->work, Value);

		*value = resolve_value(r, &scope, window->expr);
		*index_slot(r->work, scope.windows, window->name) = value;
	}
	outputs = resolve_items(r, &scope, &term->items);
	resolve_conditions(r, &scope, &term->conditions);
	resolve_groups(r, &scope, &inputs, outputs, &term->groups);
	resolve_sort_keys(r, &scope, outputs, &term->distinct_on);
	if (order != NULL)
		resolve_sort_keys(r, &scope, outputs, order);
	if (term->compares_rows)
		origins_add(r->work, &r->named, relation_whole(r, outputs));
	return outputs;
}

static Relation *
resolve_term(Resolver *r, const Scope *scope, const SqlTerm *term, Cte *cte)
{
	if (term->kind == TERM_SELECT)
		return resolve_select(r, scope, term, NULL);
	if (term->kind == TERM_VALUES)
		return resolve_rows(r, scope, term);
	return resolve_query(r, scope, term->query, cte);
}

static Relation *
resolve_terms(Resolver *r, const Scope *scope, const SqlQuery *query, Cte *cte)
{
	Relation *result =
		resolve_term(r, scope, query->terms.items[0], query->terms.count == 1 ? cte : NULL);
	Branches branches;

	if (query->terms.count == 1)
		return result;
	if (cte != NULL)
		cte_begin_recursion(r, cte, result);
	begin_branches(r, &branches, result);
	for (int i = 1; i < query->terms.count; i++)
	{
		const SqlTerm *term = query->terms.items[i];
		Relation *next = resolve_term(r, scope, term, NULL);

		if (term->is_corresponding)
			add_corresponding(r, &branches, next, term);
		else
			add_branch(r, &branches, next, term->span);
	}
	result = end_branches(r, &branches);
	if (query->compares_rows)
		origins_add(r->work, &r->named, relation_whole(r, result));
	return result;
}

/* "cte" is the one that this query defines, if it may read itself. */
Relation *
resolve_query(Resolver *r, const Scope *outer, const SqlQuery *query, Cte *cte)
{
	const SqlTerm *first = query->terms.items[0];
	const Scope *scope;
	Relation *result;

	check_stack_depth();
	if (r->depth++ > MAX_NESTING)
		workspace_refuse("levels of nesting", MAX_NESTING);
	scope = resolve_with(r, outer, &query->with);
	if (query->terms.count == 1 && first->kind == TERM_SELECT)
		result = resolve_select(r, scope, first, &query->order);
	else
	{
		result = resolve_terms(r, scope, query, cte);
		if (query->order.count > 0)
		{
			Frame *frame = NEW(r->work, Frame);
			Scope sorted;

			frame_add_range(r, frame, NULL, result);
			frame_add_fields(r, frame, result);
			sorted = frame_scope(scope, frame);
			resolve_sort_keys(r, &sorted, result, &query->order);
		}
	}
	resolve_conditions(r, scope, &query->limits);
	r->depth--;
	return result;
}
