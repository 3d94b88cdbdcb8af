/*
 * renames.h
 *		Pairing the old references of a renamed column, dataset or space with the new
 *		ones.
 *
 * catalog_move (move.c) uses the pairs. A space is a database or schema: its datasets are
 * paired with those of the same names in the new space.
 */
#ifndef CATALOG_RENAMES_H
#define CATALOG_RENAMES_H

#include "curation/edit.h"

typedef struct RenameMap
{
	RefEntity entity;
	List *from;		 /* the old references: columns, datasets, and the spaces that hold those */
	List *to;		 /* the new references, in the same order */
	List *unmatched; /* datasets of the old space that the new space lacks */
	int dataset_count;
	StringMap *by_from; /* the new reference for each old one */
} RenameMap;

/* Pair the entities that are visible to the caller, who must have the right to curate them all. */
extern RenameMap renames_find(CurationEdit *edit, Ref from, Ref to);

/* Add a pair, without checking it.  The references are copied. */
extern void renames_add(CurationEdit *edit, RenameMap *renames, const char *from, const char *to);

/* A LinkMapper that returns a link's new name.  A column follows its dataset. */
extern const char *renames_map(void *renames, const char *link);

/* Return a page with the old names in its summary and body replaced. */
extern Jsonb *renames_in_page(RenameMap *renames, Jsonb *page);

#endif
