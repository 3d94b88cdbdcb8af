/*
 * statistics.c
 *		Planning without the statistics that were taken while one of our tables was nearly empty.
 *
 * If ANALYZE finds one row, it records that a page holds one row and that every column is unique.
 * The planner believes both however large the table grows, so it may look a grant up by its role,
 * say, and read all of that role's grants.  Planning again (db/plans.c) does not mend that.  Such a
 * table is therefore planned as one that was never analyzed, until it is analyzed again.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "optimizer/plancat.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"
#include "utils/selfuncs.h"

#include "db/plans.h"
#include "planner/statistics.h"

/* Statistics of at least this many pages still describe a table after it has grown. */
#define ENOUGH_PAGES 10

static get_relation_info_hook_type previous_info_hook;
static get_relation_stats_hook_type previous_stats_hook;

/*
 * Return whether this is one of our tables, and has outgrown statistics of a few pages, or was
 * analyzed while its pages were empty.  A purge or a large rollback leaves such pages, and new rows
 * then fill them without making the table grow.
 */
static bool
has_misleading_statistics(Oid id)
{
	Relation table = table_open(id, NoLock);
	Form_pg_class form = table->rd_rel;
	bool was_small = form->reltuples > 0 && form->relpages < ENOUGH_PAGES;
	bool was_emptied = form->reltuples >= 0 && form->reltuples < (float4) form->relpages;
	bool is_misleading = form->relkind == RELKIND_RELATION && (was_small || was_emptied) &&
						 form->relnamespace == get_namespace_oid("catalog_store", true) &&
						 (was_emptied || plans_are_outgrown((BlockNumber) form->relpages,
															RelationGetNumberOfBlocks(table)));

	table_close(table, NoLock);
	return is_misleading;
}

/* Estimate a table's rows from their width, assuming that its pages are full. */
static void
estimate_rows(PlannerInfo *root, Oid id, bool is_parent, RelOptInfo *table)
{
	if (has_misleading_statistics(id))
	{
		Size row_bytes =
			get_relation_data_width(id, NULL) + SizeofHeapTupleHeader + sizeof(ItemIdData);

		table->tuples = Max(table->tuples, (double) table->pages * BLCKSZ / (double) row_bytes);
		for (int i = 0; i < list_length(table->indexlist); i++)
		{
			IndexOptInfo *index = list_nth(table->indexlist, i);

			if (index->indpred == NIL)
				index->tuples = table->tuples;
		}
	}
	if (previous_info_hook != NULL)
		previous_info_hook(root, id, is_parent, table);
}

/* Returning true without filling in "variable" tells the planner that there are no statistics. */
static bool
hide_statistics(PlannerInfo *root, RangeTblEntry *entry, AttrNumber column,
				VariableStatData *variable)
{
	if (entry->rtekind == RTE_RELATION && has_misleading_statistics(entry->relid))
		return true;
	return previous_stats_hook != NULL && previous_stats_hook(root, entry, column, variable);
}

void
statistics_install(void)
{
	previous_info_hook = get_relation_info_hook;
	get_relation_info_hook = estimate_rows;
	previous_stats_hook = get_relation_stats_hook;
	get_relation_stats_hook = hide_statistics;
}
