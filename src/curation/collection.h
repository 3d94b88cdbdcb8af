/*
 * collection.h
 *		A list or map aspect, taken apart so that many changes to it cost no more than one each.
 */
#ifndef CATALOG_COLLECTION_H
#define CATALOG_COLLECTION_H

#include "base/string_map.h"
#include "curation/aspects.h"

typedef struct KeyedItem
{
	const char *key;
	Jsonb *value; /* NULL once it is dropped; it keeps its place in case it returns */
} KeyedItem;

typedef struct Collection
{
	const Aspect *aspect;
	MemoryContext context;
	List *items;
	StringMap *by_key;
} Collection;

/* It lives in the given context, and copies what is put into it. */
extern Collection *collection_open(const Aspect *aspect, Jsonb *value, MemoryContext context);
extern Jsonb *collection_get(const Collection *collection, const char *key);
extern void collection_put(Collection *collection, const char *key, const Jsonb *value);

/* NULL if it is empty. */
extern Jsonb *collection_value(const Collection *collection);

#endif
