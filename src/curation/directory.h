/*
 * directory.h
 *		Looking up definitions and pages by reference, slug and name.
 *
 * The directory is the table catalog_store.definition, which has a row for each tag, glossary
 * term or node, domain, data product and page. A slug is a short name that can be used in place
 * of an id.  Nothing here checks the caller's rights.  Each lookup returns NULL if it finds
 * nothing.
 */
#ifndef CATALOG_DIRECTORY_H
#define CATALOG_DIRECTORY_H

#include "datatype/timestamp.h"
#include "utils/jsonb.h"

#include "base/compat.h"
#include "curation/aspects.h"
#include "ref/syntax.h"

/* One row of the directory: a definition or a page. */
typedef struct DirectoryRow
{
	int64 id;
	const char *ref;
	const char *slug;
	const char *name;
	const char *created_by;
	TimestampTz created_at;
	bool deleted;
} DirectoryRow;

/* Whether it is a tag, glossary term or node, domain, data product or page. */
static inline bool
is_in_directory(RefEntity entity)
{
	return entity >= REF_TAG && entity <= REF_KNOWLEDGE_PAGE;
}

/* Return an entity's name for messages, such as "glossary term". */
extern char *entity_display_name(RefEntity entity);

/* Look up by stored reference, whether it is deleted or not. */
extern const DirectoryRow *directory_get(const char *ref);

/*
 * Look up by a reference that holds an id, a slug, or a tag's name in any letter case.  A
 * deleted row is found only by its stored reference.
 */
extern const DirectoryRow *directory_find(const Ref *ref);

/* Return the rows that are not deleted and have this name, in any letter case. */
extern List *directory_named(RefEntity entity, const char *name);

/* Look up a row that is not deleted by reference, slug or name.  An ambiguous name is an error. */
extern const DirectoryRow *directory_search(RefEntity entity, const char *text);

/* Add a row, or restore a deleted tag.  Returns NULL if the slug is taken. */
extern const DirectoryRow *directory_add(RefEntity entity, const char *name, const char *slug,
										 const char *author);

/*
 * Copy a row's name and slug from its record, which is the value of its aspect "definition" or
 * "page". A NULL record marks the row as deleted.
 */
extern void directory_update(const char *ref, Jsonb *record);

/* Whether the directory keeps a copy of this aspect of a definition or page, for its lists. */
extern bool directory_copies(const AspectKind *aspect);

/* Bring a row's copies up to date with its stored aspects. */
extern void directory_copy_aspects(const char *ref);

/* Raise the error for a slug that is taken. */
extern COMPAT_NORETURN void directory_refuse_slug(RefEntity entity, const char *slug);

#endif
