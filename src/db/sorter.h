/*
 * sorter.h
 *		Sorting records in bounded memory, spilling to temporary files.
 *
 * Records (see record.h) are ordered field by field, in the order in which the fields were written:
 * strings as by strcmp with NULL first, and non-negative integers by value.
 */
#ifndef CATALOG_SORTER_H
#define CATALOG_SORTER_H

#include "db/spill_file.h"

typedef struct RecordSorter RecordSorter;

extern RecordSorter *sorter_begin(void);

/*
 * Begin with the records of a spill file, to which no more can be added.  If they are in order
 * already, they are read straight from the file, so it must last until sorter_end.
 */
extern RecordSorter *sorter_of_spill(SpillFile *file);

/* Add a copy of a record.  This is not allowed after the first sorter_peek. */
extern void sorter_put(RecordSorter *sorter, Datum record);

/* Show the next record, or return false at the end.  The record is valid until it is taken. */
extern bool sorter_peek(RecordSorter *sorter, RecordReader *record);

/* Consume the record that was peeked at, and return a copy in the current memory context. */
extern RecordReader sorter_take(RecordSorter *sorter);
extern void sorter_end(RecordSorter *sorter);

#endif
