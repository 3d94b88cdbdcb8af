/*
 * marks.c
 *		Reading and writing the rows of catalog_store.label_mark.
 *
 * No write waits for another transaction.  Two may add the same mark, and the later commit
 * deletes the duplicate.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "storage/lmgr.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "connections/holds.h"
#include "db/loader.h"
#include "db/lookup.h"
#include "lineage/graph.h"
#include "sensitivity/marks.h"

/* clang-format off */
enum {MARK_NODE_ID, MARK_DATASET_ID, MARK_IS_LISTED, MARK_REF};
static const char *const mark_columns[] = {"node_id", "dataset_id", "is_listed", "ref", NULL};
/* clang-format on */

struct MarkTable
{
	Lookup by_node;
	Lookup by_dataset;
	RowLoader *loader; /* NULL until a mark is added */
	MemoryContext context;
};

MarkTable *
marks_open(void)
{
	MarkTable *marks = palloc0(sizeof(MarkTable));

	marks->context = CurrentMemoryContext;
	lookup_init(&marks->by_node, "label_mark", "label_mark_pkey", 1, mark_columns);
	lookup_init(&marks->by_dataset, "label_mark", "label_mark_dataset", 1, mark_columns);
	return marks;
}

void
marks_close(MarkTable *marks)
{
	lookup_close(&marks->by_node);
	lookup_close(&marks->by_dataset);
	if (marks->loader != NULL)
		loader_end(marks->loader);
}

bool
marks_exist(void)
{
	Lookup all;
	bool found;

	lookup_init_from(&all, "label_mark", "label_mark_pkey", 1, mark_columns);
	found = lookup_find(&all, Int64GetDatum(PG_INT64_MIN));
	lookup_close(&all);
	return found;
}

bool
marks_have_node(MarkTable *marks, int64 node_id)
{
	return lookup_find(&marks->by_node, Int64GetDatum(node_id));
}

List *
marks_in_dataset(MarkTable *marks, const char *dataset_ref)
{
	Lookup *row = &marks->by_dataset;
	List *refs = NIL;

	for (lookup_start(row, Int64GetDatum(graph_hash(dataset_ref))); lookup_next(row);)
		refs = lappend(refs, TextDatumGetCString(row->values[MARK_REF]));
	return refs;
}

List *
marks_datasets(void)
{
	SqlRows rows = sql_read("SELECT DISTINCT ON (dataset_id) ref FROM catalog_store.label_mark");
	List *refs = NIL;

	for (int64 i = 0; i < rows.count; i++)
		refs = lappend(refs, unconstify(char *, ref_without_column(row_text(sql_row(rows, i), 0))));
	return refs;
}

static void
insert_mark(MarkTable *marks, const char *ref, int64 node_id, bool is_listed)
{
	if (!connection_try_hold_for(ref))
		return;
	if (marks->loader == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(marks->context);

		marks->loader = loader_begin("label_mark", mark_columns);
		MemoryContextSwitchTo(caller);
	}
	loader_insert(marks->loader, arg_int8(node_id), arg_int8(graph_hash(ref_without_column(ref))),
				  arg_bool(is_listed), arg_text(ref));
}

/*
 * Delete the current row, unless a purge is doing so.  A statement would wait for that, or would
 * fail under REPEATABLE READ.
 */
static void
delete_mark(const Lookup *row)
{
	ItemPointerData tid = lookup_tid(row);
	TM_FailureData failure;

	LockRelationOid(RelationGetRelid(row->table), RowExclusiveLock);
	(void) table_tuple_delete(row->table, &tid, GetCurrentCommandId(true), GetActiveSnapshot(),
							  InvalidSnapshot, false, &failure, false);
}

bool
marks_set(MarkTable *marks, const char *ref, MarkState state, bool prunes)
{
	Lookup *row = &marks->by_node;
	int64 node_id = graph_hash(ref);
	bool is_missing = state != MARK_NONE;
	bool had_any = false;

	for (lookup_start(row, Int64GetDatum(node_id)); lookup_next(row); had_any = true)
	{
		MarkState stored = DatumGetBool(row->values[MARK_IS_LISTED]) ? MARK_LISTED : MARK_LABELED;

		if (is_missing && (prunes ? stored == state : stored >= state))
			is_missing = false;
		else if (prunes)
			delete_mark(row);
	}
	if (is_missing)
		insert_mark(marks, ref, node_id, state == MARK_LISTED);
	return had_any;
}
