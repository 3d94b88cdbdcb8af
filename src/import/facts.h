/*
 * facts.h
 *		What a source says of one thing, in the source's own names.
 *
 *	kind                     key                   value
 *	description              -                     the text
 *	tags                     its key, or its name  -
 *	glossary_terms, domain   its key               -
 *	assets                   the dataset's key     -
 *	owners                   the id                the type
 *	custom_properties        the name              the text
 *	structured_properties    the name              the values as JSON
 *	documentation            the address           its description
 *	queries, incidents, ...  its key               the item as JSON, without its id
 *	upstream                 the dataset's key     the column that feeds "column", if any
 *
 * Of two facts with one key, the first counts.
 */
#ifndef CATALOG_FACTS_H
#define CATALOG_FACTS_H

#include "curation/aspects.h"
#include "db/sorter.h"
#include "ref/path.h"

#define FACT_UPSTREAM ASPECT_COUNT

typedef struct Fact
{
	int kind;			/* an AspectId, or FACT_UPSTREAM */
	const char *column; /* NULL for the thing itself */
	const char *key;
	const char *value;
} Fact;

/* Appends to a record.  One that lacks what its kind needs says nothing, and is left out. */
extern void fact_put(StringInfo record, Fact fact);

/* False at the record's end. */
extern bool fact_next(Record *record, Fact *fact);

static inline bool
is_filled(const char *text)
{
	return text != NULL && *text != '\0';
}

/* Without the space around it, and with spaces for control characters.  NULL if nothing is left. */
extern char *one_line(const char *text);

/* The same, cut to the length of a title. */
extern char *title_of(const char *text);

/* Sources quote nothing, so a dot too many is taken to be in the table's own name. */
#define TABLE_NAME_PARTS 3
extern NamePath split_name(const char *name, int most_parts);

#endif
