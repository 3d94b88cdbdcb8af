/*
 * entry.h
 *		A search entry: the searchable text and facets of one dataset, definition or page.
 *
 * entry_reader.c reads entries from the tables, both to index them and to show them as hits.
 */
#ifndef CATALOG_ENTRY_H
#define CATALOG_ENTRY_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"
#include "storage/itemptr.h"

#include "search/words.h"

/* The value of a ranking factor about which nothing is known. */
#define NEUTRAL_FACTOR 0.5

/* Where a text comes from.  Fields have different weights, and are highlighted separately. */
typedef enum EntryField
{
	FIELD_NAME,
	FIELD_PATH,
	FIELD_DESCRIPTION, /* written in the catalog */
	FIELD_COMMENT,	   /* read from the source */
	FIELD_TAG,
	FIELD_TERM, /* the name of a glossary term */
	FIELD_SYNONYM,
	FIELD_BODY, /* a page's body, or a definition's formula */
	FIELD_COLUMN,
	FIELD_COLUMN_DESCRIPTION,
	FIELD_COLUMN_COMMENT,
	FIELD_COLUMN_TAG,
	FIELD_COLUMN_TERM,
	FIELD_COUNT
} EntryField;

typedef struct FieldText
{
	TextSpan text;
	EntryField field;
} FieldText;

typedef enum SearchFacet
{
	FACET_ENTITY,
	FACET_CONNECTION,
	FACET_SCHEMA,
	FACET_TYPE,
	FACET_TAGS,
	FACET_OWNER,
	FACET_DOMAIN,
	FACET_CLASSIFICATION,
	FACET_CLASS,
	SHOWN_FACETS, /* how many facets a search reports */

	/*
	 * The rest are not reported. FACET_SCHEMA_PATH lets a filter name a schema by its dotted path,
	 * and FACET_DOMAIN_ALIAS a domain by its slug or reference. FACET_SPACE_REF is the reference of
	 * the dataset's schema or database, for access checks.
	 */
	FACET_SCHEMA_PATH = SHOWN_FACETS,
	FACET_DOMAIN_ALIAS,
	FACET_SPACE_REF
} SearchFacet;

/* A facet value is stored as a string whose first byte identifies the facet. */
#define FACET_BYTE(facet) ((char) ('a' + (facet)))
#define FACET_OF(value) ((SearchFacet) ((value)[0] - 'a'))

/*
 * The tuple ids of a dataset's row and of an entry's row in "subject".  They save a hit the search
 * of two indexes.  A row may have moved since, so readers check its key and fall back to the index.
 */
typedef struct EntryRows
{
	ItemPointerData dataset;
	ItemPointerData subject; /* invalid if the entry has never had an aspect */
} EntryRows;

typedef struct SearchEntry
{
	int64 key; /* see keys.h */
	TextSpan ref;
	TextSpan name;
	const char *entity;
	const char *connection; /* NULL unless it is a dataset */
	TextSpan *path;
	int path_length;
	TextSpan class; /* without a text, unless it is a dataset */
	TextSpan type;
	TextSpan description; /* the curated one, or else the source's comment */
	List *tags;
	bool removed; /* the dataset is gone from its source */
	EntryRows rows;

	/* All of its searchable text. */
	FieldText *texts;
	int text_count;
	int text_capacity;

	/*
	 * Its facet values. location_facets has the entity, connection, schema, class and type.
	 * curated_facets has the tags, owners, domain and classification. Many entries share each list,
	 * so a segment stores it only once.
	 */
	List *location_facets;
	List *curated_facets;

	/*
	 * The inputs of the static score (see static_score.h). They are read only when the entry is
	 * being indexed.
	 */
	int64 calls;
	double quality;
	double completeness;
	TimestampTz changed_at; /* 0 if it has not changed since it was first cataloged */
} SearchEntry;

/* Add searchable text to an entry, unless it is empty.  The text is not copied. */
extern void entry_add_text(SearchEntry *entry, EntryField field, TextSpan text);

/* Append a copy of the text to a list of facet values. */
extern List *facet_list_append(List *values, SearchFacet facet, TextSpan text);

#endif
