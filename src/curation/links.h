/*
 * links.h
 *		Writing catalog_store.link, which finds the aspects that refer to an entity.
 */
#ifndef CATALOG_LINKS_H
#define CATALOG_LINKS_H

#include "curation/edit.h"

/* Update the links of slots whose new values are stored, and the counts of members. */
extern void links_write(CurationEdit *edit, const List *slots);

#endif
