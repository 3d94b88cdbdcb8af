/*
 * items.h
 *		Owners, tags and links to definitions, as a change or a definition gives them.
 */
#ifndef CATALOG_CURATION_ITEMS_H
#define CATALOG_CURATION_ITEMS_H

#include "curation/edit.h"

/* An owner as the aspect holds it.  The type may be a JSON null. */
extern Jsonb *owner_of(const JsonbValue *id, const JsonbValue *type, const char *what);

/* A tag's name, from that or from its reference. */
extern char *tag_name_of(const JsonbValue *value, const char *what);

/* {"ref"} of a live definition, which the edit keeps from being deleted. */
extern Jsonb *definition_link(Edit *edit, RefEntity entity, const JsonbValue *value,
							  const char *what);

#endif
