/*
 * loader.c
 *		Inserting many rows into one of our tables, without running a statement.
 *
 * Rows go in through ExecSimpleRelationInsert, as in logical replication.  With batch.h, a wide
 * row would be copied five times on its way through an array and unnest().
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "commands/trigger.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "db/extension.h"
#include "db/loader.h"

/* Where a column's value comes from.  A column that is not supplied and has no default is null. */
typedef struct ColumnSource
{
	int position; /* among the supplied values, or -1 */
	ExprState *default_value;
} ColumnSource;

struct RowLoader
{
	Relation table;
	EState *executor;
	ResultRelInfo *target;
	TupleTableSlot *row;
	ColumnSource *sources; /* one for each column of the table */
	int identity;		   /* the index of the identity column, or -1 */
	int value_count;	   /* how many columns each row supplies */
};

/* Work out where each column of the table gets its value. */
static void
find_sources(RowLoader *loader, const char *const *columns)
{
	TupleDesc description = RelationGetDescr(loader->table);

	loader->identity = -1;
	loader->sources = palloc(description->natts * sizeof(ColumnSource));
	for (int i = 0; i < description->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(description, i);
		ColumnSource *source = &loader->sources[i];

		*source = (ColumnSource){-1, NULL};
		for (int given = 0; columns[given] != NULL; given++)
		{
			if (strcmp(columns[given], NameStr(column->attname)) == 0)
				source->position = given;
		}
		loader->value_count += source->position >= 0;
		if (source->position < 0 && !column->attisdropped && !column->attgenerated)
			source->default_value = ExecPrepareExpr(
				(Expr *) build_column_default(loader->table, i + 1), loader->executor);
		if (column->attidentity)
			loader->identity = i;
	}
}

RowLoader *
loader_begin(const char *table, const char *const *columns)
{
	RowLoader *loader = palloc0(sizeof(RowLoader));
	MemoryContext caller;

	PreventCommandIfReadOnly("INSERT");
	extension_require_own_version();
	PushActiveSnapshot(GetTransactionSnapshot());
	loader->executor = CreateExecutorState();
	caller = MemoryContextSwitchTo(loader->executor->es_query_cxt);

	loader->table =
		table_openrv(makeRangeVar("catalog_store", pstrdup(table), -1), RowExclusiveLock);
	loader->target = makeNode(ResultRelInfo);
	InitResultRelInfo(loader->target, loader->table, 0, NULL, 0);
	ExecOpenIndices(loader->target, false);
	loader->executor->es_opened_result_relations = list_make1(loader->target);
	loader->row =
		ExecInitExtraTupleSlot(loader->executor, RelationGetDescr(loader->table), &TTSOpsVirtual);
	find_sources(loader, columns);
	Assert(columns[loader->value_count] == NULL); /* each name was found */

	MemoryContextSwitchTo(caller);
	AfterTriggerBeginQuery();
	return loader;
}

void
loader_insert_row(RowLoader *loader, const SqlArg *values)
{
	ExprContext *evaluation = GetPerTupleExprContext(loader->executor);
	TupleTableSlot *row = loader->row;
	MemoryContext caller;

	Assert(OidIsValid(values[loader->value_count - 1].type));
	Assert(!OidIsValid(values[loader->value_count].type));
	ExecClearTuple(row);
	ResetExprContext(evaluation);
	caller = MemoryContextSwitchTo(evaluation->ecxt_per_tuple_memory);
	for (int i = 0; i < row->tts_tupleDescriptor->natts; i++)
	{
		const ColumnSource *source = &loader->sources[i];

		Assert(source->position < 0 || get_typlen(values[source->position].type) ==
										   TupleDescAttr(row->tts_tupleDescriptor, i)->attlen);
		row->tts_isnull[i] = source->position < 0 || values[source->position].isnull;
		if (source->position >= 0)
			row->tts_values[i] = values[source->position].value;
		else if (source->default_value != NULL)
			row->tts_values[i] =
				ExecEvalExpr(source->default_value, evaluation, &row->tts_isnull[i]);
	}
	ExecSimpleRelationInsert(loader->target, loader->executor, ExecStoreVirtualTuple(row));
	MemoryContextSwitchTo(caller);
}

int64
loader_last_id(const RowLoader *loader)
{
	Assert(loader->identity >= 0 && !TTS_EMPTY(loader->row));
	return DatumGetInt64(loader->row->tts_values[loader->identity]);
}

void
loader_end(RowLoader *loader)
{
	AfterTriggerEndQuery(loader->executor);
	ExecResetTupleTable(loader->executor->es_tupleTable, false);
	ExecCloseResultRelations(loader->executor);
	FreeExecutorState(loader->executor);
	table_close(loader->table, NoLock);
	PopActiveSnapshot();
	CommandCounterIncrement();
}
