/*
 * events.c
 *		The events of scans and registrations.
 *
 * An event is "breaking" if it removes, renames or narrows something that has dependents.  The same
 * scan may remove those too, as after DROP ... CASCADE, so they are read from a snapshot that was
 * taken before it wrote anything.
 *
 * A removal and a creation may turn out to be one rename.  So the writer only notes ids here, and
 * the events are made at the end, from the stored datasets and their newest versions.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "base/scratch.h"
#include "db/lookup.h"
#include "events/log.h"
#include "json/jsonb_build.h"
#include "json/jsonb_values.h"
#include "lineage/direct_dependents.h"
#include "scan/events.h"
#include "scan/history.h"
#include "scan/rename_changes.h"
#include "scan/type_changes.h"
#include "search/keys.h"
#include "text/utf8.h"

#define DROPPED "connection_dropped"

struct ScanEvents
{
	const Connection *connection;
	const char *actor;
	bool is_scan;
	bool is_first_scan;
	Snapshot before;
	DependentFinder *dependents; /* reads with that snapshot */

	/* These have the ids of datasets. */
	EntryKeys removed;
	EntryKeys created;
	EntryKeys returned;
	EntryKeys changed;
	EntryKeys renamed_to;			/* those that have the new name of a rename; sorted */
	EntryKeys with_renamed_columns; /* sorted */
	TimestampTz renamed_at;			/* 0 if nothing was renamed */

	/* These count the tables and the like for which one event about the connection stands. */
	int64 found_first;
	int64 dropped;
	int64 found_again;
};

/* The columns that are read of a dataset. */
enum
{
	STORED_REF,
	STORED_TYPE,
	STORED_VERSION,
	STORED_REASON,
	STORED_RENAMED_TO
};

static const char *const stored_columns[] = {"ref",		   "type", "version", "removed_reason",
											 "renamed_to", NULL};

ScanEvents *
scan_events_begin(const Connection *connection, const char *author)
{
	ScanEvents *events = palloc(sizeof(ScanEvents));

	*events = (ScanEvents){.connection = connection,
						   .actor = author != NULL ? author : "scan",
						   .is_scan = author == NULL,
						   .removed = keys_begin(),
						   .created = keys_begin(),
						   .returned = keys_begin(),
						   .changed = keys_begin(),
						   .renamed_to = keys_begin(),
						   .with_renamed_columns = keys_begin()};
	events->is_first_scan =
		events->is_scan && sql_exec("SELECT FROM catalog_store.last_scan "
									"WHERE of_connection = $1 AND last_success_at IS NOT NULL",
									arg_int4(connection->id))
								   .count == 0;
	events->dependents = dependent_finder_begin();
	snapshot_push_fresh();
	events->before = RegisterSnapshot(GetActiveSnapshot());
	PopActiveSnapshot();
	return events;
}

static void
append(const ScanEvents *events, const char *type, const char *ref, bool breaking, Jsonb *detail)
{
	event_append(&(Event){type, ref, events->connection->name, events->actor, breaking, detail});
}

static bool
had_dependents(const ScanEvents *events, const char *dataset, const char *column)
{
	bool found;

	PushActiveSnapshot(events->before);
	found = dependent_finder_finds(events->dependents, dataset, column);
	PopActiveSnapshot();
	return found;
}

void
scan_events_created(ScanEvents *events, int64 id, DatasetClass class)
{
	if (events->is_first_scan)
		events->found_first += class == CLASS_DATA;
	else
		keys_add(&events->created, id);
}

void
scan_events_removed(ScanEvents *events, int64 id, DatasetClass class, const char *reason)
{
	if (strcmp(reason, DROPPED) == 0)
		events->dropped += class == CLASS_DATA;
	else
		keys_add(&events->removed, id);
}

void
scan_events_changed(ScanEvents *events, int64 id, DatasetClass class, const char *removed_reason)
{
	if (events->is_scan && same_text(removed_reason, DROPPED))
		events->found_again += class == CLASS_DATA;
	else if (removed_reason != NULL)
		keys_add(&events->returned, id);
	keys_add(&events->changed, id);
}

static bool
is_type(const HistoryChange *change, const char *type)
{
	return change != NULL && strcmp(change->type, type) == 0;
}

/*
 * Append one event for a column's new type and its new nullability.  Either may be NULL.  "to_ref"
 * is the column's new reference, or NULL if that has not changed.
 */
static void
append_column_change(const ScanEvents *events, const char *dataset, const HistoryChange *type,
					 const HistoryChange *nullability, const char *to_ref)
{
	const char *column = (type != NULL ? type : nullability)->column;
	JsonbBuilder detail = build_document();
	bool narrows = false;

	build_string(&detail, "column", column);
	if (to_ref != NULL)
		build_string(&detail, "to_ref", to_ref);
	if (type != NULL)
	{
		build_string(&detail, "previous_type", type->was);
		build_string(&detail, "type", type->is);
		narrows = !type_is_widened(type->was, type->is);
	}
	if (nullability != NULL)
	{
		bool was_nullable = strcmp(nullability->was, "NULL") == 0;

		build_bool(&detail, "previous_nullable", was_nullable);
		build_bool(&detail, "nullable", !was_nullable);
		narrows |= was_nullable;
	}
	append(events, "column.changed", ref_of_column(dataset, column),
		   narrows && had_dependents(events, dataset, column), build_finish(&detail));
}

static void
append_key_change(const ScanEvents *events, const char *dataset, const HistoryChange *change)
{
	bool is_removed = is_type(change, "KEY_REMOVED");
	bool breaking = false;

	if (is_removed && !same_text(member_string(change->key, "key"), "foreign"))
	{
		PushActiveSnapshot(events->before);
		breaking = key_has_dependents(dataset, member_of(change->key, "columns"));
		PopActiveSnapshot();
	}
	append(events, "key.changed", dataset, breaking,
		   jsonb_with(change->key, "change", jsonb_of_string(is_removed ? "removed" : "added")));
}

/* Append the event of one change to a column or a key.  A column that only moved has none. */
static void
append_change(const ScanEvents *events, const char *dataset, const HistoryChange *change)
{
	if (is_type(change, "COLUMN_ADDED"))
		append(events, "column.added", ref_of_column(dataset, change->column), false,
			   OBJECT_OF("column", change->column, "type", change->is));
	else if (is_type(change, "COLUMN_REMOVED"))
		append(events, "column.removed", ref_of_column(dataset, change->column),
			   had_dependents(events, dataset, change->column),
			   OBJECT_OF("column", change->column, "type", change->was));
	else if (is_type(change, "COLUMN_TYPE_CHANGED"))
		append_column_change(events, dataset, change, NULL, NULL);
	else if (is_type(change, "COLUMN_NULLABILITY_CHANGED"))
		append_column_change(events, dataset, NULL, change, NULL);
	else if (change->key != NULL)
		append_key_change(events, dataset, change);
}

/*
 * Append the events of the columns that changed together with a rename.  Their dependents know them
 * by their old names, so only a new column is named by the new one.
 */
static void
append_changes_with_rename(const ScanEvents *events, int64 from_id, const char *from_ref,
						   int64 to_id, const char *to_ref)
{
	List *differences = columns_changed_with_rename(from_id, to_id, events->renamed_at);

	for (int i = 0; i < list_length(differences); i++)
	{
		const ColumnDifference *column = list_nth(differences, i);
		ColumnState old = column->old;
		ColumnState new = column->new;
		HistoryChange type = {.column = old.name, .was = old.type, .is = new.type};
		HistoryChange nullability = {.column = old.name, .was = old.nullable ? "NULL" : "NOT NULL"};

		if (old.name == NULL)
			append_change(events, to_ref,
						  &(HistoryChange){"COLUMN_ADDED", new.name, .is = new.type});
		else if (new.name == NULL)
			append_change(events, from_ref,
						  &(HistoryChange){"COLUMN_REMOVED", old.name, .was = old.type});
		else if (old.nullable == new.nullable)
			append_column_change(events, from_ref, &type, NULL, ref_of_column(to_ref, new.name));
		else
			append_column_change(events, from_ref, same_text(old.type, new.type) ? NULL : &type,
								 &nullability, ref_of_column(to_ref, new.name));
	}
}

/*
 * A column of a renamed dataset has its new name only in to_ref, which is withheld from a reader
 * who may not see that dataset.
 */
static void
append_rename(ScanEvents *events, SqlRow row)
{
	const char *from_ref = row_text(row, 0);
	const char *column = row_text(row, 2);
	bool is_column = *column != '\0';
	JsonbBuilder detail = build_document();

	build_string(&detail, "from_ref", from_ref);
	build_column(&detail, "to_ref", row, 1);
	build_column(&detail, "name_reused", row, 6);
	if (is_column)
	{
		bool is_in_place = row_int8(row, 4) == row_int8(row, 5);

		build_string(&detail, "column", column);
		build_string(&detail, "to", is_in_place ? row_text(row, 3) : NULL);
		if (is_in_place)
			keys_add(&events->with_renamed_columns, row_int8(row, 4));
	}
	else
		keys_add(&events->renamed_to, row_int8(row, 5));
	append(events, is_column ? "column.renamed" : "dataset.renamed", from_ref,
		   had_dependents(events, ref_without_column(from_ref), is_column ? column : NULL),
		   build_finish(&detail));

	/* If the old name is in use again, its own new version tells what its readers have lost. */
	if (!is_column && !row_bool(row, 6))
		append_changes_with_rename(events, row_int8(row, 4), from_ref, row_int8(row, 5),
								   row_text(row, 1));
}

void
scan_events_renamed(ScanEvents *events, TimestampTz at)
{
	SqlCursor *renames = sql_cursor(
		"SELECT from_ref, to_ref, from_column, to_column, from_id, to_id, name_reused "
		"FROM catalog_store.rename WHERE connection_id = $1 AND detected_at = $2 ORDER BY id",
		arg_int4(events->connection->id), arg_time(at));
	MemoryContext scratch;
	SqlRow row;

	events->renamed_at = at;
	for (scratch = scratch_begin(); sql_cursor_next(renames, &row); scratch_reset(scratch))
		append_rename(events, row);
	scratch_end(scratch);
	keys_sort(&events->renamed_to);
	keys_sort(&events->with_renamed_columns);
}

static void
append_redefinition(const ScanEvents *events, const char *ref, const char *type,
					const List *changes)
{
	const char *previous_type = NULL;
	bool has_new_definition = false;
	JsonbBuilder detail;

	for (int i = 0; i < list_length(changes); i++)
	{
		const HistoryChange *change = list_nth(changes, i);

		if (is_type(change, "DATASET_TYPE_CHANGED"))
			previous_type = change->was;
		has_new_definition |= is_type(change, "DATASET_REDEFINED");
	}
	if (previous_type == NULL && !has_new_definition)
		return;
	detail = build_document();
	build_string(&detail, "previous_type", previous_type != NULL ? previous_type : type);
	build_string(&detail, "type", type);
	build_bool(&detail, "definition_changed", has_new_definition);
	append(events, "dataset.redefined", ref, false, build_finish(&detail));
}

/* The history has a renamed column as a removal and an addition.  Leave those out of the list. */
static List *
without_renamed_columns(const ScanEvents *events, int64 id, List *changes)
{
	List *kept = NIL;
	SqlRow names;

	if (!keys_have(&events->with_renamed_columns, id))
		return changes;
	names = sql_row(
		sql_exec("SELECT array_agg(from_column), array_agg(to_column) FROM catalog_store.rename "
				 "WHERE from_id = $1 AND to_id = $1 AND detected_at = $2",
				 arg_int8(id), arg_time(events->renamed_at)),
		0);
	for (int i = 0; i < list_length(changes); i++)
	{
		HistoryChange *change = list_nth(changes, i);

		if (!(is_type(change, "COLUMN_REMOVED") &&
			  text_array_has(row_datum(names, 0), change->column)) &&
			!(is_type(change, "COLUMN_ADDED") &&
			  text_array_has(row_datum(names, 1), change->column)))
			kept = lappend(kept, change);
	}
	return kept;
}

static void
append_version(const ScanEvents *events, int64 id, const char *ref, const char *type,
			   Jsonb *changes)
{
	List *list = without_renamed_columns(events, id, history_change_list(changes));

	if (events->renamed_at != 0)
		list = without_renamed_keys(id, events->renamed_at, list);
	if (keys_have(&events->with_renamed_columns, id))
		append_changes_with_rename(events, id, ref, id, ref);
	append_redefinition(events, ref, type, list);
	for (int i = 0; i < list_length(list); i++)
	{
		const HistoryChange *change = list_nth(list, i);
		const HistoryChange *next = i + 1 < list_length(list) ? list_nth(list, i + 1) : NULL;

		if (is_type(change, "COLUMN_TYPE_CHANGED") && is_type(next, "COLUMN_NULLABILITY_CHANGED") &&
			strcmp(change->column, next->column) == 0)
		{
			append_column_change(events, ref, change, next, NULL);
			i++;
		}
		else
			append_change(events, ref, change);
	}
}

/* Move to a dataset's row, and return its reference. */
static const char *
find_dataset(Lookup *datasets, int64 id)
{
	if (!lookup_find(datasets, Int64GetDatum(id)))
		elog(ERROR, "dataset " INT64_FORMAT " is missing", id);
	return TextDatumGetCString(datasets->values[STORED_REF]);
}

static const char *
found_text(const Lookup *datasets, int column)
{
	return TextDatumGetCString(datasets->values[column]);
}

/* An excluded dataset still exists at its source, so nothing breaks. */
static void
append_removal(const ScanEvents *events, Lookup *datasets, int64 id)
{
	const char *ref = find_dataset(datasets, id);
	const char *reason = found_text(datasets, STORED_REASON);

	if (datasets->nulls[STORED_RENAMED_TO])
		append(events, "dataset.removed", ref,
			   strcmp(reason, "excluded") != 0 && had_dependents(events, ref, NULL),
			   OBJECT_OF("type", found_text(datasets, STORED_TYPE), "reason", reason));
}

static void
append_arrival(const ScanEvents *events, Lookup *datasets, int64 id, const char *type)
{
	const char *ref;

	if (keys_have(&events->renamed_to, id))
		return;
	ref = find_dataset(datasets, id);
	append(events, type, ref, false, OBJECT_OF("type", found_text(datasets, STORED_TYPE)));
}

static void
append_dataset_events(ScanEvents *events)
{
	static const char *const version_columns[] = {"changes", NULL};
	Lookup datasets;
	Lookup versions;
	MemoryContext scratch;

	snapshot_push_fresh();
	lookup_init(&datasets, "dataset", "dataset_pkey", 1, stored_columns);
	lookup_init(&versions, "dataset_version", "dataset_version_pkey", 2, version_columns);
	scratch = scratch_begin();
	for (int64 i = 0; i < events->removed.count; i++, scratch_reset(scratch))
		append_removal(events, &datasets, events->removed.items[i]);
	for (int64 i = 0; i < events->created.count; i++, scratch_reset(scratch))
		append_arrival(events, &datasets, events->created.items[i], "dataset.created");
	for (int64 i = 0; i < events->returned.count; i++, scratch_reset(scratch))
		append_arrival(events, &datasets, events->returned.items[i], "dataset.returned");
	for (int64 i = 0; i < events->changed.count; i++, scratch_reset(scratch))
	{
		int64 id = events->changed.items[i];
		const char *ref = find_dataset(&datasets, id);

		if (!lookup_find(&versions, Int64GetDatum(id), datasets.values[STORED_VERSION]))
			elog(ERROR, "the newest version of %s is missing", ref);
		append_version(events, id, ref, found_text(&datasets, STORED_TYPE),
					   DatumGetJsonbP(versions.values[0]));
	}
	scratch_end(scratch);
	lookup_close(&versions);
	lookup_close(&datasets);
	PopActiveSnapshot();
}

/* Append one event that stands for many datasets of the connection. */
static void
append_summary(const ScanEvents *events, const char *type, int64 datasets, const char *members)
{
	JsonbBuilder detail = build_document();

	build_members(&detail, jsonb_of_text(members));
	build_string(&detail, "connection", events->connection->name);
	build_int(&detail, "datasets", datasets);
	append(events, type, NULL, false, build_finish(&detail));
}

void
scan_events_end(ScanEvents *events)
{
	append_dataset_events(events);
	if (events->is_first_scan)
		append_summary(events, "dataset.created", events->found_first, "{\"first_scan\": true}");
	if (events->found_again > 0)
		append_summary(events, "dataset.returned", events->found_again, NULL);
	if (events->dropped > 0)
		append_summary(events, "dataset.removed", events->dropped, "{\"reason\": \"" DROPPED "\"}");
	dependent_finder_end(events->dependents);
	UnregisterSnapshot(events->before);
}

/* The failure of an attempt that a later scan has overtaken says nothing of the connection. */
void
scan_events_outcome(int64 scan_id, const char *error)
{
	SqlRows rows = sql_exec(
		"SELECT c.name, CASE WHEN $2 IS NULL "
		"  THEN jsonb_build_object('connection', c.name, 'failures', l.consecutive_failures) "
		"  ELSE jsonb_build_object('connection', c.name, 'error', $2) END "
		"FROM catalog_store.scan s JOIN catalog_store.connection c ON c.id = s.connection_id "
		"LEFT JOIN catalog_store.last_scan l ON l.of_connection = s.connection_id "
		"WHERE s.id = $1 AND c.dropped_at IS NULL "
		"  AND CASE WHEN $2 IS NULL THEN l.consecutive_failures > 0 "
		"           ELSE coalesce(l.consecutive_failures = 0 AND l.id < s.id, true) END",
		arg_int8(scan_id), arg_text(error));

	if (rows.count > 0)
		event_append(&(Event){.type = error != NULL ? "scan.failed" : "scan.recovered",
							  .connection = row_text(sql_row(rows, 0), 0),
							  .actor = "scan",
							  .detail = row_jsonb(sql_row(rows, 0), 1)});
}
