/*
 * levels.h
 *		The levels of classification, and the tags that mark data as sensitive.
 */
#ifndef CATALOG_LEVELS_H
#define CATALOG_LEVELS_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

/* From the lowest level to the highest. */
typedef enum Classification
{
	UNCLASSIFIED,
	CLASSIFIED_PUBLIC,
	CLASSIFIED_INTERNAL,
	CLASSIFIED_CONFIDENTIAL,
	CLASSIFIED_RESTRICTED
} Classification;

/* The names of the levels from CLASSIFIED_PUBLIC on, ending with NULL. */
extern const char *const classification_names[];

/* Returns NULL for UNCLASSIFIED. */
extern const char *classification_name(Classification level);

/* Read the value of the aspect "classification", which may be NULL. */
extern Classification classification_of(Jsonb *value);

/* Return the names of the sensitive tags in a value of the aspect "tags", which may be NULL. */
extern List *sensitive_tags_in(Jsonb *tags);

#endif
