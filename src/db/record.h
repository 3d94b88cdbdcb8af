/*
 * record.h
 *		Records: strings and integers serialized into one bytea, for sorting and spilling.
 *
 * A record does not describe its fields, so it must be read in the order in which it was
 * written.  Records are compared by their bytes; see sorter.h.
 */
#ifndef CATALOG_RECORD_H
#define CATALOG_RECORD_H

#include "lib/stringinfo.h"

/* A position from which a record is being read. */
typedef struct RecordReader
{
	const char *at;
	const char *end;
} RecordReader;

/*
 * To write a record, call record_begin, which empties the buffer, and then add the fields.
 * record_datum returns the result as a bytea that points into the buffer.  Fields can also be
 * added to a plain buffer, to be appended to a record later.
 */
extern void record_begin(StringInfo buffer);
extern void record_put_string(StringInfo buffer, const char *string); /* may be NULL */
extern void record_put_byte(StringInfo buffer, int value);
extern void record_put_int(StringInfo buffer, int64 value);
extern Datum record_datum(StringInfo buffer);

/* Read a record field by field.  Strings point into the bytea, and are not copied. */
extern RecordReader record_open(Datum bytes);
extern const char *record_string(RecordReader *record);
extern int record_byte(RecordReader *record);
extern int64 record_int(RecordReader *record);

#endif
