/*
 * resolve_query.c
 *		Resolves queries: SELECT, VALUES and set operations.
 *
 * A "placeholder" is a nameless entry that stands for columns that we cannot list.  See
 * resolver.h for that and for "uncertain".
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* Collects the branches of a set operation, or the rows of VALUES. */
typedef struct Branches
{
	ResolvedRelation *first;		 /* the first branch, which names the columns */
	ValueAlternatives *alternatives; /* one for each of its columns */
} Branches;

static void
begin_branches(SqlResolver *r, Branches *branches, ResolvedRelation *first)
{
	branches->first = first;
	branches->alternatives = workspace_alloc(r->work, first->count * sizeof(ValueAlternatives));
	for (int i = 0; i < first->count; i++)
		alternatives_add(r->work, &branches->alternatives[i], first->columns[i].value);
}

/* Returns the first branch's columns, each with the combined values of all branches. */
static ResolvedRelation *
end_branches(SqlResolver *r, const Branches *branches)
{
	ResolvedRelation *result = relation_new(r, branches->first->count);

	for (int i = 0; i < branches->first->count; i++)
	{
		ResolvedColumn column = branches->first->columns[i];

		column.value = alternatives_value(r->work, &branches->alternatives[i]);
		relation_add(r, result, column);
	}
	return result;
}

/*
 * Adds a branch by matching its columns to the first branch's by position.  No position is
 * certain after a placeholder, or if the numbers of columns differ; such columns are
 * marked uncertain instead.
 */
static void
add_branch(SqlResolver *r, Branches *branches, ResolvedRelation *next, SqlSpan span)
{
	ResolvedRelation *first = branches->first;
	int paired = Min(first->known_count, next->known_count);

	if (first->placeholder_count + next->placeholder_count == 0 && first->count != next->count)
	{
		report_unresolved(r, span);
		relation_mark_uncertain(r, first);
		paired = 0;
	}
	for (int i = 0; i < first->count; i++)
		alternatives_add(r->work, &branches->alternatives[i],
						 i < paired ? next->columns[i].value : (TracedValue){0});
	for (int i = paired; i < next->count; i++)
		provenance_add(r->work, &r->uncertain, next->columns[i].value.provenance);
}

/* Adds a branch under CORRESPONDING, which keeps the listed columns, or those of both sides. */
static void
add_corresponding(SqlResolver *r, Branches *branches, ResolvedRelation *next, const SqlTerm *term)
{
	ResolvedRelation *left = end_branches(r, branches);
	bool is_listed = term->corresponding.count > 0;
	ResolvedRelation *sides[] = {relation_new(r, 0), relation_new(r, 0)};

	for (int i = 0; i < (is_listed ? term->corresponding.count : left->count); i++)
	{
		SqlSymbol *name = is_listed ? symbol_at(&term->corresponding, i) : left->columns[i].name;
		const ResolvedColumn *pair[] = {relation_find(r, left, name), relation_find(r, next, name)};

		for (int j = 0; j < 2 && name != NULL && pair[0] != NULL && pair[1] != NULL; j++)
			relation_add_named(r, sides[j], name, pair[j]->value);
	}
	if (left->placeholder_count + next->placeholder_count > 0)
	{
		relation_mark_uncertain(r, left);
		relation_mark_uncertain(r, next);
	}
	begin_branches(r, branches, sides[0]);
	add_branch(r, branches, sides[1], term->span);
}

/* Resolves VALUES.  After the first row, rows of constants add nothing and are skipped. */
static ResolvedRelation *
resolve_rows(SqlResolver *r, const NameScope *scope, const SqlTerm *term)
{
	Branches branches;
	ResolvedRelation *result;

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

/* Returns the output that a key means, if the whole key is its position or its name; else NULL. */
static const ResolvedColumn *
find_keyed_output(SqlResolver *r, ResolvedRelation *outputs, const SqlExpr *key)
{
	const SqlName *name;
	const ResolvedColumn *output;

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

/*
 * Resolves ORDER BY or DISTINCT ON.  A whole key may always name an output, as in ORDER BY
 * total.  Some dialects also allow an output inside an expression, as in ORDER BY -total.
 */
static void
resolve_sort_keys(SqlResolver *r, const NameScope *scope, ResolvedRelation *outputs,
				  const PointerVector *keys)
{
	NameScope with_outputs = {.parent = scope,
							  .outputs = r->dialect->has_outputs_in_sort_formulas ? outputs : NULL};

	for (int i = 0; i < keys->count; i++)
	{
		const ResolvedColumn *output = find_keyed_output(r, outputs, keys->items[i]);
		TracedValue value =
			output != NULL ? output->value : resolve_value(r, &with_outputs, keys->items[i]);

		provenance_add(r->work, &r->indirect, value.provenance);
	}
}

/*
 * Resolves GROUP BY.  In some dialects, a name that no table of FROM has may mean an output
 * column.  Or it may be the keyword of GROUP BY AUTO, which uses no columns beyond those of
 * the select list.
 */
static void
resolve_groups(SqlResolver *r, const NameScope *scope, const NameScope *inputs,
			   ResolvedRelation *outputs, const PointerVector *keys)
{
	for (int i = 0; i < keys->count; i++)
	{
		const SqlExpr *key = keys->items[i];
		bool is_ambiguous;
		bool is_not_input = key->shape == SHAPE_COLUMN &&
							from_find_column(r, inputs, key->label, &is_ambiguous) == NULL;
		const ResolvedColumn *output =
			key->shape == SHAPE_INTEGER || (r->dialect->has_outputs_in_group_by && is_not_input)
				? find_keyed_output(r, outputs, key)
				: NULL;

		if (r->dialect->has_group_by_auto && is_not_input && key->span.length == 4 &&
			strcmp(key->label->text, "auto") == 0)
			continue;
		provenance_add(r->work, &r->indirect,
					   (output != NULL ? output->value : resolve_value(r, scope, key)).provenance);
	}
}

/* Resolves a SELECT.  "order" is the query's ORDER BY if this is its only term, and else NULL. */
static ResolvedRelation *
resolve_select(SqlResolver *r, const NameScope *outer, const SqlTerm *term,
			   const PointerVector *order)
{
	FromClause *clause = NEW(r->work, FromClause);
	NameScope inputs;
	NameScope scope = {.parent = &inputs, .windows = &term->windows};
	ResolvedRelation *outputs;

	resolve_from_list(r, outer, clause, &term->from);
	inputs = from_scope(outer, clause);
	for (int i = 0; i < term->windows.count; i++)
	{
		const SqlItem *window = term->windows.items[i];
		TracedValue *value = NEW(r->work, TracedValue);

		*value = resolve_value(r, &scope, window->expr);
		*workspace_slot(r->work, scope.windows, window->name) = value;
	}
	outputs = resolve_items(r, &scope, &term->items);
	resolve_conditions(r, &scope, &term->conditions);
	resolve_groups(r, &scope, &inputs, outputs, &term->groups);
	resolve_sort_keys(r, &scope, outputs, &term->distinct_on);
	if (order != NULL)
		resolve_sort_keys(r, &scope, outputs, order);
	if (term->compares_rows)
		provenance_add(r->work, &r->named, relation_row_provenance(r, outputs));
	return outputs;
}

static ResolvedRelation *
resolve_term(SqlResolver *r, const NameScope *scope, const SqlTerm *term, ResolvedCte *cte)
{
	if (term->kind == TERM_SELECT)
		return resolve_select(r, scope, term, NULL);
	if (term->kind == TERM_VALUES)
		return resolve_rows(r, scope, term);
	return resolve_query(r, scope, term->query, cte);
}

/* Resolves the terms of a query, and combines them. */
static ResolvedRelation *
resolve_terms(SqlResolver *r, const NameScope *scope, const SqlQuery *query, ResolvedCte *cte)
{
	ResolvedRelation *result =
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
		ResolvedRelation *next = resolve_term(r, scope, term, NULL);

		if (term->is_corresponding)
			add_corresponding(r, &branches, next, term);
		else
			add_branch(r, &branches, next, term->span);
	}
	result = end_branches(r, &branches);
	if (query->compares_rows)
		provenance_add(r->work, &r->named, relation_row_provenance(r, result));
	return result;
}

/*
 * Resolves a query and returns its outputs.  "cte" is the CTE that the query defines if
 * that may be recursive, and otherwise NULL.
 */
ResolvedRelation *
resolve_query(SqlResolver *r, const NameScope *outer, const SqlQuery *query, ResolvedCte *cte)
{
	const SqlTerm *first = query->terms.items[0];
	const NameScope *scope;
	ResolvedRelation *result;

	check_stack_depth();
	if (r->depth++ > MAX_NESTING)
		workspace_limit_error("levels of nesting", MAX_NESTING);
	scope = resolve_with(r, outer, &query->with);
	if (query->terms.count == 1 && first->kind == TERM_SELECT)
		result = resolve_select(r, scope, first, &query->order);
	else
	{
		result = resolve_terms(r, scope, query, cte);
		if (query->order.count > 0)
		{
			/* Here ORDER BY can name only the outputs, so they act as its FROM clause. */
			FromClause *clause = NEW(r->work, FromClause);
			NameScope sorted;

			from_add_range(r, clause, NULL, result);
			from_add_columns(r, clause, result);
			sorted = from_scope(scope, clause);
			resolve_sort_keys(r, &sorted, result, &query->order);
		}
	}
	resolve_conditions(r, scope, &query->limits);
	Assert(r->depth > 0);
	r->depth--;
	return result;
}
