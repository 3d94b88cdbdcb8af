/*
 * raw_items.c
 *		Packs raw items into records, and reads them back.
 */
#include "postgres.h"

#include "import/raw_items.h"

void
raw_item_put(StringInfo record, RawItem raw)
{
	Assert(raw.kind >= 0 && raw.kind <= RAW_UPSTREAM);
	if (!is_nonempty(raw.kind == ASPECT_DESCRIPTION ? raw.value : raw.key))
		return;
	record_put_byte(record, raw.kind);
	record_put_string(record, raw.column);
	record_put_string(record, raw.key);
	record_put_string(record, raw.value);
}

bool
raw_item_next(RecordReader *record, RawItem *raw)
{
	if (record->at == record->end)
		return false;
	raw->kind = record_byte(record);
	raw->column = record_string(record);
	raw->key = record_string(record);
	raw->value = record_string(record);
	return true;
}
