/*
 * items.h
 *		Reading owners, tags and links from the JSON input of catalog_apply and catalog_define.
 */
#ifndef CATALOG_CURATION_ITEMS_H
#define CATALOG_CURATION_ITEMS_H

#include "curation/edit.h"

/* Return an owner in its stored form.  A JSON null for the type gives the default type. */
extern Jsonb *owner_of(const JsonbValue *id, const JsonbValue *type, const char *what);

/* Return a tag's name, given either the name or the tag's reference. */
extern char *tag_name_of(const JsonbValue *value, const char *what);

/*
 * Look up a definition by reference, slug or name, and return {"ref": ...} for it.  The
 * edit will lock it against deletion.
 */
extern Jsonb *definition_link(CurationEdit *edit, RefEntity entity, const JsonbValue *value,
							  const char *what);

#endif
