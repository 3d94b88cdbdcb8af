/*
 * scopes.c
 *		Finds the column or the table that a name means in a chain of scopes.
 *
 * In a dotted name, the longest prefix that names a column wins, and the other parts are
 * fields of that column.  Names are looked up in the workspace's map, so a long FROM
 * clause does not slow a lookup down.
 *
 * A "range" is an item of a FROM clause, and a "placeholder" stands for those of its columns
 * that we cannot list.  See resolver.h.
 */
#include "postgres.h"

#include "sqlparse/lexer.h"
#include "sqlparse/variables.h"
#include "text/utf8.h"

/* What a lookup has passed so far, on its way from the innermost scope outwards. */
typedef struct NameSearch
{
	/* The last placeholder passed.  An unqualified name may be among its unknown columns. */
	const FromColumn *placeholder;
	bool has_more_placeholders; /* more than one placeholder was passed */
	RangeEntry *range;			/* the first range that the name's qualifier matched */
} NameSearch;

typedef enum LookupOutcome
{
	NOT_HERE, /* go on to the next scope */
	FOUND,
	UNDECIDED /* stop: the name may be here, but we cannot tell what it means */
} LookupOutcome;

/*
 * Appends a range to the clause.  Unqualified names find its columns only after
 * from_add_columns.
 */
RangeEntry *
from_add_range(SqlResolver *r, FromClause *clause, SqlSymbol *name, ResolvedRelation *relation)
{
	RangeEntry *range = NEW(r->work, RangeEntry);

	range->name = name;
	range->relation = relation;
	range->position = clause->ranges.count;
	vector_add(r->work, &clause->ranges, range);
	if (name != NULL)
	{
		void **slot = workspace_slot(r->work, &clause->ranges, name);

		range->same_name = *slot;
		*slot = range;
	}
	return range;
}

/*
 * Makes the relation's columns visible to unqualified names, as part of the clause's latest
 * range.  Returns them as a list.  Its nodes are allocated as one array, so head[i] is column
 * i.
 */
FromColumnList
from_add_columns(SqlResolver *r, FromClause *clause, ResolvedRelation *relation)
{
	int count = relation->count;
	FromColumn *columns;

	Assert(clause->ranges.count > 0);
	if (count == 0)
		return (FromColumnList){0};
	columns = workspace_alloc(r->work, count * sizeof(FromColumn));
	for (int i = 0; i < count; i++)
	{
		void **slot = workspace_slot(r->work, clause, relation->columns[i].name);

		columns[i].column = &relation->columns[i];
		columns[i].position = clause->ranges.count - 1;
		columns[i].next = i + 1 < count ? &columns[i + 1] : NULL;
		columns[i].same_name = *slot;
		*slot = &columns[i];
	}
	return (FromColumnList){columns, &columns[count - 1]};
}

/* Appends the columns that a bare star gives, and returns "into". */
ResolvedRelation *
from_expand_star(SqlResolver *r, const FromClause *clause, ResolvedRelation *into)
{
	for (const FromColumn *from_column = clause->columns.head; from_column != NULL;
		 from_column = from_column->next)
	{
		workspace_step(r->work);
		if (!from_column->is_hidden)
			relation_add(r, into, *from_column->column);
	}
	return into;
}

/*
 * Returns a column of this name among the scope's ranges, or NULL, and says whether there
 * is more than one.  A NULL name finds a placeholder.  Outer scopes are not searched.
 */
FromColumn *
from_find_column(SqlResolver *r, const NameScope *scope, const SqlSymbol *name, bool *is_ambiguous)
{
	FromColumn *found = NULL;

	Assert(scope->clause != NULL && scope->end <= scope->clause->ranges.count);
	*is_ambiguous = false;
	for (FromColumn *from_column = workspace_get(r->work, scope->clause, name);
		 from_column != NULL && from_column->position >= scope->first && !*is_ambiguous;
		 from_column = from_column->same_name)
	{
		workspace_step(r->work);

		/* Unlink hidden columns, or a long chain of USING joins would take quadratic time. */
		while (from_column->same_name != NULL && from_column->same_name->is_hidden)
			from_column->same_name = from_column->same_name->same_name;
		if (from_column->is_hidden || from_column->position >= scope->end)
			continue;
		*is_ambiguous = found != NULL;
		found = from_column;
	}
	return found;
}

/*
 * Returns the range of this scope that a qualifier of "count" parts names, or NULL.  A
 * qualifier with several parts can name only a table without an alias.
 */
static RangeEntry *
from_find_range(SqlResolver *r, const NameScope *scope, SqlSymbol *const *parts, int count)
{
	int name_parts = r->dialect->name_parts;

	if (count > name_parts)
		return NULL;
	for (RangeEntry *range = workspace_get(r->work, &scope->clause->ranges, parts[count - 1]);
		 range != NULL && range->position >= scope->first; range = range->same_name)
	{
		workspace_step(r->work);
		if (range->position < scope->end &&
			(count == 1 || (range->table != NULL && !range->has_alias &&
							memcmp(&range->table->parts[name_parts - count], parts,
								   count * sizeof(SqlSymbol *)) == 0)))
			return range;
	}
	return NULL;
}

/* Returns the range that a qualifier names in the nearest scope that has one, or NULL. */
RangeEntry *
scope_find_range(SqlResolver *r, const NameScope *scope, const SqlName *name)
{
	RangeEntry *range = NULL;

	for (; scope != NULL && range == NULL; scope = scope->parent)
	{
		if (scope->clause != NULL)
			range = from_find_range(r, scope, (SqlSymbol **) name->parts.items, name->parts.count);
	}
	return range;
}

/* Whether this is a hidden column, such as ctid, which no table lists. */
static bool
is_system_column(const SqlResolver *r, const SqlSymbol *name)
{
	const char *names = r->dialect->system_columns;
	const char *prefix = r->dialect->system_column_prefix;

	return (names != NULL && sql_word_in(name->text, names)) ||
		   (prefix != NULL && starts_with(name->text, prefix));
}

/* Looks for a column in one range, and sets *value if it is found. */
static LookupOutcome
find_in_range(SqlResolver *r, RangeEntry *range, SqlSymbol *name, TracedValue *value)
{
	const ResolvedColumn *column = relation_find(r, range->relation, name);

	if (column != NULL)
	{
		*value = column->value;
		return column->name != NULL ? FOUND : UNDECIDED;
	}
	if (range->table != NULL && is_system_column(r, name))
	{
		*value = table_unlisted_column(r, range->table, name);
		return FOUND;
	}
	if (range->relation->has_fields)
	{
		*value = range->relation->columns[0].value;
		return FOUND;
	}
	column = relation_find(r, range->relation, NULL);
	if (column == NULL)
		return NOT_HERE;
	return placeholder_value(r, column, name, value) ? FOUND : UNDECIDED;
}

/* Tries to read the name as qualifier.column in one scope, with the longest qualifier first. */
static LookupOutcome
find_qualified(SqlResolver *r, const NameScope *scope, const SqlUse *use, NameSearch *search,
			   ResolvedName *resolved)
{
	SqlSymbol *const *parts = (SqlSymbol *const *) use->name.parts.items;
	int count = use->name.parts.count;

	for (int length = Min(count, r->dialect->name_parts + 1);
		 length >= Max(use->min_column_parts, 2); length--)
	{
		RangeEntry *range = from_find_range(r, scope, parts, length - 1);
		LookupOutcome outcome;

		if (range == NULL)
			continue;
		if (search->range == NULL)
			search->range = range;

		/* Tables of different schemas may share a name.  Then the one with the column is meant. */
		while (
			(outcome = find_in_range(r, range, parts[length - 1], &resolved->value)) == NOT_HERE &&
			length == 2 && range->same_name != NULL && range->same_name->position >= scope->first)
			range = range->same_name;
		/* A range with unknown columns may lack this one, and its namesake may then have it. */
		if (outcome == FOUND && length == 2 && range->same_name != NULL &&
			range->same_name->position >= scope->first && range->relation->placeholder_count > 0)
			return UNDECIDED;
		resolved->field_count = count - length;
		if (outcome != NOT_HERE)
			return outcome;
	}
	return NOT_HERE;
}

/*
 * Looks for an unqualified column in one scope.  The outcome is UNDECIDED if two ranges
 * have it, or if a placeholder in an inner scope might have it too.
 */
static LookupOutcome
find_bare(SqlResolver *r, const NameScope *scope, SqlSymbol *name, NameSearch *search,
		  TracedValue *value)
{
	bool is_ambiguous;
	const FromColumn *from_column = from_find_column(r, scope, name, &is_ambiguous);

	if (from_column != NULL)
	{
		*value = from_column->column->value;
		return is_ambiguous || search->placeholder != NULL ? UNDECIDED : FOUND;
	}
	if (is_system_column(r, name) && scope->end - scope->first == 1)
		return find_in_range(r, scope->clause->ranges.items[scope->first], name, value);
	from_column = from_find_column(r, scope, NULL, &is_ambiguous);
	if (from_column != NULL)
	{
		search->has_more_placeholders |= is_ambiguous || search->placeholder != NULL;
		search->placeholder = from_column;
	}
	return NOT_HERE;
}

/*
 * Marks as uncertain whatever an unresolved name may have meant.  That is the range that its
 * qualifier named, if there is one.  Otherwise it is any column of that name, and the ranges
 * with placeholders.  If the name is ambiguous, or the search passed no placeholder that could
 * hold it, every range in scope is marked.
 */
static void
mark_scopes_uncertain(SqlResolver *r, const NameScope *scope, SqlSymbol *name,
					  const NameSearch *search)
{
	if (search->range != NULL)
	{
		relation_mark_uncertain(r, search->range->relation);
		return;
	}
	for (; scope != NULL; scope = scope->parent)
	{
		FromClause *clause = scope->clause;
		bool is_ambiguous;
		const FromColumn *from_column;

		if (clause == NULL)
			continue;
		if ((from_column = from_find_column(r, scope, name, &is_ambiguous)) != NULL)
			provenance_add(r->work, &r->uncertain, from_column->column->value.provenance);
		for (int *next = search->placeholder != NULL && !is_ambiguous
							 ? &clause->uncertain_placeholders
							 : &clause->uncertain_ranges;
			 *next < clause->ranges.count; ++*next)
		{
			ResolvedRelation *relation = ((RangeEntry *) clause->ranges.items[*next])->relation;

			if (relation->placeholder_count > 0 || next == &clause->uncertain_ranges)
				relation_mark_uncertain(r, relation);
		}
	}
}

/* In a dialect that allows it, reads a table's name as the value of its whole row. */
static bool
find_whole_row(SqlResolver *r, const NameScope *scope, const SqlName *name, TracedValue *value)
{
	RangeEntry *range =
		r->dialect->has_whole_row_references ? scope_find_range(r, scope, name) : NULL;

	if (range != NULL)
		*value = (TracedValue){.provenance = relation_row_provenance(r, range->relation),
							   .fields = range->relation};
	return range != NULL;
}

/*
 * Resolves the name of a column, from the innermost scope outwards.  If that fails,
 * reports the name as unresolved and returns a value without provenance.
 */
ResolvedName
scope_resolve(SqlResolver *r, const NameScope *innermost, const SqlUse *written)
{
	SqlUse use = *written;
	NameSearch search = {0};
	LookupOutcome outcome = NOT_HERE;
	ResolvedName resolved = {0};

	for (const NameScope *scope = innermost; scope != NULL && outcome == NOT_HERE;
		 scope = scope->parent)
	{
		SqlSymbol *first = symbol_at(&use.name.parts, 0);

		workspace_step(r->work);
		if (scope->binding != NULL && workspace_get(r->work, scope->binding, first) != NULL)
		{
			/* A lambda's parameter is no column.  A pattern variable only qualifies one. */
			if (scope->binding->kind == USE_LAMBDA)
				return (ResolvedName){0};
			if (use.name.parts.count > 1)
			{
				use.name.parts.items++;
				use.name.parts.count--;
			}
		}
		else if (scope->outputs != NULL)
		{
			const ResolvedColumn *output = relation_find(r, scope->outputs, first);
			SqlName qualifier = {.parts = {use.name.parts.items, 1, 1}};

			if (output != NULL && output->name != NULL &&
				(use.name.parts.count == 1 || scope_find_range(r, scope, &qualifier) == NULL))
				return (ResolvedName){output->value, use.name.parts.count - 1};
		}
		else if (scope->clause != NULL &&
				 (outcome = find_qualified(r, scope, &use, &search, &resolved)) == NOT_HERE &&
				 use.min_column_parts == 1)
		{
			outcome = find_bare(r, scope, first, &search, &resolved.value);
			resolved.field_count = use.name.parts.count - 1;
		}
	}

	/* No known column has the name.  It may be a variable, a whole row, or in the only placeholder.
	 */
	if (outcome == NOT_HERE && search.range == NULL)
	{
		if (variable_read(r, &use.name, &resolved))
			return resolved;
		resolved.field_count = 0;
		if (find_whole_row(r, innermost, &use.name, &resolved.value))
			return resolved;
		resolved.field_count = use.name.parts.count - 1;
		if (search.placeholder != NULL && !search.has_more_placeholders &&
			placeholder_value(r, search.placeholder->column, symbol_at(&use.name.parts, 0),
							  &resolved.value))
			outcome = FOUND;
	}
	if (outcome == FOUND)
		return resolved;
	report_unresolved(r, use.name.span);
	mark_scopes_uncertain(r, innermost, symbol_at(&use.name.parts, 0), &search);
	return (ResolvedName){0};
}
