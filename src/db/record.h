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
#include "port/pg_bswap.h"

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
extern Datum record_datum(StringInfo buffer);

/* The functions for fields are inline, because a scan calls them many times for each column. */
static inline void
record_put_byte(StringInfo buffer, int value)
{
	Assert(value >= 0 && value <= PG_UINT8_MAX);
	appendStringInfoCharMacro(buffer, (char) value);
}

static inline void
record_put_short(StringInfo buffer, int16 value)
{
	record_put_byte(buffer, (uint16) value >> BITS_PER_BYTE);
	record_put_byte(buffer, value & PG_UINT8_MAX);
}

/* The string may be NULL. */
static inline void
record_put_string(StringInfo buffer, const char *string)
{
	record_put_byte(buffer, string != NULL);
	if (string != NULL)
		appendBinaryStringInfo(buffer, string, (int) strlen(string) + 1);
}

static inline void
record_put_int(StringInfo buffer, int64 value)
{
	uint64 big_endian = pg_hton64((uint64) value);

	appendBinaryStringInfo(buffer, (const char *) &big_endian, sizeof(big_endian));
}

/* Read a record field by field.  Strings point into the bytea, and are not copied. */
extern RecordReader record_open(Datum bytes);

static inline int
record_byte(RecordReader *record)
{
	Assert(record->at < record->end);
	return (unsigned char) *record->at++;
}

static inline int16
record_short(RecordReader *record)
{
	int high = record_byte(record);

	return (int16) (high << BITS_PER_BYTE | record_byte(record));
}

static inline const char *
record_string(RecordReader *record)
{
	const char *string;

	if (record_byte(record) == 0)
		return NULL;
	string = record->at;
	Assert(memchr(string, '\0', record->end - string) != NULL);
	record->at += strlen(string) + 1;
	return string;
}

static inline int64
record_int(RecordReader *record)
{
	uint64 big_endian;

	Assert(record->at + sizeof(big_endian) <= record->end);
	memcpy(&big_endian, record->at, sizeof(big_endian));
	record->at += sizeof(big_endian);
	return (int64) pg_ntoh64(big_endian);
}

#endif
