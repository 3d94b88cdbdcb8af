/*
 * merge.h
 *		Writing what an import brings, and keeping what others wrote.
 */
#ifndef CATALOG_MERGE_H
#define CATALOG_MERGE_H

#include "curation/edit.h"
#include "import/values.h"
#include "lineage/graph.h"

/* An aspect as it is stored. */
typedef struct Stored
{
	const char *column;
	AspectId aspect;
	int64 id;
	int32 standing;
	Jsonb *value;
} Stored;

/* Changes gather in a lot, which becomes one changeset. */
typedef struct Merge
{
	Import *import;
	const char *what; /* for the changesets' notes */
	MemoryContext context;
	Edit *edit;
	List *plans;
	size_t bytes;

	/* For upstream.c: the lot's steps (see rewire_edges), and the datasets that they lead to. */
	List *steps;
	List *fed;
} Merge;

/* No definition is deleted by others from here on, and those to be deleted are not used anew. */
extern Merge *merge_begin(Import *import, const char *what, const List *doomed_refs);
extern void merge_flush_if_full(Merge *merge);
extern void merge_end(Merge *merge);

/* All that was ever written on a subject. */
extern List *stored_aspects(const char *subject);
extern const Stored *stored_find(const List *stored, AspectId aspect);

/* Whether the standing value is from this source, and on a dataset also from this scope. */
extern bool is_imported(const Import *import, const char *subject, int64 aspect_id, int32 standing);

/* Whether something else wrote it, which the report then says. */
extern bool merge_keeps(Import *import, const char *subject, const Stored *stored);

/*
 * Plan the wishes, and the removal of the import's other aspects among "managed".
 * That spares a dropped column's, which "columns" lacks.
 */
extern void merge_subject(Merge *merge, const char *subject, const List *stored,
						  const Wishes *wishes, uint32 managed, const Columns *columns);

/* In a dry run: whether it would have changed this aspect's links, and have written this tag. */
extern bool merge_would_relink(const Import *import, int64 aspect_id);
extern bool merge_would_tag(const Import *import, const char *name);

/* Write an edit as one of the import's changesets, unless this is a dry run. */
extern void merge_write(Import *import, Edit *edit, List *changed, const char *what);

#endif
