/*
 * lookup.c
 *		Reading our tables without a statement, for the paths that every fetch takes.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "executor/spi.h"
#include "tcop/pquery.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "db/extension.h"
#include "db/lookup.h"

/* An open table, and the columns that are wanted from it. */
typedef struct Selection
{
	Relation table;
	TupleDesc description;
	AttrNumber numbers[SQL_MAX_ARGS];
	Datum *values; /* room for a whole row of the table */
	bool *nulls;
} Selection;

static AttrNumber
column_number(Relation table, const char *name)
{
	int number = SPI_fnumber(RelationGetDescr(table), name);

	if (number <= 0)
		elog(ERROR, "table \"%s\" has no column \"%s\"", RelationGetRelationName(table), name);
	return (AttrNumber) number;
}

/* Not by a qualified name, which would ask the current user for USAGE on the schema. */
static Relation
open_table(const char *name)
{
	Oid id = get_relname_relid(name, get_namespace_oid("catalog_store", false));
	Relation table = OidIsValid(id) ? try_table_open(id, AccessShareLock) : NULL;

	extension_require_own_version();
	if (table == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation \"catalog_store.%s\" does not exist", name));
	return table;
}

static void
select_from(Selection *selection, const char *name, const char *const *columns)
{
	Relation table = open_table(name);
	TupleDesc whole = RelationGetDescr(table);
	int count = 0;

	/* A procedure has none just after a commit. */
	EnsurePortalSnapshotExists();

	for (; columns[count] != NULL; count++)
	{
		if (count == SQL_MAX_ARGS)
			elog(ERROR, "too many columns of table \"%s\"", name);
		selection->numbers[count] = column_number(table, columns[count]);
	}
	selection->table = table;
	selection->values = palloc(whole->natts * sizeof(Datum));
	selection->nulls = palloc(whole->natts * sizeof(bool));
	selection->description = CreateTemplateTupleDesc(count);
	for (int i = 0; i < count; i++)
		TupleDescCopyEntry(selection->description, i + 1, whole, selection->numbers[i]);
}

/* A copy of the wanted columns, or all nulls for no row. */
static HeapTuple
project(const Selection *selection, HeapTuple row)
{
	Datum values[SQL_MAX_ARGS];
	bool nulls[SQL_MAX_ARGS];

	if (row != NULL)
		heap_deform_tuple(row, RelationGetDescr(selection->table), selection->values,
						  selection->nulls);
	for (int i = 0; i < selection->description->natts; i++)
	{
		nulls[i] = row == NULL || selection->nulls[selection->numbers[i] - 1];
		values[i] = nulls[i] ? (Datum) 0 : selection->values[selection->numbers[i] - 1];
	}
	return heap_form_tuple(selection->description, values, nulls);
}

/* Ends the scan, and closes the table. */
static SqlRows
collect(const Selection *selection, SysScanDesc scan)
{
	HeapTuple row;
	int64 room = 16;
	SqlRows rows = {.tuples = palloc(room * sizeof(HeapTuple)),
					.description = selection->description};

	while ((row = systable_getnext(scan)) != NULL)
	{
		if (rows.count == room)
		{
			room *= 2;
			rows.tuples = repalloc(rows.tuples, room * sizeof(HeapTuple));
		}
		rows.tuples[rows.count++] = project(selection, row);
	}
	systable_endscan(scan);
	table_close(selection->table, NoLock);
	return rows;
}

SqlRows
lookup_all(const char *table, const char *const *columns)
{
	Selection selection;

	select_from(&selection, table, columns);
	return collect(&selection, systable_beginscan(selection.table, InvalidOid, false,
												  GetActiveSnapshot(), 0, NULL));
}

static void
require_equal(ScanKey condition, Relation table, AttrNumber number, Datum key)
{
	Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), number - 1);
	TypeCacheEntry *type = lookup_type_cache(column->atttypid, TYPECACHE_EQ_OPR_FINFO);

	ScanKeyEntryInitializeWithInfo(condition, 0, number, BTEqualStrategyNumber, InvalidOid,
								   column->attcollation, &type->eq_opr_finfo, key);
}

SqlRows
lookup_rows(const char *table, const char *index, const char *const *columns, const Datum *keys,
			int key_count)
{
	ScanKeyData conditions[INDEX_MAX_KEYS];
	Selection selection;
	HeapTuple tuple;
	Oid index_oid;

	select_from(&selection, table, columns);
	index_oid = get_relname_relid(index, RelationGetNamespace(selection.table));
	tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index_oid));
	if (tuple == NULL)
		elog(ERROR, "table \"%s\" has no index \"%s\"", table, index);
	for (int i = 0; i < key_count; i++)
		require_equal(&conditions[i], selection.table,
					  ((Form_pg_index) GETSTRUCT(tuple))->indkey.values[i], keys[i]);
	ReleaseSysCache(tuple);
	return collect(&selection, systable_beginscan(selection.table, index_oid, true,
												  GetActiveSnapshot(), key_count, conditions));
}

static bool
is_key_on(Oid index, AttrNumber column)
{
	HeapTuple tuple = SearchSysCache1(INDEXRELID, ObjectIdGetDatum(index));
	Form_pg_index form;
	bool is_key;

	if (tuple == NULL)
		return false;
	form = (Form_pg_index) GETSTRUCT(tuple);
	is_key = form->indisvalid && form->indisunique && form->indnatts == 1 &&
			 form->indkey.values[0] == column && heap_attisnull(tuple, Anum_pg_index_indpred, NULL);
	ReleaseSysCache(tuple);
	return is_key;
}

static Oid
key_index(Relation table, AttrNumber column)
{
	List *indexes = RelationGetIndexList(table);

	for (int i = 0; i < list_length(indexes); i++)
	{
		if (is_key_on(list_nth_oid(indexes, i), column))
			return list_nth_oid(indexes, i);
	}
	return InvalidOid;
}

static SysScanDesc
scan_for_key(Relation table, const char *key_column, Datum key)
{
	AttrNumber number = column_number(table, key_column);
	Oid index = key_index(table, number);
	ScanKeyData condition;

	require_equal(&condition, table, number, key);
	return systable_beginscan(table, index, OidIsValid(index), GetActiveSnapshot(), 1, &condition);
}

bool
lookup_row(const char *table, const char *key_column, Datum key, const char *const *columns,
		   SqlRow *row)
{
	Selection selection;
	SysScanDesc scan;
	HeapTuple found;

	select_from(&selection, table, columns);
	scan = scan_for_key(selection.table, key_column, key);
	found = systable_getnext(scan);
	*row = (SqlRow){project(&selection, found), selection.description};
	systable_endscan(scan);
	table_close(selection.table, NoLock);
	return found != NULL;
}
