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

#include "base/compat.h"
#include "db/record.h"

void
record_begin(StringInfo buffer)
{
	resetStringInfo(buffer);
	appendStringInfoSpaces(buffer, VARHDRSZ);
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
