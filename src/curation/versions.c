/*
 * versions.c
 *		How the versions of an aspect are stored in catalog_store.change, and how one is found.
 *
 * A change is stored either whole, with the value before and after it, or as a delta from the
 * version before it (delta.h).  A "chain" is a whole change and the deltas that follow it.  A
 * chain ends once its deltas take as much space as a whole change would.  So history takes at
 * most about twice the space of its deltas, and reading a version costs in proportion to its
 * value's size, however many versions there are.
 */
#include "postgres.h"

#include "base/compat.h"
#include "base/scratch.h"
#include "curation/aspect_size.h"
#include "curation/delta.h"
#include "curation/versions.h"
#include "curation/viewer.h"
#include "db/lookup.h"
#include "json/jsonb_values.h"

/* A value of fewer bytes is always stored whole, which is the fastest to write and to read. */
#define SMALLEST_CHAINED_VALUE 400

/* About what a change's row and its index entries take, apart from its values. */
#define ROW_BYTES 200

/* The index of catalog_store.change on the aspect's id and the version. */
#define VERSION_INDEX "change_aspect_id_version_key"

/* Return the size of the chain that ends at this version, or -1 if no delta may follow it. */
static int64
chain_bytes_at(int64 aspect_id, int32 version)
{
	SqlRows rows = lookup_prefix("change", VERSION_INDEX, LOOKUP_COLUMNS("chain_bytes"),
								 Int64GetDatum(aspect_id), Int32GetDatum(version));

	return rows.count == 0 || row_is_null(sql_row(rows, 0), 0) ? -1 : row_int4(sql_row(rows, 0), 0);
}

StoredValues
version_to_store(int64 aspect_id, int32 last_version, Jsonb *previous, Jsonb *value)
{
	StoredValues whole = {arg_unchecked_jsonb(previous), arg_unchecked_jsonb(value),
						  arg_jsonb(NULL), arg_null(INT4OID)};
	Jsonb *delta;
	int64 chain_bytes;

	/* No delta may depend on an oversized value, since catalog_clear_oversized() will alter it. */
	if (value == NULL || VARSIZE(value) < SMALLEST_CHAINED_VALUE || aspect_is_oversized(value))
		return whole;
	whole.chain_bytes = arg_int4(0);
	delta = previous == NULL ? NULL : delta_between(previous, value);
	if (delta == NULL || VARSIZE(delta) > VARSIZE(value) / 2)
		return whole;
	Assert(jsonb_same(deltas_apply(previous, list_make1(delta)), value));

	chain_bytes = chain_bytes_at(aspect_id, last_version);
	if (chain_bytes < 0)
		return whole;
	chain_bytes += VARSIZE(delta) + ROW_BYTES;
	if (chain_bytes > (int64) VARSIZE(previous) + VARSIZE(value))
		return whole;
	return (StoredValues){arg_jsonb(NULL), arg_jsonb(NULL), arg_jsonb(delta),
						  arg_int4((int32) chain_bytes)};
}

static void
find_version(Lookup *changes, int64 aspect_id, int32 version)
{
	if (!lookup_find(changes, Int64GetDatum(aspect_id), Int32GetDatum(version)))
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("the stored history of an aspect is damaged"),
				errdetail("Its version %d is missing.", version));
}

/* Return the value of a version that is part of a chain. */
static Jsonb *
chained_value(int64 aspect_id, int32 version)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();
	List *newest_first = NIL;
	List *deltas = NIL;
	Lookup changes;
	Jsonb *value;

	lookup_init(&changes, "change", VERSION_INDEX, 2, LOOKUP_COLUMNS("delta", "value"));
	for (find_version(&changes, aspect_id, version); !changes.nulls[0];
		 find_version(&changes, aspect_id, --version))
		newest_first = lappend(newest_first, DatumGetJsonbPCopy(changes.values[0]));
	if (changes.nulls[1])
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("the stored history of an aspect is damaged"),
				errdetail("Its version %d has no value.", version));
	value = DatumGetJsonbPCopy(changes.values[1]);
	lookup_close(&changes);

	for (int i = list_length(newest_first) - 1; i >= 0; i--)
		deltas = lappend(deltas, list_nth(newest_first, i));
	value = deltas_apply(value, deltas);
	MemoryContextSwitchTo(caller);
	value = jsonb_copy(value);
	MemoryContextDelete(scratch);
	return value;
}

PG_FUNCTION_INFO_V1(catalog_store_chained_value);
Datum
catalog_store_chained_value(PG_FUNCTION_ARGS)
{
	PG_RETURN_JSONB_P(chained_value(PG_GETARG_INT64(0), PG_GETARG_INT32(1)));
}

/*
 * The same for catalog.changes, by the change's id.  Anyone can call this, so it makes the access
 * check itself.  A hidden change gives NULL, as do a missing one and one that is stored whole.
 */
PG_FUNCTION_INFO_V1(catalog_shown_delta);
Datum
catalog_shown_delta(PG_FUNCTION_ARGS)
{
	Caller caller = caller_load();
	CurationViewer viewer = viewer_begin(&caller);
	SqlRow change;
	SqlRow aspect;
	SqlRow subject;
	Jsonb *shown;

	if (!lookup_row("change", "id", PG_GETARG_DATUM(0),
					LOOKUP_COLUMNS("aspect_id", "version", "delta"), &change) ||
		row_is_null(change, 2) ||
		!lookup_row("aspect", "id", row_datum(change, 0), LOOKUP_COLUMNS("subject_id", "name"),
					&aspect) ||
		!lookup_row("subject", "id", row_datum(aspect, 0), LOOKUP_COLUMNS("ref"), &subject) ||
		!caller_can_see_ref(&caller, row_text(subject, 0)))
		PG_RETURN_NULL();

	shown = viewer_show(
		&viewer, aspect_named(row_text(aspect, 1)),
		chained_value(row_int8(change, 0), row_int4(change, 1) - (PG_GETARG_BOOL(1) ? 0 : 1)));
	if (shown == NULL)
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(shown);
}

/*
 * Return an aspect's last version whose change has at most this id or, with by_time, was written
 * by this time.  Returns 0 if there is none.
 *
 * A writer takes its ids and its time while it holds the subject's lock.  So both grow with the
 * version, and a binary search finds it.  The newest version is the usual answer, and is tried
 * first.
 */
static int32
last_version_up_to(int64 aspect_id, int32 newest, int64 limit, bool by_time)
{
	int32 low = 0;
	int32 high = newest;
	Lookup changes;
	Lookup changesets;

	lookup_init(&changes, "change", VERSION_INDEX, 2, LOOKUP_COLUMNS("id", "changeset_id"));
	lookup_init(&changesets, "changeset", "changeset_pkey", 1, LOOKUP_COLUMNS("id", "written_at"));
	for (int32 tried = high; low < high; tried = high - (high - low) / 2)
	{
		find_version(&changes, aspect_id, tried);
		if (by_time && !lookup_find(&changesets, changes.values[1]))
			elog(ERROR, "change " INT64_FORMAT " has no changeset",
				 DatumGetInt64(changes.values[0]));
		if (DatumGetInt64(by_time ? changesets.values[1] : changes.values[0]) <= limit)
			low = tried;
		else
			high = tried - 1;
	}
	lookup_close(&changesets);
	lookup_close(&changes);
	return low;
}

PG_FUNCTION_INFO_V1(catalog_store_version_at);
Datum
catalog_store_version_at(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(
		last_version_up_to(PG_GETARG_INT64(0), PG_GETARG_INT32(1), PG_GETARG_INT64(2), true));
}

PG_FUNCTION_INFO_V1(catalog_store_version_before);
Datum
catalog_store_version_before(PG_FUNCTION_ARGS)
{
	int64 last_change = Max(PG_GETARG_INT64(2), 1) - 1;

	PG_RETURN_INT32(last_version_up_to(PG_GETARG_INT64(0), PG_GETARG_INT32(1), last_change, false));
}
