/*
 * collection.h
 *		The items of a list or map aspect, indexed by key.
 *
 * An aspect is one jsonb value of an entity, such as its list of tags. Changing a jsonb value
 * means rebuilding it.  A collection lets many changes to one aspect take constant time each,
 * and rebuilds the value once.
 */
#ifndef CATALOG_COLLECTION_H
#define CATALOG_COLLECTION_H

#include "base/string_map.h"
#include "curation/aspects.h"

typedef struct KeyedItem
{
	const char *key;
	Jsonb *value; /* NULL once removed; if it is added again, it keeps its position */
} KeyedItem;

typedef struct AspectCollection
{
	const AspectKind *aspect;
	MemoryContext context;
	List *items; /* KeyedItems, in the order of the list */
	StringMap *by_key;
} AspectCollection;

/* Make a collection of a value's items, in the given context.  The value may be NULL. */
extern AspectCollection *collection_open(const AspectKind *aspect, Jsonb *value,
										 MemoryContext context);

/* Return an item, or NULL.  It is valid only until the next collection_put with its key. */
extern Jsonb *collection_get(const AspectCollection *collection, const char *key);

/* Store a copy of an item under its key.  A NULL value removes the item. */
extern void collection_put(AspectCollection *collection, const char *key, const Jsonb *value);

/* Build the aspect's value from the items.  Returns NULL if there are none. */
extern Jsonb *collection_value(const AspectCollection *collection);

#endif
