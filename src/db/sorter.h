/*
 * sorter.h
 *		Records, sorted in bounded memory.
 *
 * Records sort by their bytes, which is field by field in the order written:
 * strings as strcmp does, and non-negative integers by value.
 */
#ifndef CATALOG_SORTER_H
#define CATALOG_SORTER_H

#include "db/record.h"

typedef struct Sorter Sorter;

extern Sorter *sorter_begin(void);
extern void sorter_put(Sorter *sorter, Datum record);

/*
 * After the last put.  A peek shows the next record until it is taken; taking
 * it gives a copy in the current memory context.
 */
extern bool sorter_peek(Sorter *sorter, Record *record);
extern Record sorter_take(Sorter *sorter);
extern void sorter_end(Sorter *sorter);

#endif
