/*
 * record.c
 *		Records: strings and integers packed into one bytea, for sorting and spilling.
 *
 * A string is a byte that says whether it is present, followed by its bytes and a NUL. An integer
 * is eight bytes in big-endian order. Strings and non-negative integers therefore sort correctly as
 * plain bytes.
 */
#include "postgres.h"

#include "fmgr.h"
#include "port/pg_bswap.h"

#include "base/compat.h"
#include "db/record.h"

void
record_begin(StringInfo buffer)
{
	resetStringInfo(buffer);
	appendStringInfoSpaces(buffer, VARHDRSZ);
}

void
record_put_byte(StringInfo buffer, int value)
{
	Assert(value >= 0 && value <= PG_UINT8_MAX);
	appendStringInfoCharMacro(buffer, (char) value);
}

void
record_put_string(StringInfo buffer, const char *string)
{
	record_put_byte(buffer, string != NULL);
	if (string != NULL)
		appendBinaryStringInfo(buffer, string, (int) strlen(string) + 1);
}

void
record_put_int(StringInfo buffer, int64 value)
{
	uint64 big_endian = pg_hton64((uint64) value);

	appendBinaryStringInfo(buffer, (const char *) &big_endian, sizeof(big_endian));
}

Datum
record_datum(StringInfo buffer)
{
	Assert(buffer->len >= VARHDRSZ);
	SET_VARSIZE(buffer->data, buffer->len);
	return PointerGetDatum(buffer->data);
}

RecordReader
record_open(Datum bytes)
{
	bytea *record = DatumGetByteaPP(bytes);

	return (RecordReader){VARDATA_ANY(record), VARDATA_ANY(record) + VARSIZE_ANY_EXHDR(record)};
}

int
record_byte(RecordReader *record)
{
	Assert(record->at < record->end);
	return (unsigned char) *record->at++;
}

const char *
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

int64
record_int(RecordReader *record)
{
	uint64 big_endian;

	Assert(record->at + sizeof(big_endian) <= record->end);
	memcpy(&big_endian, record->at, sizeof(big_endian));
	record->at += sizeof(big_endian);
	return (int64) pg_ntoh64(big_endian);
}
