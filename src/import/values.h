/*
 * values.h
 *		From a source's facts to the values of aspects.
 */
#ifndef CATALOG_IMPORT_VALUES_H
#define CATALOG_IMPORT_VALUES_H

#include "import/facts.h"
#include "import/import.h"

/* A definition at the source. */
typedef struct Foreign
{
	const char *key;
	RefEntity entity;
	const char *name;
	const char *parent; /* its key, or NULL */
	Record facts;
	bool is_removed;

	/* Once it is placed.  The reference is NULL if it has none here. */
	const char *ref;
	const char *stored_name;
	int depth; /* from 1; negative while its parent is being placed */
} Foreign;

/* The facts that make one aspect of a dataset, column or definition. */
typedef struct Wish
{
	const char *column; /* "" for the subject itself */
	int kind;
	const char *origin; /* the record that they come from */
	int rank;
	List *facts;

	Jsonb *value;
	bool is_unknown; /* what is stored stays */
} Wish;

typedef struct Wishes
{
	List *all;
	StringMap *by_place;
} Wishes;

extern Wishes wishes_begin(void);
extern Wish *wish_find(const Wishes *wishes, const char *column, int kind);

/* The one that is there, or a new one with this origin. */
extern Wish *wish_at(Wishes *wishes, const char *column, int kind, const char *origin);
extern void wish_add(Wish *wish, Fact fact);

/* Make its value, and report what cannot be a part of it.  "dataset" is NULL for a definition. */
extern void wish_settle(Import *import, Wish *wish, const Holding *dataset);

#endif
