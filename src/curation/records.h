/*
 * records.h
 *		Code shared by the writers of definitions and pages.
 *
 * The record of a definition or page is its aspect "definition" or "page", which holds its name
 * and slug.  The definition or page exists for as long as its record has a value.  The
 * exception is a tag that was created by putting it on an entity. It has only a row in the
 * table of names, the directory (directory.h).
 */
#ifndef CATALOG_RECORDS_H
#define CATALOG_RECORDS_H

#include "curation/edit.h"

/* Begin an edit, after checking that the caller may write definitions and pages. */
extern CurationEdit *definition_begin_edit(const char *action);

/* Return the definition or page that a "ref" names.  It must exist, and be of this kind. */
extern const DirectoryRow *definition_named_by(CurationEdit *edit, RefEntity entity,
											   const JsonbValue *ref);

/* Check a slug that the caller gave, and return it in lower case. */
extern char *slug_given(const JsonbValue *value);

/* Make a valid slug from a name. */
extern char *slug_from_name(RefEntity entity, const char *name);

/* Add a row to the directory.  Returns NULL if the slug is taken. */
extern const DirectoryRow *definition_try_add(CurationEdit *edit, RefEntity entity,
											  const char *name, const char *slug);

/*
 * Add a row with this slug, or raise an error if it is taken.  For a NULL slug, make one
 * from the name, and number it if need be.
 */
extern const DirectoryRow *definition_add(CurationEdit *edit, RefEntity entity, const char *name,
										  const char *slug);

/* Call edit_load, and return the slot of a definition's or page's record. */
extern AspectSlot *definition_load_record(CurationEdit *edit, const DirectoryRow *definition);

/*
 * Return the stored form of a cited reference, or raise an error if the caller cannot
 * fetch it.  A DataHub URN is returned unchecked.
 */
extern const char *citation_require_visible(CurationViewer *viewer, const char *text);

/*
 * If this loaded slot is for the record of an existing tag that has no record yet, pretend that
 * {"name": ...} was stored. Otherwise a rollback of the edit would remove the record, and so
 * delete the tag.
 */
extern void record_assume_implicit_tag(const CurationEdit *edit, AspectSlot *slot);

#endif
