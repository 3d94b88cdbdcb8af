/*
 * viewer.h
 *		Finding curated entities and showing their values, as far as one caller may see
 *		them.
 */
#ifndef CATALOG_VIEWER_H
#define CATALOG_VIEWER_H

#include "authz/caller.h"
#include "base/string_map.h"
#include "curation/aspects.h"
#include "curation/directory.h"

/*
 * A caller, with caches of what was looked up for it.  The caches are in the memory context
 * that was current at viewer_begin.
 */
typedef struct CurationViewer
{
	const Caller *caller;
	MemoryContext context;
	StringMap *datasets; /* the visible datasets that target.c has found, by reference */
	StringMap *names;	 /* the names of definitions, by reference */
} CurationViewer;

/* An entity that aspects are written on. */
typedef struct CurationTarget
{
	const char *ref;	 /* in its stored form */
	const char *subject; /* the same reference, or for a column that of its dataset */
	const char *column;	 /* a column's name, or "" for any other entity */
	AspectScope scope;
} CurationTarget;

typedef enum TargetPresence
{
	PRESENT_ONLY,
	PRESENT_OR_PAST /* also accept a dropped column or a deleted definition */
} TargetPresence;

extern CurationViewer viewer_begin(const Caller *caller);

/*
 * In target.c: look up an entity.  Raises SQLSTATE 42704 if it is missing or hidden, and
 * 22023 if it is of a kind that has no aspects.
 */
extern CurationTarget target_find(CurationViewer *viewer, Ref ref, TargetPresence presence);

/* Whether a dataset is visible to the caller, and has this column at present. */
extern bool target_column_exists(CurationViewer *viewer, const char *dataset, const char *column);

/* Raise an error unless the caller may curate this subject. */
extern void target_require_curate(const CurationViewer *viewer, const char *ref);

/* Raise the error for an entity that is missing or hidden. */
extern COMPAT_NORETURN void target_raise_missing(const Ref *ref);

/* Return the stored form of a cited reference, or NULL if the caller cannot fetch it. */
extern const char *viewer_resolve_citation(CurationViewer *viewer, const char *link);

/* Whether all that an item links to or reads is visible to the caller. */
extern bool viewer_item_is_visible(CurationViewer *viewer, const AspectKind *aspect, Jsonb *item);

/* Return a stored value for display: with the names of definitions, and without hidden items. */
extern Jsonb *viewer_show(CurationViewer *viewer, const AspectKind *aspect, Jsonb *value);

/*
 * Append to "items" those items of the earlier value that are hidden from the caller.  A caller
 * who replaces a whole list cannot include them in the new one, and would otherwise remove them
 * unknowingly.
 */
extern List *viewer_keep_hidden(CurationViewer *viewer, const AspectKind *aspect, List *items,
								Jsonb *earlier);

#endif
