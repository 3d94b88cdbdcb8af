/*
 * viewer.h
 *		Curation as one caller finds and sees it.
 */
#ifndef CATALOG_VIEWER_H
#define CATALOG_VIEWER_H

#include "authz/caller.h"
#include "base/string_map.h"
#include "curation/aspects.h"
#include "curation/directory.h"

/* It remembers what it has looked up, in the context in which it began. */
typedef struct Viewer
{
	const Caller *caller;
	MemoryContext context;
	StringMap *datasets;
	StringMap *names; /* of definitions, by reference */
} Viewer;

/* What aspects are written on. */
typedef struct Target
{
	const char *ref;	 /* in its stored form */
	const char *subject; /* the same, or a column's dataset */
	const char *column;	 /* "" unless it is one */
	Scope scope;
} Target;

typedef enum Presence
{
	PRESENT_ONLY,
	PAST_TOO /* a dropped column or a deleted definition will do */
} Presence;

extern Viewer viewer_begin(const Caller *caller);

/* target.c.  42704 alike for what is absent and what is hidden; 22023 for what takes no aspect. */
extern Target target_find(Viewer *viewer, Ref ref, Presence presence);
extern void target_require_curate(const Viewer *viewer, const char *ref);
extern COMPAT_NORETURN void target_raise_missing(const Ref *ref);

/* The stored form of what a page or an insight cites, or NULL if the caller cannot fetch it. */
extern const char *viewer_reaches(Viewer *viewer, const char *link);

extern bool viewer_sees_item(Viewer *viewer, const Aspect *aspect, Jsonb *item);

/* A stored value with the names of definitions, and without the items that are hidden. */
extern Jsonb *viewer_show(Viewer *viewer, const Aspect *aspect, Jsonb *value);

/* The items, and then those of an earlier value that the caller had no way to give again. */
extern List *viewer_keep_hidden(Viewer *viewer, const Aspect *aspect, List *items, Jsonb *earlier);

#endif
