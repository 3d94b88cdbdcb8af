/*
 * records.h
 *		What writing a definition and writing a page share.
 */
#ifndef CATALOG_RECORDS_H
#define CATALOG_RECORDS_H

#include "curation/edit.h"

/* An edit by someone who may write definitions and pages. */
extern Edit *record_edit(const char *action);

/* The live one of this entity that the key "ref" names. */
extern const Definition *record_named_by(Edit *edit, RefEntity entity, const JsonbValue *ref);

/* A slug that was given, checked; and one made from a name. */
extern char *slug_given(const JsonbValue *value);
extern char *slug_from_name(RefEntity entity, const char *name);

/* NULL if the slug is taken. */
extern const Definition *record_try_add(Edit *edit, RefEntity entity, const char *name,
										const char *slug);

/* Add one with this slug, or (NULL) with the first free one that is made from its name. */
extern const Definition *record_add(Edit *edit, RefEntity entity, const char *name,
									const char *slug);

/* Load the edit, and return the slot of the definition's or page's own record. */
extern Slot *record_load(Edit *edit, const Definition *definition);

/* A DataHub URN as it is, or the stored form of something that the caller can fetch. */
extern const char *record_citation(Viewer *viewer, const char *text);

/* A tag that was only used has no record: give its loaded slot the one that it implies. */
extern void record_imply(const Edit *edit, Slot *slot);

#endif
