/*
 * resolve_function.c
 *		Works out the columns of UNNEST, of other functions in FROM, and of MATCH_RECOGNIZE
 *		and PIVOT.
 *
 * Where the columns cannot be listed, the result has a "placeholder": a nameless entry that
 * stands for any number of them (resolver.h).
 */
#include "postgres.h"

#include "sqlparse/lexer.h"
#include "sqlparse/resolver.h"

static SqlSymbol *
function_name(const SqlFrom *from)
{
	return symbol_at(&from->name.parts, from->name.parts.count - 1);
}

/*
 * Applies a function's column aliases, and appends the column of WITH ORDINALITY.  That
 * column takes the last alias, if there are enough.
 */
static ResolvedRelation *
finish_function(SqlResolver *r, const SqlFrom *from, ResolvedRelation *result)
{
	PointerVector aliases = from->column_aliases;
	const char *default_name = r->dialect->ordinality_column;
	SqlSymbol *ordinality = default_name != NULL ? symbol_of(r->work, default_name) : NULL;

	if (from->has_ordinality &&
		aliases.count > (r->dialect->has_partial_alias_lists ? Max(result->count, 1) : 0))
	{
		ordinality = symbol_at(&aliases, aliases.count - 1);
		aliases.count--;
	}
	result = relation_renamed(r, result, &aliases, from->span);

	/* Assume that the aliases name all of the function's columns, so drop the placeholder. */
	if (aliases.count > 0 && result->placeholder_count > 0)
	{
		result->count = result->known_count;
		result->placeholder_count = 0;
	}
	if (from->has_ordinality)
		relation_add_named(r, result, ordinality, (TracedValue){0});
	return result;
}

/*
 * Resolves a call in FROM if it means one routine whose columns the session knows, and otherwise
 * returns NULL.  Each column comes from the routine's own column and from all the arguments.
 */
static ResolvedRelation *
resolve_known_routine(SqlResolver *r, const NameScope *scope, const SqlFrom *from)
{
	const SqlExpr *call = from->arguments.items[0];
	const ResolvedCall *resolved;
	const ResolvedRelation *returned;
	ResolvedRelation *result;
	Provenance *arguments;

	if (from->columns.count > 0 || call->first == call->end ||
		r->uses[call->first]->kind != USE_CALL)
		return NULL;
	resolved = call_resolve(r, r->uses[call->first]);
	if (resolved->routines.count != 1)
		return NULL;
	returned = table_relation(r, resolved->routines.items[0]);
	if (returned->placeholder_count > 0 ||
		from->column_aliases.count > returned->count + from->has_ordinality)
		return NULL;
	arguments =
		resolve_value(r, scope, &(SqlExpr){.first = call->first + 1, .end = call->end}).provenance;
	provenance_add(r->work, &r->named, arguments);
	result = relation_new(r, returned->count);
	for (int i = 0; i < returned->count; i++)
	{
		SqlSymbol *name = returned->columns[i].name;
		PointerVector inputs = {0};

		if (returned->count == 1 && name == function_name(from) && from->alias != NULL)
			name = from->alias;
		provenance_add(r->work, &inputs, returned->columns[i].value.provenance);
		provenance_add(r->work, &inputs, arguments);
		relation_add_named(r, result, name, derived_value(provenance_combine(r->work, &inputs)));
	}
	return finish_function(r, from, result);
}

/*
 * Resolves a plain call, JSON_TABLE or XMLTABLE.  The columns are those that it declares,
 * or those that the dialect lists for the function, or else a placeholder.
 */
static ResolvedRelation *
resolve_call(SqlResolver *r, const NameScope *scope, const SqlFrom *from)
{
	TracedValue value = derived_value(resolve_values(r, scope, &from->arguments));
	ResolvedRelation *result = relation_new(r, from->columns.count);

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
		relation_add(r, result, (ResolvedColumn){.value = value});
	provenance_add(r->work, &r->named, value.provenance);
	return finish_function(r, from, result);
}

/*
 * Appends the columns of one argument of UNNEST, or a placeholder if its type is not
 * known.  The type is looked up only if "needs_type" is set.
 */
static void
add_unnested(SqlResolver *r, const NameScope *scope, const SqlExpr *argument, bool needs_type,
			 ResolvedRelation *into)
{
	const char *type = NULL;
	PointerVector names = {0};
	Provenance *provenance;

	if (needs_type && argument->shape == SHAPE_COLUMN)
	{
		const SqlUse *use = r->uses[argument->first];
		ResolvedName resolved = scope_resolve(r, scope, use);

		provenance = resolved.value.provenance;
		provenance_add(r->work, &r->named, provenance);
		type = type_of_name(r, resolved, &use->name);
	}
	else
		provenance = resolve_value(r, scope, argument).provenance;
	if (needs_type && argument->shape == SHAPE_CAST)
		type = type_of_cast(r, argument);
	if (!type_unnested_columns(r, type, &names))
	{
		relation_add(r, into, (ResolvedColumn){.value = derived_value(provenance)});
		return;
	}
	for (int i = 0; i < names.count; i++)
		relation_add_named(r, into, symbol_at(&names, i), derived_value(provenance));
}

/*
 * Resolves UNNEST or ROWS FROM, which differ in that only UNNEST has a from->name.
 *
 * An argument of unknown type may give one column or several, and starts as a placeholder.
 * The number of column aliases can settle that.  If there is one alias for each column and
 * placeholder, each placeholder is one column.  If there are more aliases and only one
 * placeholder, it takes all the extra ones.
 */
static ResolvedRelation *
resolve_unnest(SqlResolver *r, const NameScope *scope, const SqlFrom *from)
{
	ResolvedRelation *result = relation_new(r, from->arguments.count);
	bool needs_type = from->arguments.count > 1 || from->column_aliases.count == 0;
	ResolvedRelation *sized;
	int extra_aliases;

	for (int i = 0; i < from->arguments.count; i++)
		add_unnested(r, scope, from->arguments.items[i], needs_type, result);
	extra_aliases = from->column_aliases.count - from->has_ordinality - result->count;
	if (r->dialect->has_scalar_unnest && extra_aliases < 0 && from->name.parts.count > 0)
		extra_aliases = 0;
	if (extra_aliases < 0 || (extra_aliases > 0 && result->placeholder_count != 1))
		return finish_function(r, from, result);

	sized = relation_new(r, result->count + extra_aliases);
	sized->has_fields = r->dialect->has_scalar_unnest && result->count == 1;
	for (int i = 0; i < result->count; i++)
	{
		SqlSymbol *name = NULL;

		if (r->dialect->has_scalar_unnest && from->name.parts.count > 0)
			name = result->count == 1 && from->alias != NULL ? from->alias : function_name(from);
		for (int n = result->columns[i].name == NULL ? extra_aliases + 1 : 1; n > 0; n--)
			relation_add_named(r, sized, name, result->columns[i].value);
	}
	return finish_function(r, from, sized);
}

/*
 * Returns the result of Trino's table function exclude_columns: its input without the listed
 * columns.  The workspace's map serves as the set of listed names; "r" is just a non-NULL
 * value.
 */
static ResolvedRelation *
exclude_columns(SqlResolver *r, const ResolvedRelation *input, const SqlFrom *from)
{
	ResolvedRelation *result = relation_new(r, input->count);

	for (int i = 0; i < from->columns.count; i++)
		*workspace_slot(r->work, from, symbol_at(&from->columns, i)) = r;
	for (int i = 0; i < input->count; i++)
	{
		if (workspace_get(r->work, from, input->columns[i].name) == NULL)
			relation_add(r, result, input->columns[i]);
		else
			provenance_add(r->work, &r->named, input->columns[i].value.provenance);
	}
	return result;
}

/*
 * Resolves TABLE(f(...)).  We know only Trino's built-in exclude_columns and sequence.  Any
 * other function belongs to a connector and may read anything, so it is reported as
 * unresolved.
 */
static ResolvedRelation *
resolve_table_function(SqlResolver *r, const NameScope *scope, const SqlFrom *from)
{
	ResolvedRelation *result = relation_new(r, 1);

	resolve_conditions(r, scope, &from->arguments);
	for (int i = 0; i < from->tables.count; i++)
	{
		const SqlFrom *table = from->tables.items[i];
		FromClause *clause = NEW(r->work, FromClause);
		ResolvedRelation *input = resolve_single_item(r, scope, table, clause);
		NameScope inner = from_scope(scope, clause);

		resolve_conditions(r, &inner, &table->partition);
		resolve_conditions(r, &inner, &table->order);
		if (from->is_built_in && from->tables.count == 1)
			return exclude_columns(r, input, from);
		relation_mark_uncertain(r, input);
	}
	if (from->is_built_in)
		relation_add_named(r, result, symbol_of(r->work, "sequential_number"), (TracedValue){0});
	else
	{
		report_unresolved(r, from->name.span);
		relation_add(r, result, (ResolvedColumn){.is_opaque = true});
	}
	return result;
}

/*
 * Resolves the PARTITION BY or ORDER BY of MATCH_RECOGNIZE, or the GROUP BY of PIVOT, and appends
 * the keys to the result if "are_shown".  So that no name is appended twice, the workspace's map
 * records each under the owner &into->count.  "into" itself cannot be the owner, because
 * relation_find uses that address.
 */
static void
add_keys(SqlResolver *r, const NameScope *scope, const PointerVector *keys, bool are_shown,
		 ResolvedRelation *into)
{
	for (int i = 0; i < keys->count; i++)
	{
		const SqlExpr *key = keys->items[i];
		TracedValue value = resolve_value(r, scope, key);

		provenance_add(r->work, &r->indirect, value.provenance);
		if (are_shown && key->label != NULL &&
			workspace_get(r->work, &into->count, key->label) == NULL)
		{
			*workspace_slot(r->work, &into->count, key->label) = r;
			relation_add_named(r, into, key->label, value);
		}
	}
}

/*
 * Resolves MATCH_RECOGNIZE.  Its columns are the partition keys and the measures; ALL ROWS
 * PER MATCH adds the sort keys and the rest of the input.
 */
static ResolvedRelation *
resolve_pattern(SqlResolver *r, const NameScope *outer, const SqlFrom *from)
{
	FromClause *clause = NEW(r->work, FromClause);
	ResolvedRelation *input = resolve_single_item(r, outer, from->input, clause);
	NameScope rows = from_scope(outer, clause);
	NameScope matches = resolve_binding(r, &rows, from->variables);
	ResolvedRelation *result = relation_new(r, 0);

	add_keys(r, &rows, &from->partition, true, result);
	add_keys(r, &rows, &from->order, from->has_all_rows, result);
	resolve_conditions(r, &matches, &from->conditions);
	for (int i = 0; i < from->measures.count; i++)
	{
		const SqlItem *measure = from->measures.items[i];

		relation_add_named(r, result, measure->name,
						   derived_value(resolve_value(r, &matches, measure->expr).provenance));
	}
	for (int i = 0; from->has_all_rows && i < input->count; i++)
	{
		if (workspace_get(r->work, &result->count, input->columns[i].name) == NULL)
			relation_add(r, result, input->columns[i]);
	}
	return result;
}

/* Returns the name of the column that PIVOT makes for one value and one aggregate. */
static SqlSymbol *
pivot_column_name(SqlResolver *r, const SqlItem *value, const SqlItem *aggregate)
{
	SqlSpan span =
		value->name != NULL ? (SqlSpan){value->name->text, value->name->length} : value->expr->span;
	size_t suffix = aggregate->name != NULL ? aggregate->name->length + 1 : 0;
	char *name = workspace_alloc(r->work, span.length + suffix + 1);

	memcpy(name, span.start, span.length);
	if (aggregate->name != NULL)
		snprintf(name + span.length, suffix + 1, "_%s", aggregate->name->text);
	return symbol_of_name(r->work, name);
}

/*
 * Resolves PIVOT.  Its columns are the keys of its GROUP BY, and then one for each value and
 * aggregate.  Such a column comes from its aggregate and from the columns after FOR.
 */
static ResolvedRelation *
resolve_pivot(SqlResolver *r, const NameScope *outer, const SqlFrom *from)
{
	FromClause *clause = NEW(r->work, FromClause);
	ResolvedRelation *result = relation_new(r, 0);
	PointerVector aggregates = {0};
	NameScope rows;
	Provenance *key;

	resolve_single_item(r, outer, from->input, clause);
	rows = from_scope(outer, clause);
	add_keys(r, &rows, &from->partition, true, result);
	key = resolve_values(r, &rows, &from->conditions);
	for (int i = 0; i < from->measures.count; i++)
	{
		const SqlItem *aggregate = from->measures.items[i];
		PointerVector inputs = {0};

		provenance_add(r->work, &inputs, resolve_value(r, &rows, aggregate->expr).provenance);
		provenance_add(r->work, &inputs, key);
		vector_add(r->work, &aggregates, provenance_combine(r->work, &inputs));
	}
	for (int i = 0; i < from->pivot_values.count; i++)
	{
		const SqlItem *value = from->pivot_values.items[i];

		resolve_value(r, &rows, value->expr);
		for (int j = 0; j < from->measures.count; j++)
			relation_add_named(r, result, pivot_column_name(r, value, from->measures.items[j]),
							   derived_value(aggregates.items[j]));
	}
	return result;
}

/*
 * Returns the columns of a function in FROM.  For FROM_UNNEST and FROM_FUNCTION, the
 * column aliases have been applied; for the other kinds, the caller applies them.
 */
ResolvedRelation *
resolve_function(SqlResolver *r, const NameScope *scope, const SqlFrom *from)
{
	if (from->kind == FROM_UNNEST)
		return resolve_unnest(r, scope, from);
	if (from->kind == FROM_FUNCTION)
	{
		ResolvedRelation *known = resolve_known_routine(r, scope, from);

		return known != NULL ? known : resolve_call(r, scope, from);
	}
	if (from->kind == FROM_PIVOT)
		return resolve_pivot(r, scope, from);
	if (from->kind == FROM_PATTERN)
		return resolve_pattern(r, scope, from);
	Assert(from->kind == FROM_TABLE_FUNCTION);
	return resolve_table_function(r, scope, from);
}
