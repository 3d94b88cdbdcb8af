/*
 * aspects.h
 *		What its curation adds to an entry.
 */
#ifndef CATALOG_SEARCH_ASPECTS_H
#define CATALOG_SEARCH_ASPECTS_H

#include "base/string_map.h"
#include "search/entry.h"

/* The columns of the dataset that is being read. */
typedef struct EntryColumns
{
	TextSpan *names;
	TextSpan *comments; /* or descriptions, once those were read */
	int count;
	StringMap *by_name;
} EntryColumns;

typedef struct AspectReader AspectReader;

extern AspectReader *aspects_begin(void);

/* It reads nothing unless entry->is_curated, and clears that if there is nothing to read. */
extern void aspects_read(AspectReader *reader, SearchEntry *entry, Datum ref,
						 EntryColumns *columns);
extern void aspects_end(AspectReader *reader);

#endif
