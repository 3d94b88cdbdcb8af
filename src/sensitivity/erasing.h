/*
 * erasing.h
 *		Erasing the values that profiles have stored of columns that have become restricted.
 */
#ifndef CATALOG_ERASING_H
#define CATALOG_ERASING_H

#include "sensitivity/facts.h"

/*
 * Erase the values of the named columns, as the active snapshot finds them.  It never waits, and
 * returns false if it has left some because they are locked.
 */
extern bool erase_withheld_values(const DatasetFacts *dataset, const List *names);

#endif
