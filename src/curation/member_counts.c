/*
 * member_counts.c
 *		The stored counts of how many entities use each tag, term, node and domain.
 *
 * A writer inserts a row with the difference that it made, and readers add the rows up.  No row is
 * updated, so two curators who add the same tag to different tables do not wait for each other.
 * Now and then a writer merges a count's rows into one, so that they stay few.
 */
#include "postgres.h"

#include "access/xact.h"
#include "common/hashfn.h"
#include "utils/memutils.h"

#include "base/string_map.h"
#include "curation/member_counts.h"
#include "db/loader.h"
#include "db/lookup.h"
#include "ref/path.h"
#include "ref/type.h"

/* On average, a count has this many rows when they are merged. */
#define ROWS_PER_MERGE 16

struct MemberCountChanges
{
	MemoryContext context;
	StringMap *by_key; /* finds an element of "counts" by its prefix and target */
	List *counts;
};

static char *
prefix_of(const Ref *member)
{
	if (member->connection == NULL)
		return pstrdup("");
	return psprintf("mcp:%s:(%s,%s,", ref_entity_name(member->entity),
					path_text(NAME_PATH(member->kind)), path_text(NAME_PATH(member->connection)));
}

static uint64
hash_of_serial(int64 serial)
{
	return hash_bytes_extended((const unsigned char *) &serial, sizeof(serial), 0);
}

List *
member_counts_of(const char *target)
{
	SqlRows rows = lookup_prefix("member_count", "member_count_pkey",
								 LOOKUP_COLUMNS("serial", "members", "prefix", "connection"),
								 CStringGetTextDatum(target));
	List *counts = NIL;
	MemberCount *count = NULL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		const char *prefix = row_text(row, 2);

		if (count == NULL || strcmp(count->prefix, prefix) != 0)
		{
			count = palloc(sizeof(MemberCount));
			*count = (MemberCount){target, prefix, row_text(row, 3), 0, 0};
			counts = lappend(counts, count);
		}
		count->members += row_int8(row, 1);
		count->stamp ^= hash_of_serial(row_int8(row, 0));
	}
	return counts;
}

MemberCountChanges *
member_counts_begin(void)
{
	MemberCountChanges *changes = palloc(sizeof(MemberCountChanges));

	*changes = (MemberCountChanges){CurrentMemoryContext, map_create(), NIL};
	return changes;
}

void
member_counts_add(MemberCountChanges *changes, const char *target, const char *member, int change)
{
	Ref ref = ref_parse(member);
	const char *prefix = prefix_of(&ref);
	const char *key = psprintf("%s%s", prefix, target);
	MemberCount *count = map_get(changes->by_key, key);

	if (count == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(changes->context);

		count = palloc(sizeof(MemberCount));
		*count = (MemberCount){pstrdup(target), pstrdup(prefix),
							   ref.connection != NULL ? pstrdup(ref.connection) : NULL, 0, 0};
		map_put(changes->by_key, pstrdup(key), count);
		changes->counts = lappend(changes->counts, count);
		MemoryContextSwitchTo(caller);
	}
	count->members += change;
}

/* Return where to keep the serial of the sum that this transaction last wrote for a count, or 0. */
static int64 *
last_sum_of(const MemberCount *count)
{
	static FullTransactionId transaction;
	static StringMap *serials;
	const char *key = psprintf("%s%s", count->prefix, count->target);
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	int64 *serial;

	if (!FullTransactionIdEquals(transaction, GetTopFullTransactionId()))
	{
		serials = map_create();
		transaction = GetTopFullTransactionId();
	}
	serial = map_get(serials, key);
	if (serial == NULL)
	{
		serial = palloc0(sizeof(int64));
		map_put(serials, pstrdup(key), serial);
	}
	MemoryContextSwitchTo(caller);
	return serial;
}

/*
 * Replace a count's rows by their sum.  Rows that another writer is merging are left to it.
 *
 * The rows that this transaction has deleted stay in the index until it ends.  So that it does not
 * read them at every merge, it begins at its last sum.
 */
static void
merge_rows(const MemberCount *count)
{
	int64 *last_sum = last_sum_of(count);
	SqlRows sum =
		sql_exec("WITH merged AS ("
				 "  DELETE FROM catalog_store.member_count "
				 "  WHERE ctid = ANY (ARRAY(SELECT ctid FROM catalog_store.member_count "
				 "                          WHERE target = $1 AND prefix = $2 AND serial >= $4 "
				 "                          FOR UPDATE SKIP LOCKED)) "
				 "  RETURNING members) "
				 "INSERT INTO catalog_store.member_count (target, prefix, connection, members) "
				 "SELECT $1, $2, $3, coalesce(sum(members), 0) FROM merged RETURNING serial",
				 arg_text(count->target), arg_text(count->prefix), arg_text(count->connection),
				 arg_int8(*last_sum));

	*last_sum = row_int8(sql_row(sum, 0), 0);
}

/* A difference of 0 is stored too, because the members have changed and so must the stamp. */
void
member_counts_write(const MemberCountChanges *changes)
{
	RowLoader *loader;
	List *to_merge = NIL;

	if (changes->counts == NIL)
		return;
	loader =
		loader_begin("member_count", LOOKUP_COLUMNS("target", "prefix", "connection", "members"));
	for (int i = 0; i < list_length(changes->counts); i++)
	{
		MemberCount *count = list_nth(changes->counts, i);

		loader_insert(loader, arg_text(count->target), arg_text(count->prefix),
					  arg_text(count->connection), arg_int8(count->members));
		if (hash_of_serial(loader_last_id(loader)) % ROWS_PER_MERGE == 0)
			to_merge = lappend(to_merge, count);
	}
	loader_end(loader);

	/* Above READ COMMITTED, meeting a row that another writer has merged would be an error. */
	if (IsolationUsesXactSnapshot())
		return;
	for (int i = 0; i < list_length(to_merge); i++)
		merge_rows(list_nth(to_merge, i));
}

PG_FUNCTION_INFO_V1(catalog_store_member_prefix);
Datum
catalog_store_member_prefix(PG_FUNCTION_ARGS)
{
	Ref member = PG_GETARG_REF(0);

	return CStringGetTextDatum(prefix_of(&member));
}
