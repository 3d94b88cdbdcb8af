/*
 * definitions.h
 *		Importing definitions, each under the key that it was first stored under.
 */
#ifndef CATALOG_IMPORT_DEFINITIONS_H
#define CATALOG_IMPORT_DEFINITIONS_H

#include "import/values.h"

/*
 * Give each Foreign its reference, and write it.  Domains must come before what
 * lies in one.  Returns the references of those that the source no longer has.
 */
extern List *definitions_write(Import *import, const List *foreigns);

/* gone.c.  After the datasets: delete those of them that nobody else has taken up. */
extern void definitions_delete(Import *import, const List *gone_refs);

#endif
