/*
 * history.c
 *		Comparing two versions of a dataset, for its schema history.
 *
 * Columns are matched by name. A column that only shifted because another was added,
 * dropped or moved has not changed its order: we report as moved the fewest columns
 * that explain the new order.
 */
#include "postgres.h"

#include "json/jsonb_build.h"
#include "scan/history.h"
#include "scan/problems.h"
#include "text/utf8.h"

#define NONE (-1)

static void
add_change(JsonbBuilder *out, const char *type, const char *column, const char *was, const char *is)
{
	build_strings(out, NULL, (const char *[]){type, column, was, is}, 4);
}

/* Return, for each column after the change, its position before the change, or NONE. */
static int *
old_positions(const SourceDataset *before, const SourceDataset *after)
{
	const SourceColumn **old = columns_by_name(before->columns, before->column_count);
	const SourceColumn **new = columns_by_name(after->columns, after->column_count);
	int *positions = palloc(after->column_count * sizeof(int));
	int next = 0;

	for (int i = 0; i < after->column_count; i++)
	{
		while (next < before->column_count && strcmp(old[next]->name, new[i]->name) < 0)
			next++;
		positions[new[i] - after->columns] =
			next < before->column_count && strcmp(old[next]->name, new[i]->name) == 0
				? (int) (old[next] - before->columns)
				: NONE;
	}
	return positions;
}

/*
 * Mark the columns that have not moved: a longest increasing subsequence of their old
 * positions. It is built from the right, so that of two swapped columns the one that
 * went to the back counts as moved. That is what happens when a migration drops a
 * column and adds it again.
 */
static bool *
columns_in_order(const int *positions, int count)
{
	bool *in_order = palloc0(count * sizeof(bool));
	int *follower = palloc(count * sizeof(int)); /* each column's successor in its sequence */
	int *heads = palloc(count * sizeof(int));	 /* a column for each length */
	int longest = 0;

	/*
	 * heads[n] starts a sequence of n + 1 columns. Of all the columns seen so far that start one,
	 * it has the highest old position.
	 */
	for (int i = count - 1; i >= 0; i--)
	{
		int low = 0;
		int high = longest;

		if (positions[i] == NONE)
			continue;
		while (low < high)
		{
			int middle = (low + high) / 2;

			if (positions[heads[middle]] > positions[i])
				low = middle + 1;
			else
				high = middle;
		}
		follower[i] = low > 0 ? heads[low - 1] : NONE;
		heads[low] = i;
		longest = Max(longest, low + 1);
	}
	for (int i = longest > 0 ? heads[longest - 1] : NONE; i != NONE; i = follower[i])
		in_order[i] = true;
	return in_order;
}

static const char *
nullability(const SourceColumn *column)
{
	return column->nullable ? "NULL" : "NOT NULL";
}

static void
add_column_changes(JsonbBuilder *out, const SourceDataset *before, const SourceDataset *after)
{
	const int *positions = old_positions(before, after);
	const bool *in_order = columns_in_order(positions, after->column_count);
	bool *remains = palloc0(before->column_count * sizeof(bool));

	for (int i = 0; i < after->column_count; i++)
	{
		const SourceColumn *new = &after->columns[i];
		const SourceColumn *old;

		if (positions[i] == NONE)
		{
			add_change(out, "COLUMN_ADDED", new->name, NULL, new->type);
			continue;
		}
		old = &before->columns[positions[i]];
		remains[positions[i]] = true;
		if (!same_text(old->type, new->type))
			add_change(out, "COLUMN_TYPE_CHANGED", new->name, old->type, new->type);
		if (old->nullable != new->nullable)
			add_change(out, "COLUMN_NULLABILITY_CHANGED", new->name, nullability(old),
					   nullability(new));
		if (!in_order[i])
			add_change(out, "COLUMN_ORDER_CHANGED", new->name,
					   psprintf("position %d", positions[i] + 1), psprintf("position %d", i + 1));
	}
	for (int i = 0; i < before->column_count; i++)
	{
		if (!remains[i])
			add_change(out, "COLUMN_REMOVED", before->columns[i].name, before->columns[i].type,
					   NULL);
	}
}

Jsonb *
history_changes(const SourceDataset *before, const SourceDataset *after, bool was_removed)
{
	JsonbBuilder out = {0};
	Jsonb *changes;

	build_array(&out, NULL);
	if (was_removed)
		add_change(&out, "DATASET_RETURNED", NULL, NULL, NULL);
	if (!same_text(before->type, after->type))
		add_change(&out, "DATASET_TYPE_CHANGED", NULL, before->type, after->type);
	add_column_changes(&out, before, after);
	changes = build_finish(&out);
	return JB_ROOT_COUNT(changes) > 0 ? changes : NULL;
}
