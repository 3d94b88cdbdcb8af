/*
 * foreign_keys.c
 *		Finding the foreign keys that point at a dataset, whether scanned or registered.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "json/jsonb_values.h"
#include "lineage/foreign_keys.h"
#include "text/utf8.h"

/* Append the keys of one dataset's row, which has its ref and its structure. */
static List *
append_keys(List *found, SqlRow row, const char *target)
{
	List *keys = list_of_jsonb(member_of(row_jsonb(row, 1), "foreign_keys"));

	for (int i = 0; i < list_length(keys); i++)
	{
		ReferencingKey *key;

		if (!same_text(member_string(list_nth(keys, i), "references"), target))
			continue;
		key = palloc(sizeof(ReferencingKey));
		*key = (ReferencingKey){row_text(row, 0), list_nth(keys, i)};
		found = lappend(found, key);
	}
	return found;
}

List *
foreign_keys_to(const char *dataset, int max_datasets, bool *is_truncated)
{
	static const char *const columns[] = {"dataset_id", NULL};
	List *found = NIL;
	int count = 0;
	Lookup targets;

	lookup_init(&targets, "key_target", "key_target_pkey", 1, columns);
	for (lookup_start(&targets, CStringGetTextDatum(dataset)); lookup_next(&targets);)
	{
		SqlRow row;

		if (!lookup_row("dataset", "id", targets.values[0],
						LOOKUP_COLUMNS("ref", "structure", "removed_at"), &row) ||
			!row_is_null(row, 2))
			continue;
		if (++count > max_datasets)
		{
			*is_truncated = true;
			break;
		}
		found = append_keys(found, row, dataset);
	}
	lookup_close(&targets);
	return found;
}
