/*
 * values.h
 *		The aspects and definitions that an import brings, before they are stored.
 *
 * Here "source" means DataHub or dbt. Its metadata arrives as unchecked raw items
 * (raw_items.h), which values.c converts to the jsonb values that the catalog stores.
 */
#ifndef CATALOG_IMPORT_VALUES_H
#define CATALOG_IMPORT_VALUES_H

#include "import/import.h"
#include "import/raw_items.h"

/* A tag, glossary term or node, domain or data product, as the source has it. */
typedef struct IncomingDefinition
{
	const char *key; /* the source's key: a URN */
	RefEntity entity;
	const char *name;
	const char *parent;		/* the key of its parent, or NULL */
	RecordReader raw_items; /* its description, owners and so on */
	bool is_removed;		/* removed at the source, or unusable; it is not imported */

	/* definitions.c sets these. */
	const char *ref;		 /* its reference in the catalog, or NULL if it is not imported */
	const char *stored_name; /* its name in the catalog; a tag keeps its original name */
	int depth; /* 1 at the top; 0 until it is visited, -1 while its ancestors are imported */
} IncomingDefinition;

/* One aspect that the import brings for a dataset, column or definition. */
typedef struct IncomingAspect
{
	const char *column;	   /* "" for the dataset or definition itself */
	int kind;			   /* an AspectId, or RAW_UPSTREAM */
	const char *record_id; /* the source's record that the items come from */
	int rank;			   /* of that record; see import_records_add */
	List *raw_items;	   /* of RawItem */

	Jsonb *value;	   /* the converted value, or NULL if there is none */
	bool keeps_stored; /* neither write nor remove the stored aspect */
} IncomingAspect;

/* The incoming aspects of one dataset and its columns, or of one definition. */
typedef struct IncomingAspects
{
	List *all;
	StringMap *by_key; /* by kind and column */
} IncomingAspects;

extern IncomingAspects incoming_aspects_begin(void);

/* Return the aspect, or NULL. */
extern IncomingAspect *incoming_aspect_find(const IncomingAspects *all_incoming, const char *column,
											int kind);

/* Return the aspect, after adding it with this record's id if it is absent. */
extern IncomingAspect *incoming_aspect_get(IncomingAspects *all_incoming, const char *column,
										   int kind, const char *record_id);

/* Append an item. Its strings are not copied. */
extern void incoming_aspect_add(IncomingAspect *incoming, RawItem raw);

/*
 * Set the value from the raw items, and report those that cannot be stored. "dataset" is NULL
 * for an aspect of a definition.
 */
extern void incoming_aspect_convert(Import *import, IncomingAspect *incoming,
									const ImportTarget *dataset);

#endif
