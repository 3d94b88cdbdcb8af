/*
 * resolve_expression.c
 *		Resolves expressions and select lists, and expands stars.
 *
 * An expression's value comes from its "uses": the columns, subqueries and windows that it
 * names (syntax.h).  resolver.h explains ranges and placeholders.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* Returns a scope that has a lambda's parameters or a row pattern's variables. */
NameScope
resolve_binding(SqlResolver *r, const NameScope *scope, const SqlUse *use)
{
	for (int i = 0; i < use->name.parts.count; i++)
		/* Any pointer but NULL. */
		*workspace_slot(r->work, use, symbol_at(&use->name.parts, i)) = r;
	return (NameScope){.parent = scope, .binding = use};
}

/* Resolves a column, and records that the statement names it. */
static ResolvedName
resolve_column(SqlResolver *r, const NameScope *scope, const SqlUse *use)
{
	ResolvedName resolved = scope_resolve(r, scope, use);
	const PointerVector *parts = &use->name.parts;

	/* A field may have a value of its own, such as in a row that the statement builds. */
	while (resolved.field_count > 0 && resolved.value.fields != NULL)
	{
		const ResolvedColumn *field = relation_find(
			r, resolved.value.fields, symbol_at(parts, parts->count - resolved.field_count));

		if (field == NULL || field->name == NULL)
			break;
		resolved = (ResolvedName){field->value, resolved.field_count - 1};
	}
	provenance_add(r->work, &r->named, resolved.value.provenance);
	return resolved;
}

/* Returns the provenance of a named window's keys. */
static Provenance *
resolve_window(SqlResolver *r, const NameScope *scope, const SqlUse *use)
{
	for (; scope != NULL; scope = scope->parent)
	{
		const TracedValue *window =
			scope->windows == NULL
				? NULL
				: workspace_get(r->work, scope->windows, symbol_at(&use->name.parts, 0));

		if (window != NULL)
			return window->provenance;
	}
	report_unresolved(r, use->name.span);
	return NULL;
}

/* Whether the name is a variable of a row pattern, as in count(a.*), which uses no column. */
static bool
is_pattern_variable(SqlResolver *r, const NameScope *scope, const SqlName *name)
{
	for (; scope != NULL && name->parts.count == 1; scope = scope->parent)
	{
		if (scope->binding != NULL &&
			workspace_get(r->work, scope->binding, symbol_at(&name->parts, 0)) != NULL)
			return true;
	}
	return false;
}

/* Resolves name.* inside an expression.  The name is a range, or a column that holds a row. */
static Provenance *
resolve_whole_row(SqlResolver *r, const NameScope *scope, const SqlUse *use)
{
	RangeEntry *range;

	if (is_pattern_variable(r, scope, &use->name))
		return NULL;
	range = scope_find_range(r, scope, &use->name);
	return range != NULL ? relation_row_provenance(r, range->relation)
						 : resolve_column(r, scope, use).value.provenance;
}

/*
 * Resolves the subquery of EXISTS, whose values are not used.  A lone star in it is
 * dropped, so that a table with unknown columns is not reported as unresolved.
 */
static void
resolve_exists(SqlResolver *r, const NameScope *scope, const SqlQuery *query)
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

/* Resolves the uses from "first" up to "end", and appends the provenance of each. */
static void
gather_uses(SqlResolver *r, const NameScope *scope, int first, int end, PointerVector *provenances)
{
	check_stack_depth();
	for (int i = first; i < end; i = r->uses[i]->end)
	{
		const SqlUse *use = r->uses[i];
		Provenance *provenance = NULL;
		NameScope inner;

		Assert(use->end > i && use->end <= end);
		switch (use->kind)
		{
			case USE_COLUMN:
				provenance = resolve_column(r, scope, use).value.provenance;
				break;
			case USE_ROW:
				provenance = resolve_whole_row(r, scope, use);
				break;
			case USE_QUERY:
				provenance = relation_row_provenance(r, resolve_query(r, scope, use->query, NULL));
				break;
			case USE_EXISTS:
				resolve_exists(r, scope, use->query);
				break;
			case USE_CALL:
				provenance = call_result(r, call_resolve(r, use));
				break;
			case USE_WINDOW:
				provenance = resolve_window(r, scope, use);
				break;
			case USE_LAMBDA:
			case USE_PATTERN:
				inner = resolve_binding(r, scope, use);
				gather_uses(r, &inner, i + 1, use->end, provenances);
				break;
		}
		provenance_add(r->work, provenances, provenance);
	}
}

/* Returns the values of the fields of ROW(...), if it or a cast around it names them; else NULL. */
static ResolvedRelation *
resolve_fields(SqlResolver *r, const NameScope *scope, const SqlExpr *row)
{
	PointerVector names = row->shape == SHAPE_ROW ? row->field_names : (PointerVector){0};
	ResolvedRelation *fields;

	check_stack_depth();
	if ((row->shape == SHAPE_CAST && !type_row_fields(r, type_of_cast(r, row), &names)) ||
		names.count != row->elements.count || names.count > MAX_DATASET_COLUMNS)
		return NULL;
	fields = relation_new(r, names.count);
	for (int i = 0; i < names.count; i++)
	{
		TracedValue value = resolve_value(r, scope, row->elements.items[i]);

		/* A cast renames the fields of the rows inside it too, and we do not follow that. */
		relation_add_named(r, fields, symbol_at(&names, i), derived_value(value.provenance));
	}
	return fields;
}

/* Resolves an expression.  Only a plain column can be a copy. */
TracedValue
resolve_value(SqlResolver *r, const NameScope *scope, const SqlExpr *expr)
{
	PointerVector provenances = {0};
	ResolvedRelation *fields;

	if (expr->elements.count > 0 && (fields = resolve_fields(r, scope, expr)) != NULL)
		return (TracedValue){.provenance = relation_row_provenance(r, fields), .fields = fields};
	if (expr->shape == SHAPE_COLUMN)
	{
		ResolvedName resolved = resolve_column(r, scope, r->uses[expr->first]);

		return resolved.field_count == 0 ? resolved.value
										 : derived_value(resolved.value.provenance);
	}
	gather_uses(r, scope, expr->first, expr->end, &provenances);
	return derived_value(provenance_combine(r->work, &provenances));
}

static void
gather_expressions(SqlResolver *r, const NameScope *scope, const PointerVector *exprs,
				   PointerVector *provenances)
{
	for (int i = 0; i < exprs->count; i++)
	{
		const SqlExpr *expr = exprs->items[i];

		gather_uses(r, scope, expr->first, expr->end, provenances);
	}
}

/* Resolves the expressions, and returns their combined provenance. */
Provenance *
resolve_values(SqlResolver *r, const NameScope *scope, const PointerVector *exprs)
{
	PointerVector provenances = {0};

	gather_expressions(r, scope, exprs, &provenances);
	return provenance_combine(r->work, &provenances);
}

/* Resolves expressions that choose or order rows, and records their columns as indirect. */
void
resolve_conditions(SqlResolver *r, const NameScope *scope, const PointerVector *exprs)
{
	gather_expressions(r, scope, exprs, &r->indirect);
}

/* Expands a bare star, from the nearest FROM clause. */
static void
add_all_columns(SqlResolver *r, const NameScope *scope, ResolvedRelation *into)
{
	while (scope->clause == NULL)
	{
		scope = scope->parent;
		Assert(scope != NULL);
	}
	from_expand_star(r, scope->clause, into);
}

/* Appends a column for each field of a row type.  Returns false if the type is not a known row. */
static bool
add_row_fields(SqlResolver *r, const char *type, Provenance *provenance, ResolvedRelation *into)
{
	PointerVector names = {0};

	if (!type_row_fields(r, type, &names))
		return false;
	for (int i = 0; i < names.count; i++)
		relation_add_named(r, into, symbol_at(&names, i), derived_value(provenance));
	return true;
}

/* Expands (expression).*. A cast to a row type tells the fields; otherwise adds a placeholder. */
static void
add_value_star(SqlResolver *r, const NameScope *scope, const SqlExpr *star, ResolvedRelation *into)
{
	TracedValue value = resolve_value(r, scope, star);

	if (star->type.length == 0 || !add_row_fields(r, type_of_cast(r, star), value.provenance, into))
		relation_add(r, into, (ResolvedColumn){.value = value});
}

/* Expands name.*, where the name is a range or a column that holds a row. */
static void
add_named_star(SqlResolver *r, const NameScope *scope, const SqlUse *use, ResolvedRelation *into)
{
	const RangeEntry *range = scope_find_range(r, scope, &use->name);
	const ResolvedRelation *fields;
	ResolvedName resolved;

	if (range != NULL)
	{
		for (int i = 0; i < range->relation->count; i++)
		{
			workspace_step(r->work);
			if (!r->dialect->star_omits_using_keys || range->columns == NULL ||
				!range->columns[i].is_hidden)
				relation_add(r, into, range->relation->columns[i]);
		}
		return;
	}
	resolved = resolve_column(r, scope, use);
	fields = resolved.field_count == 0 ? resolved.value.fields : NULL;
	for (int i = 0; fields != NULL && i < fields->count; i++)
		relation_add(r, into, fields->columns[i]);
	if (fields == NULL &&
		!add_row_fields(r, type_of_name(r, resolved, &use->name), resolved.value.provenance, into))
		relation_add(r, into,
					 (ResolvedColumn){.value = derived_value(resolved.value.provenance),
									  .is_opaque = resolved.value.provenance == NULL});
}

/* Expands any of the three kinds of star. */
static void
add_star(SqlResolver *r, const NameScope *scope, const SqlExpr *star, ResolvedRelation *into)
{
	if (star->shape == SHAPE_STAR)
		add_all_columns(r, scope, into);
	else if (star->shape == SHAPE_NAMED_STAR)
		add_named_star(r, scope, r->uses[star->first], into);
	else if (star->elements.count == 0)
		add_value_star(r, scope, star, into);
	/* ROW(a, b).* gives one column for each element. */
	for (int i = 0; star->shape == SHAPE_VALUE_STAR && i < star->elements.count; i++)
		relation_add_named(r, into, NULL, resolve_value(r, scope, star->elements.items[i]));
}

/* Expands a star and applies its aliases.  Reports it as unresolved if it leaves a placeholder. */
static void
add_star_item(SqlResolver *r, const NameScope *scope, const SqlItem *item, ResolvedRelation *into)
{
	int placeholders_before = into->placeholder_count;
	ResolvedRelation *columns = item->star_names.count > 0 ? relation_new(r, 0) : into;

	add_star(r, scope, item->expr, columns);
	if (columns != into)
	{
		columns = relation_renamed(r, columns, &item->star_names, item->expr->span);
		for (int i = 0; i < columns->count; i++)
			relation_add(r, into, columns->columns[i]);
	}
	if (into->placeholder_count == placeholders_before)
		return;
	report_unresolved(r, item->expr->span);
	for (int i = into->count - 1, left = into->placeholder_count - placeholders_before; left > 0;
		 i--)
	{
		if (into->columns[i].name == NULL)
		{
			provenance_add(r->work, &r->uncertain, into->columns[i].value.provenance);
			left--;
		}
	}
}

/* Returns the outputs of a select list or a RETURNING list. */
ResolvedRelation *
resolve_items(SqlResolver *r, const NameScope *scope, const PointerVector *items)
{
	ResolvedRelation *outputs = relation_new(r, items->count);

	for (int i = 0; i < items->count; i++)
	{
		const SqlItem *item = items->items[i];
		const SqlExpr *expr = item->expr;
		SqlSymbol *name = item->name != NULL ? item->name : expr->label;

		if (expr->shape >= SHAPE_STAR)
			add_star_item(r, scope, item, outputs);
		else if (expr->shape == SHAPE_QUERY && name == NULL &&
				 r->dialect->names_columns_after_functions)
		{
			/* A scalar subquery gives the output the name of its own column. */
			ResolvedRelation *inner = resolve_query(r, scope, r->uses[expr->first]->query, NULL);

			relation_add_named(r, outputs, inner->columns[0].name,
							   derived_value(relation_row_provenance(r, inner)));
		}
		else
			relation_add_named(r, outputs, name, resolve_value(r, scope, expr));
	}
	return outputs;
}

/* Returns the columns of one row of VALUES, or of the right side of SET (a, b) = ... */
ResolvedRelation *
resolve_row(SqlResolver *r, const NameScope *scope, const SqlExpr *row)
{
	ResolvedRelation *columns;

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
