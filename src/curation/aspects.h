/*
 * aspects.h
 *		The kinds of aspect, and the references inside their values.
 *
 * An aspect is one named, versioned jsonb value that is written on an entity, such as its
 * description or its tags.  A link is a reference to another entity inside such a value.
 */
#ifndef CATALOG_ASPECTS_H
#define CATALOG_ASPECTS_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

#include "text/utf8.h"

/* The kinds of entity that aspects are written on, as bits. */
typedef enum AspectScope
{
	SCOPE_DATASET = 1 << 0,
	SCOPE_COLUMN = 1 << 1,
	SCOPE_DEFINITION = 1 << 2,
	SCOPE_PAGE = 1 << 3
} AspectScope;

/* Whether an aspect's value is one item, an array of items, or an object of them by key. */
typedef enum AspectShape
{
	SHAPE_SINGLE,
	SHAPE_LIST,
	SHAPE_MAP
} AspectShape;

/* What an aspect's items refer to. */
typedef enum AspectLinks
{
	LINKS_NONE,
	LINKS_TAGS,		   /* each item is a tag's name */
	LINKS_DEFINITIONS, /* each item's "ref" names a definition */
	LINKS_DATA,		   /* each item's "ref" names a dataset or column */
	LINKS_CITATIONS	   /* each item's "ref" names anything, or is a DataHub URN */
} AspectLinks;

/* The description of one kind of aspect. */
typedef struct AspectKind
{
	const char *name;
	int scopes; /* where catalog_apply may write it, as AspectScope bits; 0 if it may not */
	AspectShape shape;
	const char *key; /* the member that identifies an item; NULL if the item is a string */
	AspectLinks links;
	bool has_reads; /* each item lists under "reads" the datasets that its SQL reads */
} AspectKind;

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
	ASPECT_DEFINITION, /* a definition's name, slug and so on: its "record" (see records.h) */
	ASPECT_PAGE,	   /* a page's record; its items are in its member "references" */

	/* These belong to definitions and pages. */
	ASPECT_PARENT,
	ASPECT_STATUS,
	ASPECT_ASSETS,
	ASPECT_MAPPINGS,
	ASPECT_QUALITY_CHECKS, /* a data product's rules */
	ASPECT_COUNT
} AspectId;

extern const AspectKind aspects[ASPECT_COUNT];

/* For example, ASPECT(TAGS). */
#define ASPECT(id) (&aspects[ASPECT_##id])

/* Raises an error for an unknown name. */
extern const AspectKind *aspect_named(const char *name);

/* Return the items of a value, which must not be a map.  A single value is its own only item. */
extern List *aspect_items(const AspectKind *aspect, Jsonb *value);

/* Return the value with its items replaced, or NULL if that leaves it empty. */
extern Jsonb *aspect_with_items(const AspectKind *aspect, Jsonb *value, List *items);

/* Return the string that identifies an item within its list.  A tag's is in lower case. */
extern char *aspect_item_key(const AspectKind *aspect, Jsonb *item);

/* Return the reference or DataHub URN that an item links to. */
extern char *aspect_item_link(const AspectKind *aspect, Jsonb *item);

/* Return the links that "after" has and "before" lacks. A NULL "before" gives them all. */
extern List *aspect_links_gained(const AspectKind *aspect, Jsonb *before, Jsonb *after);

/* Returns the same link, a replacement for it, or NULL to drop the item. */
typedef const char *(*LinkMapper)(void *argument, const char *link);

/* Pass each link through a mapper.  Of items that end up with the same link, the first stays. */
extern Jsonb *aspect_map_links(const AspectKind *aspect, Jsonb *value, LinkMapper map,
							   void *argument);

/* Pass the references in each item's "reads" through a mapper.  The mapper must not return NULL. */
extern Jsonb *aspect_map_reads(const AspectKind *aspect, Jsonb *value, LinkMapper map,
							   void *argument);

/* Return the reference of the tag with this name. */
extern char *tag_ref(const char *name);

static inline bool
link_is_urn(const char *link)
{
	return starts_with(link, "urn:li:");
}

#endif
