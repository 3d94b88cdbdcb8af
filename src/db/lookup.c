/*
 * lookup.c
 *		Reading rows of catalog_store's tables without running a statement.
 *
 * Names are resolved once, when a Lookup opens.  After that, a key costs one index descent,
 * and a row is deformed only as far as the last column that is wanted.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relscan.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/namespace.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "tcop/pquery.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "base/compat.h"
#include "db/extension.h"
#include "db/lookup.h"

void
lookup_init(Lookup *lookup, const char *table, const char *index, int key_count,
			const char *const *columns)
{
	if (key_count > LOOKUP_MAX_KEYS)
		elog(ERROR, "too many keys for table \"%s\"", table);
	lookup->table_name = table;
	lookup->index_name = index;
	lookup->columns = columns;
	lookup->key_count = key_count;
	lookup->context = CurrentMemoryContext;
	lookup->table = NULL;
	lookup->reads_from_last_key = false;
	lookup->reads_backward = false;
}

void
lookup_init_from(Lookup *lookup, const char *table, const char *index, int key_count,
				 const char *const *columns)
{
	Assert(key_count > 0);
	lookup_init(lookup, table, index, key_count, columns);
	lookup->reads_from_last_key = true;
}

void
lookup_init_back_from(Lookup *lookup, const char *table, const char *index, int key_count,
					  const char *const *columns)
{
	lookup_init_from(lookup, table, index, key_count, columns);
	lookup->reads_backward = true;
}

/*
 * Return the number of a column.  The search starts just after column "previous" and wraps
 * around, because callers mostly name columns in the table's order.
 */
static AttrNumber
find_attribute(Relation table, const char *name, AttrNumber previous)
{
	TupleDesc description = RelationGetDescr(table);
	int at = previous;

	for (int tries = 0; tries < description->natts; tries++, at++)
	{
		if (at == description->natts)
			at = 0;
		if (strcmp(NameStr(TupleDescAttr(description, at)->attname), name) == 0)
			return (AttrNumber) (at + 1);
	}
	elog(ERROR, "table \"%s\" has no column \"%s\"", RelationGetRelationName(table), name);
}

/* Resolve the columns' names, and point "values" and "nulls" at where each row will be. */
static void
resolve_columns(Lookup *lookup)
{
	AttrNumber attribute = 0;
	int count = 0;

	lookup->last_attribute = 0;
	lookup->needs_gathering = false;
	for (; lookup->columns[count] != NULL; count++)
	{
		if (count == LOOKUP_MAX_COLUMNS)
			elog(ERROR, "too many columns of table \"%s\"", lookup->table_name);
		attribute = find_attribute(lookup->table, lookup->columns[count], attribute);
		lookup->attributes[count] = attribute;
		lookup->last_attribute = Max(lookup->last_attribute, attribute);
		lookup->needs_gathering |= attribute != count + 1;
	}
	lookup->column_count = count;
	lookup->values = lookup->needs_gathering ? lookup->gathered_values : lookup->slot->tts_values;
	lookup->nulls = lookup->needs_gathering ? lookup->gathered_nulls : lookup->slot->tts_isnull;
}

/* Open the table.  A RangeVar is not used, as it would require USAGE on the schema. */
static void
open_table(Lookup *lookup)
{
	Oid id = get_relname_relid(lookup->table_name, get_namespace_oid("catalog_store", false));

	Assert(lookup->table == NULL && CurrentMemoryContext == lookup->context);
	lookup->table = OidIsValid(id) ? try_table_open(id, AccessShareLock) : NULL;
	extension_require_own_version();
	if (lookup->table == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation \"catalog_store.%s\" does not exist", lookup->table_name));

	/* Make sure that there is an active snapshot. A procedure has none just after a commit. */
	EnsurePortalSnapshotExists();

	lookup->slot = table_slot_create(lookup->table, NULL);
	lookup->block_count = InvalidBlockNumber;
	resolve_columns(lookup);
}

static void
init_equality_key(ScanKey key, AttrNumber attribute, Oid type, Oid collation, Datum value)
{
	ScanKeyEntryInitializeWithInfo(key, 0, attribute, BTEqualStrategyNumber, InvalidOid, collation,
								   &lookup_type_cache(type, TYPECACHE_EQ_OPR_FINFO)->eq_opr_finfo,
								   value);
}

static void
init_bound_key(ScanKey key, Relation index, int column, StrategyNumber strategy)
{
	Oid type = index->rd_opcintype[column];
	Oid comparison = get_opfamily_member(index->rd_opfamily[column], type, type, (int16) strategy);

	ScanKeyEntryInitialize(key, 0, (AttrNumber) (column + 1), strategy, InvalidOid,
						   index->rd_indcollation[column], get_opcode(comparison), (Datum) 0);
}

static void
begin_index_scan(Lookup *lookup, Oid index_id)
{
	Relation index = index_open(index_id, AccessShareLock);

	Assert(index->rd_index->indrelid == RelationGetRelid(lookup->table));
	Assert(lookup->key_count <= IndexRelationGetNumberOfKeyAttributes(index));
	for (int i = 0; i < lookup->key_count; i++)
		init_equality_key(&lookup->keys[i], (AttrNumber) (i + 1), index->rd_opcintype[i],
						  index->rd_indcollation[i], (Datum) 0);
	if (lookup->reads_from_last_key)
		init_bound_key(&lookup->keys[lookup->key_count - 1], index, lookup->key_count - 1,
					   lookup->reads_backward ? BTLessEqualStrategyNumber
											  : BTGreaterEqualStrategyNumber);
	lookup->index = index;
	lookup->index_scan =
		compat_index_beginscan(lookup->table, index, GetActiveSnapshot(), lookup->key_count);
}

/* Begin scanning the whole table from its first block.  Any keys must be filled in already. */
static void
begin_table_scan(Lookup *lookup)
{
	lookup->index = NULL;
	lookup->index_scan = NULL;
	lookup->table_scan = table_beginscan_strat(lookup->table, GetActiveSnapshot(),
											   lookup->key_count, lookup->keys, true, false);
}

/* Open the table and the index that lookup_init named. */
static void
open_named(Lookup *lookup)
{
	MemoryContext caller = MemoryContextSwitchTo(lookup->context);
	Oid index_id;

	open_table(lookup);
	index_id = get_relname_relid(lookup->index_name, RelationGetNamespace(lookup->table));
	if (!OidIsValid(index_id))
		elog(ERROR, "table \"%s\" has no index \"%s\"", lookup->table_name, lookup->index_name);
	begin_index_scan(lookup, index_id);
	MemoryContextSwitchTo(caller);
}

void
lookup_start_keys(Lookup *lookup, const Datum *keys, int key_count)
{
	MemoryContext caller = MemoryContextSwitchTo(lookup->context);

	if (lookup->table == NULL)
		open_named(lookup);
	Assert(lookup->index_scan != NULL && key_count == lookup->key_count);
	for (int i = 0; i < key_count; i++)
		lookup->keys[i].sk_argument = keys[i];
	index_rescan(lookup->index_scan, lookup->keys, key_count, NULL, 0);
	MemoryContextSwitchTo(caller);
}

/* Make the row in the slot readable through "values" and "nulls". */
static inline void
deform_row(Lookup *lookup)
{
	TupleTableSlot *slot = lookup->slot;

	slot_getsomeattrs(slot, lookup->last_attribute);
	if (!lookup->needs_gathering)
		return;
	for (int i = 0; i < lookup->column_count; i++)
	{
		lookup->gathered_values[i] = slot->tts_values[lookup->attributes[i] - 1];
		lookup->gathered_nulls[i] = slot->tts_isnull[lookup->attributes[i] - 1];
	}
}

bool
lookup_next(Lookup *lookup)
{
	/*
	 * Use the Lookup's own context. The scan allocates memory that it needs again at later calls,
	 * and the caller may reset its context between them.
	 */
	MemoryContext caller = MemoryContextSwitchTo(lookup->context);
	bool has_row;

	Assert(lookup->table != NULL);
	CHECK_FOR_INTERRUPTS();
	if (lookup->index_scan != NULL)
		has_row = index_getnext_slot(
			lookup->index_scan,
			lookup->reads_backward ? BackwardScanDirection : ForwardScanDirection, lookup->slot);
	else
		has_row = table_scan_getnextslot(lookup->table_scan, ForwardScanDirection, lookup->slot);
	MemoryContextSwitchTo(caller);
	if (has_row)
		deform_row(lookup);
	return has_row;
}

bool
lookup_at_tid(Lookup *lookup, ItemPointer tid)
{
	CHECK_FOR_INTERRUPTS();
	if (lookup->table == NULL)
		open_named(lookup);

	/*
	 * The id may point past the end of the table, if that was truncated after the id was noted. The
	 * size is read only once, since the table cannot shrink while we hold its lock.
	 */
	if (lookup->block_count == InvalidBlockNumber)
		lookup->block_count = RelationGetNumberOfBlocks(lookup->table);
	if (ItemPointerGetBlockNumber(tid) >= lookup->block_count ||
		!table_tuple_fetch_row_version(lookup->table, tid, lookup->index_scan->xs_snapshot,
									   lookup->slot))
		return false;
	deform_row(lookup);
	return true;
}

/* The table stays locked until the transaction ends, since copied rows may point to its TOAST. */
void
lookup_close(Lookup *lookup)
{
	if (lookup->table == NULL)
		return;
	ExecDropSingleTupleTableSlot(lookup->slot);
	if (lookup->index_scan != NULL)
	{
		index_endscan(lookup->index_scan);
		index_close(lookup->index, AccessShareLock);
	}
	else
		table_endscan(lookup->table_scan);
	table_close(lookup->table, NoLock);
	lookup->table = NULL;
}

/* Make a tuple descriptor of the chosen columns. */
static TupleDesc
describe_columns(const Lookup *lookup)
{
	TupleDesc description = CreateTemplateTupleDesc(lookup->column_count);

	for (int i = 0; i < lookup->column_count; i++)
		TupleDescCopyEntry(description, (AttrNumber) (i + 1), RelationGetDescr(lookup->table),
						   lookup->attributes[i]);
	return description;
}

static HeapTuple
copy_row(const Lookup *lookup, TupleDesc description)
{
	return heap_form_tuple(description, unconstify(Datum *, lookup->values),
						   unconstify(bool *, lookup->nulls));
}

/* Copy all the remaining rows, and close the Lookup. */
static SqlRows
collect_and_close(Lookup *lookup)
{
	int64 capacity = 16;
	SqlRows rows = {.tuples = palloc(capacity * sizeof(HeapTuple)),
					.description = describe_columns(lookup)};

	while (lookup_next(lookup))
	{
		if (rows.count == capacity)
		{
			capacity *= 2;
			rows.tuples = repalloc(rows.tuples, capacity * sizeof(HeapTuple));
		}
		rows.tuples[rows.count++] = copy_row(lookup, rows.description);
	}
	lookup_close(lookup);
	return rows;
}

SqlRows
lookup_all(const char *table, const char *const *columns)
{
	Lookup lookup;

	lookup_init(&lookup, table, NULL, 0, columns);
	open_table(&lookup);
	begin_table_scan(&lookup);
	return collect_and_close(&lookup);
}

SqlRows
lookup_rows(const char *table, const char *index, const char *const *columns, const Datum *keys,
			int key_count)
{
	Lookup lookup;

	lookup_init(&lookup, table, index, key_count, columns);
	lookup_start_keys(&lookup, keys, key_count);
	return collect_and_close(&lookup);
}

/* Return whether an index is valid, unique, not partial, and on this column alone. */
static bool
is_unique_index_on(Oid index, AttrNumber attribute)
{
	HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	Form_pg_index form;
	bool is_key;

	if (tuple == NULL)
		return false;
	form = (Form_pg_index) GETSTRUCT(tuple);
	is_key = form->indisvalid && form->indisunique && form->indnatts == 1 &&
			 form->indkey.values[0] == attribute &&
			 heap_attisnull(tuple, Anum_pg_index_indpred, NULL);
	ReleaseSysCache(tuple);
	return is_key;
}

/* Start reading by a column's unique index, or by a scan of the table if it has none. */
static void
start_by_column(Lookup *lookup, const char *key_column, Datum key)
{
	AttrNumber attribute = find_attribute(lookup->table, key_column, 0);
	Form_pg_attribute column = TupleDescAttr(RelationGetDescr(lookup->table), attribute - 1);
	List *indexes = RelationGetIndexList(lookup->table);

	for (int i = 0; i < list_length(indexes); i++)
	{
		if (is_unique_index_on(list_nth_oid(indexes, i), attribute))
		{
			begin_index_scan(lookup, list_nth_oid(indexes, i));
			lookup_start(lookup, key);
			return;
		}
	}
	init_equality_key(&lookup->keys[0], attribute, column->atttypid, column->attcollation, key);
	begin_table_scan(lookup);
}

static HeapTuple
null_row(TupleDesc description)
{
	Datum values[LOOKUP_MAX_COLUMNS] = {0};
	bool nulls[LOOKUP_MAX_COLUMNS];

	memset(nulls, true, sizeof(nulls));
	return heap_form_tuple(description, values, nulls);
}

bool
lookup_row(const char *table, const char *key_column, Datum key, const char *const *columns,
		   SqlRow *row)
{
	Lookup lookup;
	bool found;

	lookup_init(&lookup, table, NULL, 1, columns);
	open_table(&lookup);
	start_by_column(&lookup, key_column, key);
	found = lookup_next(&lookup);
	row->description = describe_columns(&lookup);
	row->tuple = found ? copy_row(&lookup, row->description) : null_row(row->description);
	lookup_close(&lookup);
	return found;
}
