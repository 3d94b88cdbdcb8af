/*
 * resolve_expression.c
 *		The origins of expressions and of select lists.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

Scope
resolve_binding(Resolver *r, const Scope *scope, const SqlUse *use)
{
	for (int i = 0; i < use->name.parts.count; i++)
		*index_slot(r->work, use, symbol_at(&use->name.parts, i)) = r;
	return (Scope){.parent = scope, .binding = use};
}

static Meaning
resolve_column(Resolver *r, const Scope *scope, const SqlUse *use)
{
	Meaning meaning = scope_resolve(r, scope, use);

	origins_add(r->work, &r->named, meaning.value.origin);
	return meaning;
}

static Origin *
resolve_window(Resolver *r, const Scope *scope, const SqlUse *use)
{
	for (; scope != NULL; scope = scope->parent)
	{
		const Value *window = scope->windows == NULL ? NULL
													 : index_get(r->work, scope->windows,
																 symbol_at(&use->name.parts, 0));

		if (window != NULL)
			return window->origin;
	}
	report_unresolved(r, use->name.span);
	return NULL;
}

/* count(a.*) counts the rows of a pattern's variable. */
static bool
is_pattern_variable(Resolver *r, const Scope *scope, const SqlName *name)
{
	for (; scope != NULL && name->parts.count == 1; scope = scope->parent)
	{
		if (scope->binding != NULL &&
			index_get(r->work, scope->binding, symbol_at(&name->parts, 0)) != NULL)
			return true;
	}
	return false;
}

static Origin *
resolve_whole_row(Resolver *r, const Scope *scope, const SqlUse *use)
{
	Range *range;

	if (is_pattern_variable(r, scope, &use->name))
		return NULL;
	range = scope_find_range(r, scope, &use->name);
	return range != NULL ? relation_whole(r, range->relation)
						 : resolve_column(r, scope, use).value.origin;
}

/* No value leaves EXISTS, and its star reads no column. */
static void
resolve_exists(Resolver *r, const Scope *scope, const SqlQuery *query)
{
	SqlQuery trimmed = *query;
	SqlTerm term = *(SqlTerm *) query->terms.items[0];
	void *only = &term;

	if (query->terms.count == 1 && query->order.count == 0 && term.kind == TERM_SELECT &&
		term.groups.count == 0 && term.items.count == 1 &&
		((SqlItem *) term.items.items[0])->expr->shape == SHAPE_STAR)
	{
		term.items.count = 0;
		trimmed.terms.items = &only;
	}
	resolve_query(r, scope, &trimmed, NULL);
}

static void
gather_uses(Resolver *r, const Scope *scope, int first, int end, Vector *origins)
{
	check_stack_depth();
	for (int i = first; i < end; i = r->uses[i]->end)
	{
		const SqlUse *use = r->uses[i];
		Origin *origin = NULL;
		Scope inner;

		switch (use->kind)
		{
			case USE_COLUMN:
				origin = resolve_column(r, scope, use).value.origin;
				break;
			case USE_ROW:
				origin = resolve_whole_row(r, scope, use);
				break;
			case USE_QUERY:
				origin = relation_whole(r, resolve_query(r, scope, use->query, NULL));
				break;
			case USE_EXISTS:
				resolve_exists(r, scope, use->query);
				break;
			case USE_WINDOW:
				origin = resolve_window(r, scope, use);
				break;
			case USE_LAMBDA:
			case USE_PATTERN:
				inner = resolve_binding(r, scope, use);
				gather_uses(r, &inner, i + 1, use->end, origins);
				break;
		}
		origins_add(r->work, origins, origin);
	}
}

Value
resolve_value(Resolver *r, const Scope *scope, const SqlExpr *expr)
{
	Vector origins = {0};

	if (expr->shape == SHAPE_COLUMN)
	{
		Meaning meaning = resolve_column(r, scope, r->uses[expr->first]);

		return meaning.field_count == 0 ? meaning.value : derived(meaning.value.origin);
	}
	gather_uses(r, scope, expr->first, expr->end, &origins);
	return derived(origins_join(r->work, &origins));
}

static void
gather_expressions(Resolver *r, const Scope *scope, const Vector *exprs, Vector *origins)
{
	for (int i = 0; i < exprs->count; i++)
	{
		const SqlExpr *expr = exprs->items[i];

		gather_uses(r, scope, expr->first, expr->end, origins);
	}
}

Origin *
resolve_values(Resolver *r, const Scope *scope, const Vector *exprs)
{
	Vector origins = {0};

	gather_expressions(r, scope, exprs, &origins);
	return origins_join(r->work, &origins);
}

void
resolve_conditions(Resolver *r, const Scope *scope, const Vector *exprs)
{
	gather_expressions(r, scope, exprs, &r->indirect);
}

static void
add_all_fields(Resolver *r, const Scope *scope, Relation *into)
{
	while (scope->frame == NULL)
		scope = scope->parent;
	frame_columns(r, scope->frame, into);
}

/* False if the type is not known to be a row. */
static bool
add_row_fields(Resolver *r, const char *type, Origin *origin, Relation *into)
{
	Vector names = {0};

	if (!type_row_fields(r, type, &names))
		return false;
	for (int i = 0; i < names.count; i++)
		relation_add_named(r, into, symbol_at(&names, i), derived(origin));
	return true;
}

static void
add_value_star(Resolver *r, const Scope *scope, const SqlExpr *star, Relation *into)
{
	Value value = resolve_value(r, scope, star);

	if (star->type.length == 0 || !add_row_fields(r, type_of_cast(r, star), value.origin, into))
		relation_add(r, into, (Column){.value = value});
}

static void
add_named_star(Resolver *r, const Scope *scope, const SqlUse *use, Relation *into)
{
	const Range *range = scope_find_range(r, scope, &use->name);
	Meaning meaning;

	if (range != NULL)
	{
		for (int i = 0; i < range->relation->count; i++)
		{
			/* Trino leaves out the keys of USING. */
			workspace_step(r->work);
			if (!r->dialect->star_omits_using_keys || range->fields == NULL ||
				!range->fields[i].is_hidden)
				relation_add(r, into, range->relation->columns[i]);
		}
		return;
	}
	meaning = resolve_column(r, scope, use);
	if (!add_row_fields(r, type_of_meaning(r, meaning, &use->name), meaning.value.origin, into))
		relation_add(r, into,
					 (Column){.value = derived(meaning.value.origin),
							  .is_opaque = meaning.value.origin == NULL});
}

static void
add_star(Resolver *r, const Scope *scope, const SqlExpr *star, Relation *into)
{
	if (star->shape == SHAPE_STAR)
		add_all_fields(r, scope, into);
	else if (star->shape == SHAPE_NAMED_STAR)
		add_named_star(r, scope, r->uses[star->first], into);
	else if (star->elements.count == 0)
		add_value_star(r, scope, star, into);
	for (int i = 0; star->shape == SHAPE_VALUE_STAR && i < star->elements.count; i++)
		relation_add_named(r, into, NULL, resolve_value(r, scope, star->elements.items[i]));
}

static void
add_star_item(Resolver *r, const Scope *scope, const SqlItem *item, Relation *into)
{
	int gaps_before = into->gap_count;
	Relation *columns = item->star_names.count > 0 ? relation_new(r, 0) : into;

	add_star(r, scope, item->expr, columns);
	if (columns != into)
	{
		columns = relation_renamed(r, columns, &item->star_names, item->expr->span);
		for (int i = 0; i < columns->count; i++)
			relation_add(r, into, columns->columns[i]);
	}
	if (into->gap_count == gaps_before)
		return;
	report_unresolved(r, item->expr->span);
	for (int i = into->count - 1, left = into->gap_count - gaps_before; left > 0; i--)
	{
		if (into->columns[i].name == NULL)
		{
			origins_add(r->work, &r->doubted, into->columns[i].value.origin);
			left--;
		}
	}
}

Relation *
resolve_items(Resolver *r, const Scope *scope, const Vector *items)
{
	Relation *outputs = relation_new(r, items->count);

	for (int i = 0; i < items->count; i++)
	{
		const SqlItem *item = items->items[i];
		const SqlExpr *expr = item->expr;
		Symbol *name = item->name != NULL ? item->name : expr->label;

		if (expr->shape >= SHAPE_STAR)
			add_star_item(r, scope, item, outputs);
		else if (expr->shape == SHAPE_QUERY && name == NULL &&
				 r->dialect->names_columns_after_functions)
		{
			Relation *inner = resolve_query(r, scope, r->uses[expr->first]->query, NULL);

			relation_add_named(r, outputs, inner->columns[0].name,
							   derived(relation_whole(r, inner)));
		}
		else
			relation_add_named(r, outputs, name, resolve_value(r, scope, expr));
	}
	return outputs;
}

/* One row of VALUES, or the right side of SET (a, b) = ... */
Relation *
resolve_row(Resolver *r, const Scope *scope, const SqlExpr *row)
{
	Relation *columns;

	if (row->shape == SHAPE_QUERY)
		return resolve_query(r, scope, r->uses[row->first]->query, NULL);
	columns = relation_new(r, row->shape == SHAPE_ROW ? row->elements.count : 1);
	for (int i = 0; i < (row->shape == SHAPE_ROW ? row->elements.count : 1); i++)
	{
		const SqlExpr *element = row->shape == SHAPE_ROW ? row->elements.items[i] : row;

		if (element->shape >= SHAPE_STAR)
			add_star_item(r, scope, &(SqlItem){.expr = (SqlExpr *) element}, columns);
		else
			relation_add_named(r, columns, NULL, resolve_value(r, scope, element));
	}
	return columns;
}
