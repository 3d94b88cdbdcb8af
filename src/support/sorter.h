/*
 * sorter.h
 *		Records of strings and integers, sorted in bounded memory.
 *
 * Records sort by their bytes, which is field by field in the order written:
 * strings as strcmp does, and non-negative integers by value.
 */
#ifndef CATALOG_SORTER_H
#define CATALOG_SORTER_H

#include "lib/stringinfo.h"

typedef struct Sorter Sorter;

/* The unread rest of a record.  Strings that are taken from it point into it. */
typedef struct Record
{
	const char *at;
	const char *end;
} Record;

/* Write a record: begin (which empties the buffer), fields, then record_datum. */
extern void record_begin(StringInfo buffer);
extern void record_put_string(StringInfo buffer, const char *string); /* may be NULL */
extern void record_put_byte(StringInfo buffer, int value);
extern void record_put_int(StringInfo buffer, int64 value);
extern Datum record_datum(StringInfo buffer); /* a bytea that points into the buffer */

extern Record record_open(Datum bytes);
extern const char *record_string(Record *record);
extern int record_byte(Record *record);
extern int64 record_int(Record *record);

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
