/*
 * raw_items.h
 *		Pieces of metadata as DataHub or dbt gives them, in one form for both.
 *
 * A raw item is one description, tag, owner or the like. It is unchecked, and refers to other
 * things by the source's own keys, such as URNs. Raw items are packed into records so that
 * they can be sorted on disk; values.c then converts them to the values of aspects.
 *
 *	kind                     key                   value
 *	description              -                     the text
 *	tags                     its key, or its name  -
 *	glossary_terms, domain   its key               -
 *	assets                   the dataset's key     -
 *	owners                   the id                the type
 *	custom_properties        the name              the text
 *	structured_properties    the name              the values as JSON
 *	documentation            the URL               its description
 *	queries, incidents, ...  its key               the item as JSON, without its id
 *	upstream                 the dataset's key     the column that feeds "column", if any
 *
 * If two items of an aspect have the same key, or the aspect holds only one value, the first
 * item wins.
 */
#ifndef CATALOG_RAW_ITEMS_H
#define CATALOG_RAW_ITEMS_H

#include "curation/aspects.h"
#include "db/record.h"
#include "import/names.h"

/* The kind of an item that is a lineage edge into the dataset, and not part of an aspect. */
#define RAW_UPSTREAM ASPECT_COUNT

typedef struct RawItem
{
	int kind;			/* an AspectId, or RAW_UPSTREAM */
	const char *column; /* NULL for the dataset or definition itself */
	const char *key;
	const char *value;
} RawItem;

/* Append an item to a record, unless it lacks its key or, for a description, its text. */
extern void raw_item_put(StringInfo record, RawItem raw);

/* Read the next item, whose strings point into the record. Returns false at the record's end. */
extern bool raw_item_next(RecordReader *record, RawItem *raw);

#endif
