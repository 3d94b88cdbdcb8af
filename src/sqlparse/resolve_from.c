/*
 * resolve_from.c
 *		Resolves a FROM clause: its tables, subqueries and joins.
 *
 * Where a function takes "sides", that is an array of two scopes, for the left and the
 * right side of a join.
 *
 * Each item of the clause becomes a "range" (RangeEntry in resolver.h).
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* The clause that an item is added to, and the scopes around that clause. */
typedef struct FromScopes
{
	FromClause *clause;
	const NameScope *outer;	  /* the scope of a subquery that is not lateral */
	const NameScope *lateral; /* where a lateral item looks after the clause itself */
} FromScopes;

static FromColumnList add_item(SqlResolver *r, const FromScopes *scopes, const SqlFrom *from);

static FromColumnList
concatenate(FromColumnList first, FromColumnList second)
{
	if (first.head == NULL || second.head == NULL)
		return first.head != NULL ? first : second;
	first.tail->next = second.head;
	return (FromColumnList){first.head, second.tail};
}

/* Returns one side's value of a join key, and hides that side's column from unqualified names. */
static TracedValue
take_key(SqlResolver *r, const NameScope *side, const SqlName *key)
{
	SqlUse use = {.name = *key, .min_column_parts = 1};
	TracedValue value = scope_resolve(r, side, &use).value;
	bool is_ambiguous;
	FromColumn *from_column = from_find_column(r, side, symbol_at(&key->parts, 0), &is_ambiguous);

	if (from_column != NULL)
		from_column->is_hidden = true;
	provenance_add(r->work, &r->indirect, value.provenance);
	return value;
}

/* Returns the keys of a NATURAL join: the names that both sides have, in the left side's order. */
static PointerVector
natural_keys(SqlResolver *r, const NameScope *sides, FromColumnList left, FromColumnList right)
{
	PointerVector keys = {0};
	int count = 0;
	bool is_ambiguous;

	for (const FromColumn *from_column = right.head; from_column != NULL;
		 from_column = from_column->next)
	{
		FromColumn *match =
			from_column->is_hidden || from_column->column->name == NULL
				? NULL
				: from_find_column(r, &sides[0], from_column->column->name, &is_ambiguous);

		workspace_step(r->work);
		if (match != NULL && !match->is_key)
		{
			match->is_key = true;
			count++;
		}
	}
	for (FromColumn *from_column = left.head; from_column != NULL && keys.count < count;
		 from_column = from_column->next)
	{
		SqlName *key;

		workspace_step(r->work);
		if (!from_column->is_key)
			continue;
		from_column->is_key = false;
		key = NEW(r->work, SqlName);
		vector_add(r->work, &key->parts, from_column->column->name);
		key->span = (SqlSpan){from_column->column->name->text, from_column->column->name->length};
		vector_add(r->work, &keys, key);
	}
	return keys;
}

/* Reports a NATURAL join as unresolved if a side has unknown columns, since any may be a key. */
static void
check_natural_join(SqlResolver *r, const NameScope *sides, SqlSpan span)
{
	FromClause *clause = sides->clause;
	bool is_ambiguous;

	if (from_find_column(r, &sides[0], NULL, &is_ambiguous) == NULL &&
		from_find_column(r, &sides[1], NULL, &is_ambiguous) == NULL)
		return;
	report_unresolved(r, span);
	for (; clause->uncertain_ranges < clause->ranges.count; clause->uncertain_ranges++)
		relation_mark_uncertain(
			r, ((RangeEntry *) clause->ranges.items[clause->uncertain_ranges])->relation);
}

/* Makes one column for each key of USING or NATURAL, from the values of both sides. */
static FromColumnList
merge_keys(SqlResolver *r, const NameScope *sides, const PointerVector *keys, SqlSymbol *alias)
{
	ResolvedRelation *merged = relation_new(r, keys->count);

	for (int i = 0; i < keys->count; i++)
	{
		const SqlName *key = keys->items[i];
		ValueAlternatives alternatives = {0};

		alternatives_add(r->work, &alternatives, take_key(r, &sides[0], key));
		alternatives_add(r->work, &alternatives, take_key(r, &sides[1], key));
		relation_add_named(r, merged, symbol_at(&key->parts, 0),
						   alternatives_value(r->work, &alternatives));
	}
	if (alias != NULL)
		from_add_range(r, sides->clause, alias, merged);
	return from_add_columns(r, sides->clause, merged);
}

/* Adds a chain of joins to the clause.  Returns its columns as a star lists them, keys first. */
static FromColumnList
add_joins(SqlResolver *r, const FromScopes *scopes, const SqlFrom *from)
{
	FromClause *clause = scopes->clause;
	int first = clause->ranges.count;
	FromColumnList columns = add_item(r, scopes, from->input);

	for (int i = 0; i < from->joins.count; i++)
	{
		const SqlJoin *join = from->joins.items[i];
		int middle = clause->ranges.count;
		FromColumnList right = add_item(r, scopes, join->right);
		NameScope sides[] = {{.clause = clause, .first = first, .end = middle},
							 {.clause = clause, .first = middle, .end = clause->ranges.count}};
		NameScope both = {
			.parent = scopes->outer, .clause = clause, .first = first, .end = sides[1].end};
		PointerVector keys = join->keys;

		if (join->is_natural)
		{
			check_natural_join(r, sides, join->span);
			keys = natural_keys(r, sides, columns, right);
		}
		columns = concatenate(columns, right);
		if (keys.count > 0)
			columns = concatenate(merge_keys(r, sides, &keys, join->keys_alias), columns);
		if (join->condition != NULL)
			provenance_add(r->work, &r->indirect,
						   resolve_value(r, &both, join->condition).provenance);
	}
	return columns;
}

/* Adds the input of NEAREST to the clause.  Its conditions see it, and the items before it. */
static FromColumnList
add_nearest(SqlResolver *r, const FromScopes *scopes, const SqlFrom *from)
{
	NameScope before = from_scope(scopes->lateral, scopes->clause);
	FromColumnList columns = add_item(r, scopes, from->input);
	NameScope input = from_scope(&before, scopes->clause);

	input.first = before.end;
	resolve_conditions(r, &input, &from->conditions);
	return columns;
}

/* Adds the tables of joins or of NEAREST to the clause. */
static FromColumnList
add_parts(SqlResolver *r, const FromScopes *scopes, const SqlFrom *from)
{
	return from->kind == FROM_JOINS ? add_joins(r, scopes, from) : add_nearest(r, scopes, from);
}

/* Resolves one item as the only content of an empty clause, and returns its columns. */
ResolvedRelation *
resolve_single_item(SqlResolver *r, const NameScope *outer, const SqlFrom *from, FromClause *clause)
{
	Assert(clause->ranges.count == 0);
	clause->columns = add_item(r, &(FromScopes){clause, outer, outer}, from);
	return from_expand_star(r, clause, relation_new(r, 0));
}

/*
 * Adds an item to the clause, and returns its columns for the caller to link into the
 * clause's list.  Joins with an alias become a single range, which hides the tables
 * inside.
 */
static FromColumnList
add_item(SqlResolver *r, const FromScopes *scopes, const SqlFrom *from)
{
	NameScope lateral = from_scope(scopes->lateral, scopes->clause);
	bool has_parts = from->kind == FROM_JOINS || from->kind == FROM_NEAREST;
	SqlSymbol *name = from->alias;
	ResolvedTable *table = NULL;
	ResolvedRelation *relation;
	RangeEntry *range;
	FromColumnList columns;

	check_stack_depth();
	resolve_conditions(r, scopes->outer, &from->modifiers);
	if (has_parts && from->alias == NULL)
		return add_parts(r, scopes, from);
	if (has_parts)
	{
		FromClause *inner = NEW(r->work, FromClause);

		inner->columns = add_parts(r, &(FromScopes){inner, scopes->outer, &lateral}, from);
		relation = from_expand_star(r, inner, relation_new(r, 0));
	}
	else if (from->kind == FROM_QUERY)
		relation = resolve_query(r, from->is_lateral ? &lateral : scopes->outer, from->query, NULL);
	else if (from->kind != FROM_TABLE)
		relation =
			resolve_function(r, from->kind < FROM_TABLE_FUNCTION ? &lateral : scopes->outer, from);
	else if ((relation = find_cte(r, scopes->outer, &from->name)) == NULL)
	{
		table = table_existing(r, &from->name);
		relation = table_relation(r, table);
		table_read(r, table);
	}

	if (name == NULL && from->name.parts.count > 0)
		name = symbol_at(&from->name.parts, from->name.parts.count - 1);

	/* resolve_function has applied the aliases of these two kinds. */
	if (from->kind != FROM_UNNEST && from->kind != FROM_FUNCTION)
		relation = relation_renamed(r, relation, &from->column_aliases, from->span);
	range = from_add_range(r, scopes->clause, name, relation);
	range->table = table;
	range->has_alias = from->alias != NULL;
	columns = from_add_columns(r, scopes->clause, relation);
	range->columns = columns.head;
	return columns;
}

/* Adds each item of a FROM list to the clause. */
void
resolve_from_list(SqlResolver *r, const NameScope *outer, FromClause *clause,
				  const PointerVector *list)
{
	FromScopes scopes = {clause, outer, outer};

	for (int i = 0; i < list->count; i++)
		clause->columns = concatenate(clause->columns, add_item(r, &scopes, list->items[i]));
}
