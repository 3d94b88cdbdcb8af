/*
 * collection.c
 *		The items of a list or map aspect, indexed by key.
 */
#include "postgres.h"

#include "curation/collection.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "json/jsonb_values.h"

AspectCollection *
collection_open(const AspectKind *aspect, Jsonb *value, MemoryContext context)
{
	MemoryContext caller = MemoryContextSwitchTo(context);
	AspectCollection *collection = palloc(sizeof(AspectCollection));
	bool is_map = aspect->shape == SHAPE_MAP;
	List *parts;

	*collection = (AspectCollection){aspect, context, NIL, map_create()};
	MemoryContextSwitchTo(caller);
	if (value == NULL)
		return collection;

	parts = is_map ? object_members(&value->root) : aspect_items(aspect, value);
	for (int i = 0; i < list_length(parts); i++)
	{
		void *part = list_nth(parts, i);

		if (is_map)
			collection_put(collection, ((JsonbMember *) part)->key,
						   jsonb_of_value(&((JsonbMember *) part)->value));
		else
			collection_put(collection, aspect_item_key(aspect, part), part);
	}
	return collection;
}

Jsonb *
collection_get(const AspectCollection *collection, const char *key)
{
	const KeyedItem *item = map_get(collection->by_key, key);

	return item == NULL ? NULL : item->value;
}

void
collection_put(AspectCollection *collection, const char *key, const Jsonb *value)
{
	MemoryContext caller = MemoryContextSwitchTo(collection->context);
	KeyedItem *item = map_get(collection->by_key, key);
	Jsonb *copy = jsonb_copy(value); /* copy first: "value" may be the item freed below */

	if (item == NULL)
	{
		item = palloc0(sizeof(KeyedItem));
		item->key = pstrdup(key);
		map_put(collection->by_key, item->key, item);
		collection->items = lappend(collection->items, item);
	}
	if (item->value != NULL)
		pfree(item->value);
	item->value = copy;
	MemoryContextSwitchTo(caller);
}

Jsonb *
collection_value(const AspectCollection *collection)
{
	bool is_map = collection->aspect->shape == SHAPE_MAP;
	JsonbBuilder out = {0};
	Jsonb *value;

	(is_map ? build_object : build_array)(&out, NULL);
	for (int i = 0; i < list_length(collection->items); i++)
	{
		const KeyedItem *item = list_nth(collection->items, i);

		if (item->value != NULL)
			build_jsonb(&out, is_map ? item->key : NULL, item->value);
	}
	value = build_finish(&out);
	return JB_ROOT_COUNT(value) == 0 ? NULL : value;
}
