/*
 * entry.h
 *		What the index holds of one dataset, definition or page, read from the tables.
 *
 * The same reading serves the index and a hit's highlights.  Nothing here asks who is calling.
 */
#ifndef CATALOG_ENTRY_H
#define CATALOG_ENTRY_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"

#include "search/words.h"

/* What a factor is when nothing is known of it. */
#define NEUTRAL_FACTOR 0.5

typedef enum EntryField
{
	FIELD_NAME,
	FIELD_PATH,
	FIELD_DESCRIPTION,
	FIELD_COMMENT,
	FIELD_TAG,
	FIELD_TERM,
	FIELD_SYNONYM,
	FIELD_BODY,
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
	SHOWN_FACETS,

	/* Other names that a filter may use, and what rights are asked about. */
	FACET_SCHEMA_PATH = SHOWN_FACETS,
	FACET_DOMAIN_ALIAS,
	FACET_SPACE_REF
} SearchFacet;

/* A facet's value is a string whose first byte is the facet. */
#define FACET_BYTE(facet) ((char) ('a' + (facet)))
#define FACET_OF(value) ((SearchFacet) ((value)[0] - 'a'))

typedef struct SearchEntry
{
	int64 key;
	TextSpan ref;
	TextSpan name;
	const char *entity;
	const char *connection; /* NULL unless it is a dataset */
	TextSpan *path;
	int path_length;
	TextSpan type;
	TextSpan description; /* the written one, or else the source's comment */
	List *tags;
	bool removed;
	bool is_curated;

	FieldText *texts;
	int text_count;
	int text_capacity;

	/* Facets' values, in two groups because many entries have the same ones in each. */
	List *location_facets;
	List *curated_facets;

	/* Read only for the index. */
	int64 calls;
	double quality;
	double completeness;
	TimestampTz changed_at; /* 0 unless it was seen to change */
} SearchEntry;

/* Empty text is left out. */
extern void entry_add_text(SearchEntry *entry, EntryField field, TextSpan text);
extern List *facet_list_append(List *values, SearchFacet facet, TextSpan text);

#endif
