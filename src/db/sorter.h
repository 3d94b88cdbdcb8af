/*
 * sorter.h
 *		Sorting records in bounded memory, spilling to temporary files.
 *
 * Records are ordered field by field, in the order in which the fields were written: strings as
 * by strcmp with NULL first, and non-negative integers by value.
 */
#ifndef CATALOG_SORTER_H
#define CATALOG_SORTER_H

#include "db/record.h"

typedef struct Sorter Sorter;

extern Sorter *sorter_begin(void);

/* Add a copy of a record.  This is not allowed after the first sorter_peek. */
extern void sorter_put(Sorter *sorter, Datum record);

/* Show the next record, or return false at the end.  The record is valid until it is taken. */
extern bool sorter_peek(Sorter *sorter, Record *record);

/* Consume the record that was peeked at, and return a copy in the current memory context. */
extern Record sorter_take(Sorter *sorter);
extern void sorter_end(Sorter *sorter);

#endif
