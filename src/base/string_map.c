/*
 * string_map.c
 *		A hash table from C strings to pointers.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "base/string_map.h"

typedef struct MapEntry
{
	const char *key;
	const void *value;
	uint32 hash;
	char status;
} MapEntry;

#define SH_PREFIX entries
#define SH_ELEMENT_TYPE MapEntry
#define SH_KEY_TYPE const char *
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_bytes((const unsigned char *) (key), (int) strlen(key))
#define SH_EQUAL(table, a, b) (strcmp(a, b) == 0)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) ((entry)->hash)
#define SH_SCOPE static pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

StringMap *
map_create(void)
{
	return (StringMap *) entries_create(CurrentMemoryContext, 4, NULL);
}

void *
map_get(StringMap *map, const char *key)
{
	MapEntry *entry = entries_lookup((entries_hash *) map, key);

	return entry == NULL ? NULL : unconstify(void *, entry->value);
}

void
map_put(StringMap *map, const char *key, const void *value)
{
	bool found;

	entries_insert((entries_hash *) map, key, &found)->value = value;
}
