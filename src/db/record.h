/*
 * record.h
 *		Strings and integers, packed into one bytea.
 */
#ifndef CATALOG_RECORD_H
#define CATALOG_RECORD_H

#include "lib/stringinfo.h"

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

#endif
