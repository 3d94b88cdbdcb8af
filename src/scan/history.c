/*
 * history.c
 *		Comparing two versions of a dataset, for its schema history.
 *
 * Columns are matched by name. A column that only shifted because another was added,
 * dropped or moved has not changed its order: we report as moved the fewest columns
 * that explain the new order.
 *
 * The history shows neither a view's SQL nor a foreign key's target, because they may name tables
 * that are hidden from the reader.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/string_map.h"
#include "json/jsonb_build.h"
#include "json/jsonb_values.h"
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

/* "foreign" is the structure's object for a foreign key, or NULL. */
static Jsonb *
key_of(const char *kind, Jsonb *columns, Jsonb *foreign)
{
	const char *target = member_string(foreign, "references");
	JsonbBuilder out = build_document();

	build_string(&out, "key", kind);
	build_jsonb(&out, "columns", columns);
	if (foreign != NULL)
		build_string(&out, "references",
					 target != NULL && strlen(target) <= MAX_REF_BYTES ? target : NULL);
	return build_finish(&out);
}

/* Return the keys in a dataset's structure, in the form of HistoryChange.key. */
static List *
keys_of(const SourceDataset *dataset)
{
	Jsonb *structure = jsonb_of_text(dataset->structure);
	Jsonb *primary = member_of(structure, "primary_key");
	List *unique = list_of_jsonb(member_of(structure, "unique_keys"));
	List *foreign = list_of_jsonb(member_of(structure, "foreign_keys"));
	List *keys = NIL;

	if (primary != NULL && JB_ROOT_COUNT(primary) > 0)
		keys = lappend(keys, key_of("primary", primary, NULL));
	for (int i = 0; i < list_length(unique); i++)
		keys = lappend(keys, key_of("unique", list_nth(unique, i), NULL));
	for (int i = 0; i < list_length(foreign); i++)
		keys = lappend(keys, key_of("foreign", member_of(list_nth(foreign, i), "columns"),
									list_nth(foreign, i)));
	return keys;
}

/* Return a text such as "PRIMARY KEY (order_id, line)". */
static char *
key_text(Jsonb *key)
{
	const char *kind = member_string(key, "key");
	List *columns = list_of_jsonb(member_of(key, "columns"));
	StringInfoData out;

	initStringInfo(&out);
	if (strcmp(kind, "unique") == 0)
		appendStringInfoString(&out, "UNIQUE (");
	else
		appendStringInfo(&out, "%s KEY (", strcmp(kind, "primary") == 0 ? "PRIMARY" : "FOREIGN");
	for (int i = 0; i < list_length(columns); i++)
	{
		appendStringInfoString(&out, i > 0 ? ", " : "");
		path_append_part(&out, string_of_jsonb(list_nth(columns, i)));
	}
	appendStringInfoChar(&out, ')');
	return out.data;
}

/* Add a change for each of "keys" that is not among "others". */
static void
add_missing_keys(JsonbBuilder *out, const List *keys, const List *others, bool are_new)
{
	StringMap *seen = map_create();

	for (int i = 0; i < list_length(others); i++)
		map_put(seen, JsonbToCString(NULL, &((Jsonb *) list_nth(others, i))->root, 0), others);
	for (int i = 0; i < list_length(keys); i++)
	{
		Jsonb *key = list_nth(keys, i);
		const char *printed = JsonbToCString(NULL, &key->root, 0);

		if (map_get(seen, printed) != NULL)
			continue;
		map_put(seen, printed, keys);
		build_array(out, NULL);
		build_string(out, NULL, are_new ? "KEY_ADDED" : "KEY_REMOVED");
		build_null(out, NULL);
		build_string(out, NULL, are_new ? NULL : key_text(key));
		build_string(out, NULL, are_new ? key_text(key) : NULL);
		build_jsonb(out, NULL, key);
		build_end(out);
	}
}

static void
add_key_changes(JsonbBuilder *out, const SourceDataset *before, const SourceDataset *after,
				bool lacks_keys)
{
	List *old = keys_of(before);
	List *new = keys_of(after);

	add_missing_keys(out, old, new, false);
	if (!lacks_keys)
		add_missing_keys(out, new, old, true);
}

Jsonb *
history_changes(const SourceDataset *before, const SourceDataset *after, bool was_removed,
				bool lacks_keys)
{
	JsonbBuilder out = {0};
	Jsonb *changes;

	build_array(&out, NULL);
	if (was_removed)
		add_change(&out, "DATASET_RETURNED", NULL, NULL, NULL);
	if (!same_text(before->type, after->type))
		add_change(&out, "DATASET_TYPE_CHANGED", NULL, before->type, after->type);

	/* A definition that is missing on one side may only have been unreadable. */
	if (before->definition != NULL && after->definition != NULL &&
		strcmp(before->definition, after->definition) != 0)
		add_change(&out, "DATASET_REDEFINED", NULL, NULL, NULL);
	add_column_changes(&out, before, after);
	add_key_changes(&out, before, after, lacks_keys);
	changes = build_finish(&out);
	return JB_ROOT_COUNT(changes) > 0 ? changes : NULL;
}

/* Return a string of a stored change, or NULL. */
static const char *
change_string(Jsonb *change, int index)
{
	return string_of_jsonb(jsonb_of_value(getIthJsonbValueFromContainer(&change->root, index)));
}

List *
history_change_list(Jsonb *changes)
{
	List *list = list_of_jsonb(changes);

	for (int i = 0; i < list_length(list); i++)
	{
		Jsonb *stored = list_nth(list, i);
		JsonbValue *key = getIthJsonbValueFromContainer(&stored->root, 4);
		HistoryChange *change = palloc(sizeof(HistoryChange));

		*change = (HistoryChange){change_string(stored, 0), change_string(stored, 1),
								  change_string(stored, 2), change_string(stored, 3),
								  key != NULL ? jsonb_of_value(key) : NULL};
		lfirst(list_nth_cell(list, i)) = change;
	}
	return list;
}
