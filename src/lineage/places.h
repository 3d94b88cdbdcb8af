/*
 * places.h
 *		Where this process last found the row of each node.
 *
 * A walk spends a third of its time descending the index of nodes.  A place is
 * only a hint: its user checks the row there, so nothing has to outdate it.
 */
#ifndef CATALOG_PLACES_H
#define CATALOG_PLACES_H

#include "storage/itemptr.h"

/* NULL if none is known. */
extern ItemPointer place_of(int64 id);
extern void place_note(int64 id, ItemPointerData place);

#endif
