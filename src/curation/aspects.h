/*
 * aspects.h
 *		The aspects, and the references inside their values.
 */
#ifndef CATALOG_ASPECTS_H
#define CATALOG_ASPECTS_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

#include "text/utf8.h"

typedef enum Scope
{
	SCOPE_DATASET = 1 << 0,
	SCOPE_COLUMN = 1 << 1,
	SCOPE_DEFINITION = 1 << 2,
	SCOPE_PAGE = 1 << 3
} Scope;

typedef enum Shape
{
	SHAPE_SINGLE,
	SHAPE_LIST,
	SHAPE_MAP
} Shape;

/* What the value, or each item of its list, refers to. */
typedef enum Links
{
	LINKS_NONE,
	LINKS_TAGS,		   /* by name */
	LINKS_DEFINITIONS, /* by "ref", as are the following */
	LINKS_DATA,		   /* datasets and columns */
	LINKS_CITATIONS	   /* anything; the list is the value's "references" */
} Links;

typedef struct Aspect
{
	const char *name;
	int scopes; /* where an apply may write it; 0 if it is a part of a definition or page */
	Shape shape;
	const char *key; /* the member that tells a list's items apart; NULL for tags */
	Links links;
	bool may_name_data; /* its items list under "reads" the datasets that their text names */
} Aspect;

typedef enum AspectId
{
	ASPECT_DESCRIPTION,
	ASPECT_TAGS,
	ASPECT_GLOSSARY_TERMS,
	ASPECT_OWNERS,
	ASPECT_DOMAIN,
	ASPECT_CUSTOM_PROPERTIES,
	ASPECT_STRUCTURED_PROPERTIES,
	ASPECT_DOCUMENTATION,
	ASPECT_CLASSIFICATION,
	ASPECT_CURATED_QUERIES,
	ASPECT_INCIDENTS,
	ASPECT_CONTEXT_DOCUMENTS,
	ASPECT_DEFINITION, /* a definition exists while this has a value */
	ASPECT_PAGE,	   /* and a page while this has */
	ASPECT_PARENT,
	ASPECT_STATUS,
	ASPECT_ASSETS,
	ASPECT_MAPPINGS,
	ASPECT_QUALITY_CHECKS,
	ASPECT_COUNT
} AspectId;

extern const Aspect aspects[ASPECT_COUNT];

#define ASPECT(id) (&aspects[ASPECT_##id])

extern const Aspect *aspect_named(const char *name);

/* The items of a value that has links or "reads"; a single value is its own only item. */
extern List *aspect_items(const Aspect *aspect, Jsonb *value);

/* The value with these items instead.  NULL if nothing is left of it. */
extern Jsonb *aspect_with_items(const Aspect *aspect, Jsonb *value, List *items);

extern char *aspect_item_key(const Aspect *aspect, Jsonb *item);

/* The reference, or the DataHub URN, that an item holds. */
extern char *aspect_item_link(const Aspect *aspect, Jsonb *item);

/* Those that "after" holds and "before" does not. */
extern List *aspect_links_gained(const Aspect *aspect, Jsonb *before, Jsonb *after);

/* Gives its argument, another reference, or NULL to drop the item. */
typedef const char *(*LinkMapper)(void *argument, const char *link);
extern Jsonb *aspect_map_links(const Aspect *aspect, Jsonb *value, LinkMapper map, void *argument);

/* The same for what the items read, of which none is dropped. */
extern Jsonb *aspect_map_reads(const Aspect *aspect, Jsonb *value, LinkMapper map, void *argument);

extern char *tag_ref(const char *name);

static inline bool
link_is_urn(const char *link)
{
	return starts_with(link, "urn:li:");
}

#endif
