/*
 * directory.h
 *		Definitions and pages by id, slug and name.
 *
 * Nothing here asks who is calling.
 */
#ifndef CATALOG_DIRECTORY_H
#define CATALOG_DIRECTORY_H

#include "datatype/timestamp.h"
#include "utils/jsonb.h"

#include "base/compat.h"
#include "ref/syntax.h"

typedef struct Definition
{
	int64 id;
	const char *ref;
	const char *slug;
	const char *name;
	const char *created_by;
	TimestampTz created_at;
	bool deleted;
} Definition;

/* A tag, term, node, domain, data product or page. */
static inline bool
is_in_directory(RefEntity entity)
{
	return entity >= REF_TAG && entity <= REF_KNOWLEDGE_PAGE;
}

/* "glossary term" and so on, for messages. */
extern char *entity_words(RefEntity entity);

/* By its stored reference, deleted or not.  NULL if there is none, here and below. */
extern const Definition *directory_get(const char *ref);

/* By id or slug, or a tag by its name in any case.  A deleted one only by its stored reference. */
extern const Definition *directory_find(const Ref *ref);

/* The live ones that have this name, in any case. */
extern List *directory_named(RefEntity entity, const char *name);

/* A live one by reference, slug or name.  A name that several have is an error. */
extern const Definition *directory_search(RefEntity entity, const char *text);

/* Add one, or bring a deleted tag back.  NULL if a live one has the slug. */
extern const Definition *directory_add(RefEntity entity, const char *name, const char *slug,
									   const char *author);

/* Follow a new value of its aspect "definition" or "page".  NULL deletes it. */
extern void directory_update(const char *ref, Jsonb *record);

extern COMPAT_NORETURN void directory_refuse_slug(RefEntity entity, const char *slug);

#endif
