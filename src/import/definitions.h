/*
 * definitions.h
 *		Imports tags, glossary terms and nodes, domains and data products.
 */
#ifndef CATALOG_IMPORT_DEFINITIONS_H
#define CATALOG_IMPORT_DEFINITIONS_H

#include "import/values.h"

/*
 * Give each IncomingDefinition a reference, and write it. In the list, a domain must come
 * before the definitions that belong to it. Returns the references of the definitions that an
 * earlier import brought and the source lacks.
 */
extern List *definitions_write(Import *import, const List *incoming_definitions);

/*
 * In delete_definitions.c: delete the definitions that definitions_write returned, unless
 * something still uses them or someone else wrote one of their aspects. Call this after the
 * datasets are written, which removes the import's own uses.
 */
extern void definitions_delete(Import *import, const List *obsolete_refs);

#endif
