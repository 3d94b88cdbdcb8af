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
#define NEUTRAL 0.5

typedef enum Field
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
} Field;

typedef struct Passage
{
	Span text;
	Field field;
} Passage;

typedef enum Facet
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
} Facet;

/* A facet's value is a string whose first byte is the facet. */
#define FACET_BYTE(facet) ((char) ('a' + (facet)))
#define FACET_OF(value) ((Facet) ((value)[0] - 'a'))

typedef struct Entry
{
	int64 key;
	Span ref;
	Span name;
	const char *entity;
	const char *connection; /* NULL unless it is a dataset */
	Span *path;
	int path_length;
	Span type;
	Span description; /* the written one, or else the source's comment */
	List *tags;
	bool removed;
	bool is_curated;

	Passage *passages;
	int passage_count;
	int passage_room;

	/* Facets' values, in two groups because many entries have the same ones in each. */
	List *place;
	List *labels;

	/* Read only for the index. */
	int64 calls;
	double quality;
	double completeness;
	TimestampTz changed_at; /* 0 unless it was seen to change */
} Entry;

/* Empty text is left out. */
extern void entry_add_passage(Entry *entry, Field field, Span text);
extern List *with_facet(List *values, Facet facet, Span text);

typedef struct EntryReader EntryReader;

/* It reads with the active snapshot. */
extern EntryReader *entries_begin(bool with_factors);

/* False if there is none.  It lasts until the next call, and as the current context does. */
extern bool entries_read(EntryReader *reader, int64 key, bool may_be_curated, Entry *entry);
extern void entries_end(EntryReader *reader);

#endif
