/*
 * keys.c
 *		Growable arrays of the keys that identify search entries.
 */
#include "postgres.h"

#include "utils/array.h"

#include "db/lookup.h"
#include "db/sql.h"
#include "ref/syntax.h"
#include "search/keys.h"

static inline int
compare_keys(const void *a, const void *b)
{
	return (*(const int64 *) a > *(const int64 *) b) - (*(const int64 *) a < *(const int64 *) b);
}

#define ST_SORT sort_keys
#define ST_ELEMENT_TYPE int64
#define ST_COMPARE(a, b) compare_keys(a, b)
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

EntryKeys
keys_begin(void)
{
	return (EntryKeys){.items = palloc(16 * sizeof(int64)), .capacity = 16};
}

void
keys_add(EntryKeys *keys, int64 key)
{
	if (keys->count == keys->capacity)
	{
		keys->capacity *= 2;
		keys->items = repalloc_huge(keys->items, keys->capacity * sizeof(int64));
	}
	keys->items[keys->count++] = key;
}

void
keys_sort(EntryKeys *keys)
{
	int64 kept = 0;

	sort_keys(keys->items, keys->count);
	for (int64 i = 0; i < keys->count; i++)
	{
		if (kept == 0 || keys->items[i] != keys->items[kept - 1])
			keys->items[kept++] = keys->items[i];
	}
	keys->count = kept;
}

void
keys_add_refs(EntryKeys *keys, const List *refs)
{
	static const char *const columns[] = {"id", NULL};
	Lookup datasets;
	Lookup definitions;

	lookup_init(&datasets, "dataset", "dataset_ref_key", 1, columns);
	lookup_init(&definitions, "definition", "definition_ref_key", 1, columns);
	for (int i = 0; i < list_length(refs); i++)
	{
		const char *ref = list_nth(refs, i);
		bool is_dataset = ref_names_dataset(ref);
		Lookup *lookup = is_dataset ? &datasets : &definitions;

		if (lookup_find(lookup, CStringGetTextDatum(ref)))
			keys_add(keys, is_dataset ? DatumGetInt64(lookup->values[0])
									  : -DatumGetInt64(lookup->values[0]));
	}
	lookup_close(&datasets);
	lookup_close(&definitions);
}

/* Add the keys from a result that is one bigint[], which takes far less memory than rows. */
static void
add_array_result(EntryKeys *keys, SqlRows rows)
{
	keys_add_array(keys, row_datum(sql_row(rows, 0), 0));
}

void
keys_add_array(EntryKeys *keys, Datum datum)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	const char *items = array_data(array);
	int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));

	Assert(ARR_ELEMTYPE(array) == INT8OID && !array_contains_nulls(array));
	for (int i = 0; i < count; i++)
	{
		int64 key;

		memcpy(&key, items + i * sizeof(int64), sizeof(key));
		keys_add(keys, key);
	}
}

Datum
keys_to_array(const EntryKeys *keys)
{
	Datum *items = palloc_extended(keys->count * sizeof(Datum), MCXT_ALLOC_HUGE);

	for (int64 i = 0; i < keys->count; i++)
		items[i] = Int64GetDatum(keys->items[i]);
	return PointerGetDatum(construct_array(items, (int) keys->count, INT8OID, sizeof(int64),
										   FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
}

void
keys_add_all(EntryKeys *keys)
{
	add_array_result(keys,
					 sql_read("SELECT ARRAY(SELECT id FROM catalog_store.dataset UNION ALL "
							  "  SELECT -id FROM catalog_store.definition WHERE NOT deleted)"));
}

void
keys_add_members(EntryKeys *keys, int64 definition_key)
{
	Assert(definition_key < 0);
	add_array_result(
		keys,
		sql_read(
			"SELECT ARRAY(SELECT member.key FROM catalog_store.definition f "
			"  JOIN catalog_store.link l ON l.target = f.ref::text COLLATE \"C\" "
			"  JOIN catalog_store.aspect a ON a.id = l.aspect_id "
			"  JOIN catalog_store.subject s ON s.id = a.subject_id, LATERAL ("
			"    SELECT id FROM catalog_store.dataset WHERE catalog_store.same_ref(ref, s.ref) "
			"    UNION ALL "
			"    SELECT -id FROM catalog_store.definition WHERE catalog_store.same_ref(ref, s.ref)"
			"  ) member (key) "
			"  WHERE f.id = $1 AND f.entity IN ('glossary_term', 'domain'))",
			arg_int8(-definition_key)));
}

bool
keys_have(const EntryKeys *keys, int64 key)
{
	return bsearch(&key, keys->items, keys->count, sizeof(int64), compare_keys) != NULL;
}
