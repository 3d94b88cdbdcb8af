/*
 * aspects.h
 *		Adding curation to a search entry: descriptions, tags, terms, owners and the like.
 *
 * An aspect is one named value of an entity, such as its description or its list of tags.
 */
#ifndef CATALOG_SEARCH_ASPECTS_H
#define CATALOG_SEARCH_ASPECTS_H

#include "base/string_map.h"
#include "search/entry.h"

/* The columns of the dataset that is being read. */
typedef struct EntryColumns
{
	TextSpan *names;
	TextSpan *comments; /* the source's; aspects_read puts curated descriptions in their place */
	int count;
	StringMap *by_name; /* from a name to its item of "comments"; built at first need */
} EntryColumns;

typedef struct AspectReader AspectReader;

/* The reader and its caches live in the current memory context. */
extern AspectReader *aspects_begin(void);

/*
 * Add the aspects of the entity with this reference to its entry, and set entry->rows.subject.
 * "indexed" is what the index has for the entry, or NULL.
 */
extern void aspects_read(AspectReader *reader, SearchEntry *entry, Datum ref,
						 const EntryRows *indexed, EntryColumns *columns);
extern void aspects_end(AspectReader *reader);

#endif
