/*
 * renames.h
 *		What a renamed column, dataset or space comes to: pairs of old and new references.
 */
#ifndef CATALOG_RENAMES_H
#define CATALOG_RENAMES_H

#include "curation/edit.h"

typedef struct Renames
{
	RefEntity entity;
	List *from; /* one column; or datasets, each with its columns, and the spaces around them */
	List *to;
	List *unmatched; /* datasets of the old space that the new one lacks */
	int dataset_count;
	StringMap *by_from;
} Renames;

/* Only what the caller sees, and an error unless the caller may curate all that. */
extern Renames renames_find(Edit *edit, Ref from, Ref to);

/* A LinkMapper. */
extern const char *renames_map(void *renames, const char *link);

/* A page whose text cites the new names. */
extern Jsonb *renames_in_page(Renames *renames, Jsonb *page);

#endif
