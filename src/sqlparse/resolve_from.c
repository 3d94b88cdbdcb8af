/*
 * resolve_from.c
 *		Fills a frame from FROM: tables, subqueries and joins.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* Where an item of FROM stands. */
typedef struct Place
{
	Frame *frame;
	const Scope *outer;	 /* what a plain subquery sees */
	const Scope *beside; /* what a lateral one sees beyond the frame */
} Place;

static FieldList add_item(Resolver *r, const Place *place, const SqlFrom *from);

static FieldList
concatenate(FieldList first, FieldList second)
{
	if (first.head == NULL || second.head == NULL)
		return first.head != NULL ? first : second;
	first.tail->next = second.head;
	return (FieldList){first.head, second.tail};
}

/* The value that one side of a join gives a key, which it then stops offering. */
static Value
take_key(Resolver *r, const Scope *side, const SqlName *key)
{
	SqlUse use = {.name = *key, .least_parts = 1};
	Value value = scope_resolve(r, side, &use).value;
	bool is_shared;
	Field *field = frame_find_field(r, side, symbol_at(&key->parts, 0), &is_shared);

	if (field != NULL)
		field->is_hidden = true;
	origins_add(r->work, &r->indirect, value.origin);
	return value;
}

/* The names that both sides have, in the order of the left. */
static Vector
natural_keys(Resolver *r, const Scope *sides, FieldList left, FieldList right)
{
	Vector keys = {0};
	int count = 0;
	bool is_shared;

	for (const Field *field = right.head; field != NULL; field = field->next)
	{
		Field *match = field->is_hidden || field->column->name == NULL
						   ? NULL
						   : frame_find_field(r, &sides[0], field->column->name, &is_shared);

		workspace_step(r->work);
		if (match != NULL && !match->is_key)
		{
			match->is_key = true;
			count++;
		}
	}
	for (Field *field = left.head; field != NULL && keys.count < count; field = field->next)
	{
		SqlName *key;

		workspace_step(r->work);
		if (!field->is_key)
			continue;
		field->is_key = false;
		key = NEW(r->work, SqlName);
		vector_add(r->work, &key->parts, field->column->name);
		key->span = (Span){field->column->name->text, field->column->name->length};
		vector_add(r->work, &keys, key);
	}
	return keys;
}

/* With a gap on either side, any column of the other may be a key. */
static void
doubt_natural_join(Resolver *r, const Scope *sides, Span span)
{
	Frame *frame = sides->frame;
	bool is_shared;

	if (frame_find_field(r, &sides[0], NULL, &is_shared) == NULL &&
		frame_find_field(r, &sides[1], NULL, &is_shared) == NULL)
		return;
	report_unresolved(r, span);
	for (; frame->doubted_ranges < frame->ranges.count; frame->doubted_ranges++)
		relation_doubt(r, ((Range *) frame->ranges.items[frame->doubted_ranges])->relation);
}

/* Each key becomes one column, made of both sides, and they come first. */
static FieldList
merge_keys(Resolver *r, const Scope *sides, const Vector *keys, Symbol *alias)
{
	Relation *merged = relation_new(r, keys->count);

	for (int i = 0; i < keys->count; i++)
	{
		const SqlName *key = keys->items[i];
		Blend blend = {0};

		blend_add(r->work, &blend, take_key(r, &sides[0], key));
		blend_add(r->work, &blend, take_key(r, &sides[1], key));
		relation_add_named(r, merged, symbol_at(&key->parts, 0), blend_value(r->work, &blend));
	}
	if (alias != NULL)
		frame_add_range(r, sides->frame, alias, merged);
	return frame_add_fields(r, sides->frame, merged);
}

static FieldList
add_joins(Resolver *r, const Place *place, const SqlFrom *from)
{
	Frame *frame = place->frame;
	int first = frame->ranges.count;
	FieldList fields = add_item(r, place, from->input);

	for (int i = 0; i < from->joins.count; i++)
	{
		const SqlJoin *join = from->joins.items[i];
		int middle = frame->ranges.count;
		FieldList right = add_item(r, place, join->right);
		Scope sides[] = {{.frame = frame, .first = first, .end = middle},
						 {.frame = frame, .first = middle, .end = frame->ranges.count}};
		Scope both = {.parent = place->outer, .frame = frame, .first = first, .end = sides[1].end};
		Vector keys = join->keys;

		if (join->is_natural)
		{
			doubt_natural_join(r, sides, join->span);
			keys = natural_keys(r, sides, fields, right);
		}
		fields = concatenate(fields, right);
		if (keys.count > 0)
			fields = concatenate(merge_keys(r, sides, &keys, join->keys_alias), fields);
		if (join->condition != NULL)
			origins_add(r->work, &r->indirect, resolve_value(r, &both, join->condition).origin);
	}
	return fields;
}

/* An item in a frame of its own, which must be empty. */
Relation *
resolve_alone(Resolver *r, const Scope *outer, const SqlFrom *from, Frame *frame)
{
	frame->fields = add_item(r, &(Place){frame, outer, outer}, from);
	return frame_columns(r, frame, relation_new(r, 0));
}

static FieldList
add_item(Resolver *r, const Place *place, const SqlFrom *from)
{
	Scope lateral = frame_scope(place->beside, place->frame);
	Symbol *name = from->alias;
	Table *table = NULL;
	Relation *relation;
	Range *range;
	FieldList fields;

	check_stack_depth();
	resolve_conditions(r, place->outer, &from->samples);
	if (from->kind == FROM_JOINS && from->alias == NULL)
		return add_joins(r, place, from);
	if (from->kind == FROM_JOINS)
	{
		Frame *inner = NEW(r->work, Frame);

		inner->fields = add_joins(r, &(Place){inner, place->outer, &lateral}, from);
		relation = frame_columns(r, inner, relation_new(r, 0));
	}
	else if (from->kind == FROM_QUERY)
		relation = resolve_query(r, from->is_lateral ? &lateral : place->outer, from->query, NULL);
	else if (from->kind != FROM_TABLE)
		relation =
			resolve_function(r, from->kind < FROM_TABLE_FUNCTION ? &lateral : place->outer, from);
	else if ((relation = find_cte(r, place->outer, &from->name)) == NULL)
	{
		table = table_existing(r, &from->name);
		relation = table_relation(r, table);
		if (table != NULL)
			table->is_read = true;
	}

	if (name == NULL && from->name.parts.count > 0)
		name = symbol_at(&from->name.parts, from->name.parts.count - 1);
	if (from->kind != FROM_UNNEST && from->kind != FROM_FUNCTION)
		relation = relation_renamed(r, relation, &from->column_aliases, from->span);
	range = frame_add_range(r, place->frame, name, relation);
	range->table = table;
	range->has_alias = from->alias != NULL;
	fields = frame_add_fields(r, place->frame, relation);
	range->fields = fields.head;
	return fields;
}

void
resolve_from_list(Resolver *r, const Scope *outer, Frame *frame, const Vector *list)
{
	Place place = {frame, outer, outer};

	for (int i = 0; i < list->count; i++)
		frame->fields = concatenate(frame->fields, add_item(r, &place, list->items[i]));
}
