/*
 * tally_cache.c
 *		Each backend's cache of how many datasets a reader with grants sees in a space.
 *
 * Those counts differ for each reader, so no table keeps them, and adding them up takes one look-up
 * for each grant. A result stays right until the reader's rights or the connection's datasets
 * change, so the key has the version of both.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "authz/caller.h"
#include "base/compat.h"
#include "base/limits.h"
#include "base/string_map.h"
#include "db/sql.h"
#include "ref/type.h"
#include "scan/write_locks.h"

/* A full cache is emptied, which also removes the results whose keys are out of date. */
#define MAX_CACHE_BYTES (2 * MEBIBYTE)

static MemoryContext cache_context;
static StringMap *cache; /* of Jsonb; NULL while it is empty */

/* Return the key, or NULL if this transaction may write the datasets again under the same one. */
static const char *
key_of(int32 connection, Datum space, int32 depth)
{
	Caller caller = caller_load();
	const char *version = datasets_version(connection);

	if (version == NULL)
		return NULL;
	return psprintf(UINT64_FORMAT " %s %d %d %s", caller_rights_version(&caller), version,
					connection, depth, path_text(path_from_array(space)));
}

static void
remember(const char *key, const Jsonb *tallies)
{
	MemoryContext caller;

	if (cache_context == NULL)
		cache_context =
			AllocSetContextCreate(TopMemoryContext, "catalog tallies", ALLOCSET_SMALL_SIZES);
	if (MemoryContextMemAllocated(cache_context, false) + VARSIZE(tallies) > MAX_CACHE_BYTES)
	{
		cache = NULL;
		MemoryContextReset(cache_context);
	}

	caller = MemoryContextSwitchTo(cache_context);
	if (cache == NULL)
		cache = map_create();
	map_put(cache, pstrdup(key), DatumGetJsonbPCopy(PointerGetDatum(tallies)));
	MemoryContextSwitchTo(caller);
}

/* Return the result of catalog_store.count_visible(connection, space, depth). */
PG_FUNCTION_INFO_V1(catalog_store_cached_count_visible);
Datum
catalog_store_cached_count_visible(PG_FUNCTION_ARGS)
{
	const char *key = key_of(PG_GETARG_INT32(0), PG_GETARG_DATUM(1), PG_GETARG_INT32(2));
	const Jsonb *tallies = key != NULL && cache != NULL ? map_get(cache, key) : NULL;
	SqlRows counted;

	if (tallies != NULL)
		PG_RETURN_JSONB_P(DatumGetJsonbPCopy(PointerGetDatum(tallies)));

	counted =
		sql_read("SELECT catalog_store.count_visible($1, $2, $3)", arg_int4(PG_GETARG_INT32(0)),
				 arg_datum(TEXTARRAYOID, PG_GETARG_DATUM(1)), arg_int4(PG_GETARG_INT32(2)));
	tallies = row_jsonb(sql_row(counted, 0), 0);
	if (key != NULL && VARSIZE(tallies) <= MAX_CACHE_BYTES / 4)
		remember(key, tallies);
	PG_RETURN_JSONB_P(tallies);
}
