/*
 * merge.h
 *		Writes the aspects that an import brings, without overwriting what others wrote.
 */
#ifndef CATALOG_MERGE_H
#define CATALOG_MERGE_H

#include "curation/edit.h"
#include "import/values.h"
#include "lineage/graph.h"

/* A row of catalog_store.aspect. */
typedef struct StoredAspect
{
	const char *column; /* "" for the subject itself */
	AspectId aspect;
	int64 id;
	int32 effective_version; /* the version that first wrote the value; 0 if none did */
	Jsonb *value;			 /* NULL if the aspect was removed */
} StoredAspect;

/* A writer that gathers planned changes in batches. Each batch becomes one changeset. */
typedef struct ImportMerge
{
	Import *import;
	const char *what; /* what is being written, for the notes of the changesets */

	/* The current batch. */
	MemoryContext context; /* holds it, and is reset once it is written */
	CurationEdit *edit;
	List *plans;  /* the planned changes to aspects */
	size_t bytes; /* the size of the old and new values that it may load */

	/* upstream.c adds these. */
	List *edge_steps;	/* edges to add and remove, as catalog_store.rewire_edges takes them */
	List *edge_targets; /* references of the datasets that those edges lead to */
} ImportMerge;

/*
 * Begin the first batch. Its locks keep others from deleting any definition, and from adding a
 * use of those in refs_to_delete, until the transaction ends.
 */
extern ImportMerge *merge_begin(Import *import, const char *what, const List *refs_to_delete);

/* Write the batch if it is large enough, and begin another. Call this between subjects. */
extern void merge_flush_if_full(ImportMerge *merge);

/* Write the last batch. */
extern void merge_end(ImportMerge *merge);

/*
 * Return the aspects of a subject (a dataset or definition) and its columns, removed ones
 * included. This takes no lock.
 */
extern List *stored_aspects_load(const char *subject);

/* Return the aspect of this kind from a definition's list, or NULL. */
extern const StoredAspect *stored_aspect_find(const List *stored, AspectId aspect);

/*
 * Whether an import from the same source (DataHub or dbt) wrote this version. On a dataset it
 * must also have had the same scope, that is, the same DataHub platform or dbt project;
 * definitions are shared by all scopes.
 */
extern bool import_owns_aspect(const Import *import, const char *subject, int64 aspect_id,
							   int32 effective_version);

/* Whether the import must leave an aspect as another writer left it. If so, report that. */
extern bool merge_keeps_stored(Import *import, const char *subject, const StoredAspect *stored);

/*
 * Plan to write the incoming aspects that differ from the stored ones, and to remove the
 * aspects that this import owns but did not bring. Only the kinds whose bits are in "managed"
 * are removed, and never from a dropped column. "columns" is NULL for a definition.
 */
extern void merge_subject(ImportMerge *merge, const char *subject, const List *stored,
						  const IncomingAspects *all_incoming, uint32 managed,
						  const TargetColumns *columns);

/*
 * Would this dry run have changed the references in this aspect? Would it have put this tag on
 * some entity? Both return false in a real import, whose changes are in the tables.
 */
extern bool merge_would_relink(const Import *import, int64 aspect_id);
extern bool merge_would_tag(const Import *import, const char *name);

/* Write an edit as one of the import's changesets, unless this is a dry run. */
extern void merge_write(Import *import, CurationEdit *edit, List *changed, const char *what);

#endif
