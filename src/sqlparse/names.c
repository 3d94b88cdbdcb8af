/*
 * names.c
 *		What a name means in a scope.
 *
 * Of a dotted name, the longest start that is a column wins, and the rest are
 * fields of it.  Lookups go through the index, so a FROM's length costs nothing.
 */
#include "postgres.h"

#include "sqlparse/lexer.h"
#include "sqlparse/resolver.h"
#include "text/utf8.h"

/* What was passed on the way outwards that could have had a bare name. */
typedef struct Search
{
	const Field *gap;
	bool has_more_gaps;
	Range *range; /* that a qualifier named, and that lacks the column */
} Search;

typedef enum Outcome
{
	NOT_HERE,
	FOUND,
	UNDECIDED
} Outcome;

Range *
frame_add_range(Resolver *r, Frame *frame, Symbol *name, Relation *relation)
{
	Range *range = NEW(r->work, Range);

	range->name = name;
	range->relation = relation;
	range->position = frame->ranges.count;
	vector_add(r->work, &frame->ranges, range);
	if (name != NULL)
	{
		void **slot = index_slot(r->work, &frame->ranges, name);

		range->namesake = *slot;
		*slot = range;
	}
	return range;
}

/* They count as of the latest range, and are in an array as well as in the list. */
FieldList
frame_add_fields(Resolver *r, Frame *frame, Relation *relation)
{
	int count = relation->count;
	Field *fields;

	if (count == 0)
		return (FieldList){0};
	fields = workspace_alloc(r->work, count * sizeof(Field));
	for (int i = 0; i < count; i++)
	{
		void **slot = index_slot(r->work, frame, relation->columns[i].name);

		fields[i].column = &relation->columns[i];
		fields[i].position = frame->ranges.count - 1;
		fields[i].next = i + 1 < count ? &fields[i + 1] : NULL;
		fields[i].namesake = *slot;
		*slot = &fields[i];
	}
	return (FieldList){fields, &fields[count - 1]};
}

/* Adds what a star gives, and returns "into". */
Relation *
frame_columns(Resolver *r, const Frame *frame, Relation *into)
{
	for (const Field *field = frame->fields.head; field != NULL; field = field->next)
	{
		workspace_step(r->work);
		if (!field->is_hidden)
			relation_add(r, into, *field->column);
	}
	return into;
}

/* A NULL name finds a gap. */
Field *
frame_find_field(Resolver *r, const Scope *scope, const Symbol *name, bool *is_shared)
{
	Field *found = NULL;

	*is_shared = false;
	for (Field *field = index_get(r->work, scope->frame, name);
		 field != NULL && field->position >= scope->first && !*is_shared; field = field->namesake)
	{
		workspace_step(r->work);
		while (field->namesake != NULL && field->namesake->is_hidden)
			field->namesake = field->namesake->namesake;
		if (field->is_hidden || field->position >= scope->end)
			continue;
		*is_shared = found != NULL;
		found = field;
	}
	return found;
}

static Range *
frame_find_range(Resolver *r, const Scope *scope, Symbol *const *parts, int count)
{
	int name_parts = r->dialect->name_parts;

	if (count > name_parts)
		return NULL;
	for (Range *range = index_get(r->work, &scope->frame->ranges, parts[count - 1]);
		 range != NULL && range->position >= scope->first; range = range->namesake)
	{
		workspace_step(r->work);
		if (range->position < scope->end &&
			(count == 1 || (range->table != NULL && !range->has_alias &&
							memcmp(&range->table->parts[name_parts - count], parts,
								   count * sizeof(Symbol *)) == 0)))
			return range;
	}
	return NULL;
}

Range *
scope_find_range(Resolver *r, const Scope *scope, const SqlName *name)
{
	Range *range = NULL;

	for (; scope != NULL && range == NULL; scope = scope->parent)
	{
		if (scope->frame != NULL)
			range = frame_find_range(r, scope, (Symbol **) name->parts.items, name->parts.count);
	}
	return range;
}

/* No table lists these. */
static bool
is_system_column(const Resolver *r, const Symbol *name)
{
	const char *names = r->dialect->system_columns;
	const char *prefix = r->dialect->system_column_prefix;

	return (names != NULL && sql_word_in(name->text, names)) ||
		   (prefix != NULL && starts_with(name->text, prefix));
}

static Outcome
find_in_range(Resolver *r, Range *range, Symbol *name, Value *value)
{
	const Column *column = relation_find(r, range->relation, name);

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
	return gap_value(r, column, name, value) ? FOUND : UNDECIDED;
}

static Outcome
find_qualified(Resolver *r, const Scope *scope, const SqlUse *use, Search *search, Meaning *meaning)
{
	Symbol *const *parts = (Symbol *const *) use->name.parts.items;
	int count = use->name.parts.count;

	for (int length = Min(count, r->dialect->name_parts + 1); length >= Max(use->least_parts, 2);
		 length--)
	{
		Range *range = frame_find_range(r, scope, parts, length - 1);
		Outcome outcome;

		if (range == NULL)
			continue;
		if (search->range == NULL)
			search->range = range;
		/* Two tables of different schemas may share a name, and then the column decides. */
		while ((outcome = find_in_range(r, range, parts[length - 1], &meaning->value)) ==
				   NOT_HERE &&
			   length == 2 && range->namesake != NULL && range->namesake->position >= scope->first)
			range = range->namesake;
		if (outcome == FOUND && length == 2 && range->namesake != NULL &&
			range->namesake->position >= scope->first && range->relation->gap_count > 0)
			return UNDECIDED;
		meaning->field_count = count - length;
		if (outcome != NOT_HERE)
			return outcome;
	}
	return NOT_HERE;
}

static Outcome
find_bare(Resolver *r, const Scope *scope, Symbol *name, Search *search, Value *value)
{
	bool is_shared;
	const Field *field = frame_find_field(r, scope, name, &is_shared);

	if (field != NULL)
	{
		*value = field->column->value;
		return is_shared || search->gap != NULL ? UNDECIDED : FOUND;
	}
	if (is_system_column(r, name) && scope->end - scope->first == 1)
		return find_in_range(r, scope->frame->ranges.items[scope->first], name, value);
	field = frame_find_field(r, scope, NULL, &is_shared);
	if (field != NULL)
	{
		search->has_more_gaps |= is_shared || search->gap != NULL;
		search->gap = field;
	}
	return NOT_HERE;
}

/* Where there is a gap, a name that no column has means one of those.  Else we are out of date. */
static void
doubt_scopes(Resolver *r, const Scope *scope, Symbol *name, const Search *search)
{
	if (search->range != NULL)
	{
		relation_doubt(r, search->range->relation);
		return;
	}
	for (; scope != NULL; scope = scope->parent)
	{
		Frame *frame = scope->frame;
		bool is_shared;
		const Field *field;

		if (frame == NULL)
			continue;
		if ((field = frame_find_field(r, scope, name, &is_shared)) != NULL)
			origins_add(r->work, &r->doubted, field->column->value.origin);
		for (int *next = search->gap != NULL && !is_shared ? &frame->doubted_gaps
														   : &frame->doubted_ranges;
			 *next < frame->ranges.count; ++*next)
		{
			Relation *relation = ((Range *) frame->ranges.items[*next])->relation;

			if (relation->gap_count > 0 || next == &frame->doubted_ranges)
				relation_doubt(r, relation);
		}
	}
}

/* In PostgreSQL a table's name is also a value: its row. */
static bool
find_whole_row(Resolver *r, const Scope *scope, const SqlName *name, Value *value)
{
	Range *range = r->dialect->has_whole_row_references ? scope_find_range(r, scope, name) : NULL;

	if (range != NULL)
		*value = derived(relation_whole(r, range->relation));
	return range != NULL;
}

Meaning
scope_resolve(Resolver *r, const Scope *innermost, const SqlUse *whole)
{
	SqlUse use = *whole;
	Search search = {0};
	Outcome outcome = NOT_HERE;
	Meaning meaning = {0};

	for (const Scope *scope = innermost; scope != NULL && outcome == NOT_HERE;
		 scope = scope->parent)
	{
		Symbol *first = symbol_at(&use.name.parts, 0);

		workspace_step(r->work);
		if (scope->binding != NULL && index_get(r->work, scope->binding, first) != NULL)
		{
			if (scope->binding->kind == USE_LAMBDA)
				return (Meaning){0};
			if (use.name.parts.count > 1)
			{
				use.name.parts.items++;
				use.name.parts.count--;
			}
		}
		else if (scope->outputs != NULL)
		{
			const Column *output = relation_find(r, scope->outputs, first);
			SqlName qualifier = {.parts = {use.name.parts.items, 1, 1}};

			if (output != NULL && output->name != NULL &&
				(use.name.parts.count == 1 || scope_find_range(r, scope, &qualifier) == NULL))
				return (Meaning){output->value, use.name.parts.count - 1};
		}
		else if (scope->frame != NULL &&
				 (outcome = find_qualified(r, scope, &use, &search, &meaning)) == NOT_HERE &&
				 use.least_parts == 1)
		{
			outcome = find_bare(r, scope, first, &search, &meaning.value);
			meaning.field_count = use.name.parts.count - 1;
		}
	}

	if (outcome == NOT_HERE && search.range == NULL)
	{
		meaning.field_count = 0;
		if (find_whole_row(r, innermost, &use.name, &meaning.value))
			return meaning;
		meaning.field_count = use.name.parts.count - 1;
		if (search.gap != NULL && !search.has_more_gaps &&
			gap_value(r, search.gap->column, symbol_at(&use.name.parts, 0), &meaning.value))
			outcome = FOUND;
	}
	if (outcome == FOUND)
		return meaning;
	report_unresolved(r, use.name.span);
	doubt_scopes(r, innermost, symbol_at(&use.name.parts, 0), &search);
	return (Meaning){0};
}
