/*
 * fold.h
 *		Folding the queue into the stored index, and building that anew.
 *
 * All of this reads with the active snapshot.
 */
#ifndef CATALOG_FOLD_H
#define CATALOG_FOLD_H

#include "datatype/timestamp.h"

/* Do what is due, unless another is at it.  Returns when to come again. */
extern TimestampTz index_keep_up(bool is_call);

#endif
