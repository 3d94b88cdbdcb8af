/*
 * resolve_function.c
 *		The columns of UNNEST, of functions in FROM, and of MATCH_RECOGNIZE.
 */
#include "postgres.h"

#include "sqlparse/lexer.h"
#include "sqlparse/resolver.h"

static Symbol *
function_name(const SqlFrom *from)
{
	return symbol_at(&from->name.parts, from->name.parts.count - 1);
}

/* Adds WITH ORDINALITY's column and applies the aliases, of which the last is then its own. */
static Relation *
finish_function(Resolver *r, const SqlFrom *from, Relation *result)
{
	Vector aliases = from->column_aliases;
	const char *default_name = r->dialect->ordinality_column;
	Symbol *ordinality = default_name != NULL ? symbol_of(r->work, default_name) : NULL;

	if (from->has_ordinality &&
		aliases.count > (r->dialect->has_partial_alias_lists ? Max(result->count, 1) : 0))
		ordinality = symbol_at(&aliases, --aliases.count);
	result = relation_renamed(r, result, &aliases, from->span);

	/* A function's aliases are taken to be all of its columns. */
	if (aliases.count > 0 && result->gap_count > 0)
	{
		result->count = result->known_count;
		result->gap_count = 0;
	}
	if (from->has_ordinality)
		relation_add_named(r, result, ordinality, (Value){0});
	return result;
}

static Relation *
resolve_call(Resolver *r, const Scope *scope, const SqlFrom *from)
{
	Value value = derived(resolve_values(r, scope, &from->arguments));
	Relation *result = relation_new(r, from->columns.count);

	for (int i = 0; i < from->columns.count; i++)
		relation_add_named(r, result, symbol_at(&from->columns, i), value);
	for (const FunctionColumns *known = r->dialect->function_columns;
		 result->count == 0 && known != NULL && known->functions != NULL; known++)
	{
		const char *const *columns = known->columns;

		if (!sql_word_in(function_name(from)->text, known->functions))
			continue;
		if (columns[0] == NULL)
			relation_add_named(r, result, from->alias ? from->alias : function_name(from), value);
		for (int j = 0; j < 2 && columns[j] != NULL; j++)
			relation_add_named(r, result, symbol_of(r->work, columns[j]), value);
	}
	if (result->count == 0)
		relation_add(r, result, (Column){.value = value});
	origins_add(r->work, &r->named, value.origin);
	return finish_function(r, from, result);
}

/* Adds its columns if its type is known, or else a gap. */
static void
add_unnested(Resolver *r, const Scope *scope, const SqlExpr *argument, bool needs_type,
			 Relation *into)
{
	const char *type = NULL;
	Vector names = {0};
	Origin *origin;

	if (needs_type && argument->shape == SHAPE_COLUMN)
	{
		const SqlUse *use = r->uses[argument->first];
		Meaning meaning = scope_resolve(r, scope, use);

		origin = meaning.value.origin;
		origins_add(r->work, &r->named, origin);
		type = type_of_meaning(r, meaning, &use->name);
	}
	else
		origin = resolve_value(r, scope, argument).origin;
	if (needs_type && argument->shape == SHAPE_CAST)
		type = type_of_cast(r, argument);
	if (!type_unnested_columns(r, type, &names))
	{
		relation_add(r, into, (Column){.value = derived(origin)});
		return;
	}
	for (int i = 0; i < names.count; i++)
		relation_add_named(r, into, symbol_at(&names, i), derived(origin));
}

/*
 * An argument of unknown type makes one column or more.  The count of aliases
 * tells how many, if there is only one such argument or if each makes just one.
 */
static Relation *
resolve_unnest(Resolver *r, const Scope *scope, const SqlFrom *from)
{
	Relation *result = relation_new(r, from->arguments.count);
	bool needs_type = from->arguments.count > 1 || from->column_aliases.count == 0;
	Relation *sized;
	int spare;

	for (int i = 0; i < from->arguments.count; i++)
		add_unnested(r, scope, from->arguments.items[i], needs_type, result);
	spare = from->column_aliases.count - from->has_ordinality - result->count;
	if (r->dialect->has_scalar_unnest && spare < 0 && from->name.parts.count > 0)
		spare = 0;
	if (spare < 0 || (spare > 0 && result->gap_count != 1))
		return finish_function(r, from, result);

	sized = relation_new(r, result->count + spare);
	sized->has_fields = r->dialect->has_scalar_unnest && result->count == 1;
	for (int i = 0; i < result->count; i++)
	{
		Symbol *name = NULL;

		if (r->dialect->has_scalar_unnest && from->name.parts.count > 0)
			name = result->count == 1 && from->alias != NULL ? from->alias : function_name(from);
		for (int n = result->columns[i].name == NULL ? spare + 1 : 1; n > 0; n--)
			relation_add_named(r, sized, name, result->columns[i].value);
	}
	return finish_function(r, from, sized);
}

static Relation *
exclude_columns(Resolver *r, const Relation *input, const SqlFrom *from)
{
	Relation *result = relation_new(r, input->count);

	for (int i = 0; i < from->columns.count; i++)
		*index_slot(r->work, from, symbol_at(&from->columns, i)) = r;
	for (int i = 0; i < input->count; i++)
	{
		if (index_get(r->work, from, input->columns[i].name) == NULL)
			relation_add(r, result, input->columns[i]);
		else
			origins_add(r->work, &r->named, input->columns[i].value.origin);
	}
	return result;
}

/* What a connector's function reads, and what it returns, only the connector knows. */
static Relation *
resolve_table_function(Resolver *r, const Scope *scope, const SqlFrom *from)
{
	Relation *result = relation_new(r, 1);

	resolve_conditions(r, scope, &from->arguments);
	for (int i = 0; i < from->tables.count; i++)
	{
		const SqlFrom *table = from->tables.items[i];
		Frame *frame = NEW(r->work, Frame);
		Relation *input = resolve_alone(r, scope, table, frame);
		Scope inner = frame_scope(scope, frame);

		resolve_conditions(r, &inner, &table->partition);
		resolve_conditions(r, &inner, &table->order);
		if (from->is_built_in && from->tables.count == 1)
			return exclude_columns(r, input, from);
		relation_doubt(r, input);
	}
	if (from->is_built_in)
		relation_add_named(r, result, symbol_of(r->work, "sequential_number"), (Value){0});
	else
	{
		report_unresolved(r, from->name.span);
		relation_add(r, result, (Column){.is_opaque = true});
	}
	return result;
}

/* The index notes which are shown already, under the result's count. */
static void
add_pattern_keys(Resolver *r, const Scope *scope, const Vector *keys, bool are_shown,
				 Relation *into)
{
	for (int i = 0; i < keys->count; i++)
	{
		const SqlExpr *key = keys->items[i];
		Value value = resolve_value(r, scope, key);

		origins_add(r->work, &r->indirect, value.origin);
		if (are_shown && key->label != NULL && index_get(r->work, &into->count, key->label) == NULL)
		{
			*index_slot(r->work, &into->count, key->label) = r;
			relation_add_named(r, into, key->label, value);
		}
	}
}

static Relation *
resolve_pattern(Resolver *r, const Scope *outer, const SqlFrom *from)
{
	Frame *frame = NEW(r->work, Frame);
	Relation *input = resolve_alone(r, outer, from->input, frame);
	Scope rows = frame_scope(outer, frame);
	Scope matches = resolve_binding(r, &rows, from->variables);
	Relation *result = relation_new(r, 0);

	add_pattern_keys(r, &rows, &from->partition, true, result);
	add_pattern_keys(r, &rows, &from->order, from->has_all_rows, result);
	resolve_conditions(r, &matches, &from->conditions);
	for (int i = 0; i < from->measures.count; i++)
	{
		const SqlItem *measure = from->measures.items[i];

		relation_add_named(r, result, measure->name,
						   derived(resolve_value(r, &matches, measure->expr).origin));
	}
	for (int i = 0; from->has_all_rows && i < input->count; i++)
	{
		if (index_get(r->work, &result->count, input->columns[i].name) == NULL)
			relation_add(r, result, input->columns[i]);
	}
	return result;
}

/* UNNEST and PostgreSQL's functions come with their aliases applied. */
Relation *
resolve_function(Resolver *r, const Scope *scope, const SqlFrom *from)
{
	if (from->kind == FROM_UNNEST)
		return resolve_unnest(r, scope, from);
	if (from->kind == FROM_FUNCTION)
		return resolve_call(r, scope, from);
	if (from->kind == FROM_PATTERN)
		return resolve_pattern(r, scope, from);
	return resolve_table_function(r, scope, from);
}
