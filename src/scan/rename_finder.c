/*
 * rename_finder.c
 *		Recognizing renamed datasets and columns while the datasets of a connection are written.
 *
 * A source may give each dataset an identity, and each of its columns a number, that survive a
 * rename (see sources/sink.h). A column is renamed if its dataset has the same identity as before,
 * and its number has another name.
 *
 * A dataset is renamed if its identity has left one name and come to another. The writer meets the
 * two names at different times, so each of them is noted in a spill file. If there are notes of
 * both kinds, they are sorted by identity and paired. A dataset that keeps its name and identity
 * costs nothing.
 *
 * For other sources, the renames come from recorded statements: see
 * sql/install/scan/recorded_renames.sql.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "authz/caller.h"
#include "base/scratch.h"
#include "db/batch.h"
#include "scan/packed.h"
#include "scan/rename_finder.h"
#include "sensitivity/follow.h"

/* The notes of one identity sort in this order, so the likeliest old name comes first. */
typedef enum NoteKind
{
	LEFT_REMOVED,  /* it left a name that is now removed */
	LEFT_REPLACED, /* it left a name that another dataset has taken */
	LEFT_UNREAD,   /* it may have left a name that the scan could not read */
	LEFT_EARLIER,  /* it left a name before this scan, and has not been seen since */
	CAME_TO_A_NAME
} NoteKind;

/* A note says that an identity has left a name, or has come to one. */
typedef struct IdentityNote
{
	NoteKind kind;
	int64 dataset_id;
	SourceEstimates identity;
	int column_count; /* negative if the dataset's row has the columns */
	const SourceColumn *columns;
} IdentityNote;

struct RenameFinder
{
	const ScanReport *report;
	int32 connection_id;
	TimestampTz at;
	bool has_recorded;		   /* recorded renames are waiting for their new names */
	ArrayBuildState *declared; /* if so, the ids that a registration has declared; else NULL */
	MemoryContext context;
	SpillFile *notes;
	StringInfoData record; /* a buffer that is reused */
	bool has_left;
	bool has_come;
	bool has_renames; /* it has found some */
	bool had_renames; /* the connection had some before; valid if knows_earlier_renames */
	bool knows_earlier_renames;
	RowBatch *renames;
	RowBatch *reused;
	RowBatch *removed;
};

/* clang-format off */

/* In these statements $2 is the connection, and $3 the time. */
static const char *const rename_sql[] = {
	"INSERT INTO catalog_store.rename "
	"  (connection_id, detected_at, from_id, from_column, from_ref, to_id, to_column, to_ref, name_reused) "
	"SELECT $2, $3, from_id, from_column, catalog_store.ref_at(from_id, from_column), "
	"  to_id, to_column, catalog_store.ref_at(to_id, to_column), name_reused "
	"FROM unnest($1) AS r (from_id bigint, from_column text, to_id bigint, to_column text, name_reused boolean)",
	NULL};

/* A row that someone is following is skipped, so that no scan waits for a curator. */
static const char *const reused_sql[] = {
	"UPDATE catalog_store.rename SET name_reused = true WHERE id = ANY (ARRAY("
	"  SELECT r.id FROM unnest($1) AS d (id bigint, names text[]), LATERAL ("
	"    SELECT id FROM catalog_store.rename "
	"    WHERE from_id = d.id AND NOT name_reused AND (from_id <> to_id OR from_column = ANY (d.names)) "
	"    FOR NO KEY UPDATE SKIP LOCKED) r))",
	NULL};

/* A recorded rename may be known before the old name is removed. */
static const char *const removed_sql[] = {
	"UPDATE catalog_store.dataset d SET renamed_to = r.to_id "
	"FROM unnest($1) AS removed (id bigint), LATERAL ("
	"  SELECT to_id FROM catalog_store.rename WHERE from_id = removed.id AND from_column = '' AND NOT name_reused "
	"  ORDER BY detected_at DESC LIMIT 1) r "
	"WHERE d.id = removed.id",
	NULL};
/* clang-format on */

RenameFinder *
rename_finder_begin(const ScanReport *report, bool is_scan, TimestampTz at)
{
	const Connection *connection = report->connection;
	RenameFinder *finder = palloc0(sizeof(RenameFinder));
	SqlArg fixed[] = {arg_int4(connection->id), arg_time(at), {0}};

	finder->report = report;
	finder->connection_id = connection->id;
	finder->has_recorded =
		!connection->source->reports_identities &&
		sql_exec("SELECT FROM catalog_store.recorded_rename WHERE connection_id = $1 "
				 "ORDER BY noted_at LIMIT 1",
				 arg_int4(connection->id))
				.count > 0;
	if (finder->has_recorded && !is_scan)
		finder->declared = initArrayResult(INT8OID, CurrentMemoryContext, false);
	finder->at = at;
	finder->context = CurrentMemoryContext;
	initStringInfo(&finder->record);
	finder->renames = batch_create_inserts(rename_sql, fixed);
	finder->reused = batch_create(reused_sql, fixed);
	finder->removed = batch_create(removed_sql, fixed);
	return finder;
}

static bool
had_renames(RenameFinder *finder)
{
	if (!finder->knows_earlier_renames)
		finder->had_renames = sql_exec("SELECT FROM catalog_store.rename WHERE connection_id = $1 "
									   "ORDER BY detected_at LIMIT 1",
									   arg_int4(finder->connection_id))
								  .count > 0;
	finder->knows_earlier_renames = true;
	return finder->had_renames;
}

/* "content" is given if the dataset's row will not have the columns of this identity. */
static void
add_note(RenameFinder *finder, NoteKind kind, int64 dataset_id, const SourceEstimates *identity,
		 const SourceDataset *content)
{
	StringInfo record = &finder->record;

	if (finder->notes == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(finder->context);

		finder->notes = spill_begin();
		MemoryContextSwitchTo(caller);
	}
	record_begin(record);
	record_put_int(record, identity->source_id);
	record_put_byte(record, kind);
	record_put_int(record, dataset_id);
	record_put_int(record, identity->source_birth);
	record_put_byte(record, identity->has_first_name);
	record_put_byte(record, identity->has_first_column_names);
	record_put_int(record, content != NULL ? content->column_count : -1);
	for (int i = 0; content != NULL && i < content->column_count; i++)
	{
		record_put_string(record, content->columns[i].name);
		record_put_short(record, content->columns[i].number);
	}
	spill_put(finder->notes, record_datum(record));
	finder->has_come |= kind == CAME_TO_A_NAME;
	finder->has_left |= kind != CAME_TO_A_NAME;
}

static IdentityNote
read_note(RecordReader record)
{
	IdentityNote note = {.identity.source_id = record_int(&record)};
	SourceColumn *columns;

	note.kind = record_byte(&record);
	note.dataset_id = record_int(&record);
	note.identity.source_birth = record_int(&record);
	note.identity.has_first_name = record_byte(&record);
	note.identity.has_first_column_names = record_byte(&record);
	note.column_count = (int) record_int(&record);
	note.columns = columns = palloc0(Max(note.column_count, 0) * sizeof(SourceColumn));
	for (int i = 0; i < note.column_count; i++)
	{
		columns[i].name = record_string(&record);
		columns[i].number = record_short(&record);
	}
	return note;
}

/* Version 0.1.0 stored no source_birth. */
static bool
same_identity(const SourceEstimates *old, const SourceEstimates *new)
{
	return old->source_id == new->source_id &&
		   (old->source_birth == 0 || old->source_birth == new->source_birth);
}

static bool
keeps_identity(const StoredDataset *stored, const Declaration *declaration)
{
	return stored->has_estimates && same_identity(&stored->estimates, declaration->estimates);
}

/* Note that a stored dataset's identity has left its name.  "kind" applies if it was live. */
static void
note_leaving(RenameFinder *finder, const StoredDataset *stored, NoteKind kind,
			 const SourceDataset *content)
{
	bool was_live = stored->removed_reason == NULL;

	if (stored->has_estimates && (was_live || stored->estimates.source_birth != 0))
		add_note(finder, was_live || kind == LEFT_REPLACED ? kind : LEFT_EARLIER, stored->id,
				 &stored->estimates, content);
}

static void
note_declared(RenameFinder *finder, const StoredDataset *stored, const Declaration *declaration,
			  const SourceDataset *old)
{
	bool is_same = keeps_identity(stored, declaration);

	if (!is_same)
		note_leaving(finder, stored, LEFT_REPLACED, old);
	if (!is_same || stored->removed_reason != NULL)
		add_note(finder, CAME_TO_A_NAME, stored->id, declaration->estimates, NULL);
}

static void
add_rename(RenameFinder *finder, int64 from_id, const char *from_column, int64 to_id,
		   const char *to_column, bool name_reused)
{
	batch_add(finder->renames, arg_int8(from_id), arg_text(from_column), arg_int8(to_id),
			  arg_text(to_column), arg_bool(name_reused));
	finder->has_renames = true;
}

static bool
has_column(const IdentityNote *dataset, const char *name)
{
	for (int i = 0; i < dataset->column_count; i++)
	{
		if (strcmp(dataset->columns[i].name, name) == 0)
			return true;
	}
	return false;
}

/*
 * Add a rename for each column number that has another name than before. The numbers ascend. In a
 * renamed dataset, a column's old name counts as reused if the dataset's is.
 */
static void
add_column_renames(RenameFinder *finder, const IdentityNote *old, const IdentityNote *new,
				   bool dataset_name_reused)
{
	int next = 0;

	for (int i = 0; i < old->column_count && !new->identity.has_first_column_names; i++)
	{
		const SourceColumn *column = &old->columns[i];

		while (next < new->column_count &&new->columns[next].number < column->number)
			next++;
		if (column->number != 0 &&
			next < new->column_count &&new->columns[next].number == column->number &&
			strcmp(new->columns[next].name, column->name) != 0)
			add_rename(finder, old->dataset_id, column->name, new->dataset_id,
					   new->columns[next].name,
					   old->dataset_id == new->dataset_id ? has_column(new, column->name)
														  : dataset_name_reused);
	}
}

static void
add_declared(RenameFinder *finder, int64 id)
{
	if (finder->declared != NULL)
		accumArrayResult(finder->declared, Int64GetDatum(id), false, INT8OID, finder->context);
}

void
rename_finder_created(RenameFinder *finder, int64 id, const Declaration *declaration)
{
	add_declared(finder, id);
	if (declaration->estimates != NULL)
		add_note(finder, CAME_TO_A_NAME, id, declaration->estimates, NULL);
}

void
rename_finder_unchanged(RenameFinder *finder, const StoredDataset *stored,
						const Declaration *declaration)
{
	add_declared(finder, stored->id);
	if (declaration->estimates != NULL)
		note_declared(finder, stored, declaration, NULL);
}

/* Return a copy of the columns without their numbers. */
static const SourceColumn *
without_numbers(const SourceColumn *columns, int count)
{
	SourceColumn *copies = palloc(count * sizeof(SourceColumn));

	for (int i = 0; i < count; i++)
	{
		copies[i] = columns[i];
		copies[i].number = 0;
	}
	return copies;
}

void
rename_finder_rewritten(RenameFinder *finder, const StoredDataset *stored,
						const Declaration *declaration, SourceDataset *old,
						const SourceDataset *new)
{
	add_declared(finder, stored->id);
	if (had_renames(finder))
		batch_add(finder->reused, arg_int8(stored->id),
				  columns_pack(new->columns, new->column_count).names);
	if (declaration->estimates == NULL)
		return;

	note_declared(finder, stored, declaration, old);
	if (keeps_identity(stored, declaration))
		add_column_renames(finder,
						   &(IdentityNote){.dataset_id = stored->id,
										   .column_count = old->column_count,
										   .columns = old->columns},
						   &(IdentityNote){.dataset_id = stored->id,
										   .identity = *declaration->estimates,
										   .column_count = new->column_count,
										   .columns = new->columns},
						   false);

	/* The old columns stay in the row, but another table may have taken the name. */
	if (new->unknown & UNKNOWN_COLUMNS)
		old->columns = without_numbers(old->columns, old->column_count);
}

void
rename_finder_missing(RenameFinder *finder, const StoredDataset *stored, bool is_unread)
{
	note_leaving(finder, stored, is_unread ? LEFT_UNREAD : LEFT_REMOVED, NULL);
	if (!is_unread && stored->removed_reason == NULL && had_renames(finder))
		batch_add(finder->removed, arg_int8(stored->id));
}

/* Read the columns that a note lacks, and return the last part of its dataset's name. */
static const char *
complete_note(IdentityNote *note)
{
	SqlRow row = sql_row(sql_exec("SELECT path[cardinality(path)], column_numbers, "
								  "  column_names, column_types, column_nullable, column_comments "
								  "FROM catalog_store.dataset WHERE id = $1",
								  arg_int8(note->dataset_id)),
						 0);

	if (note->column_count < 0)
		note->columns = numbered_columns_unpack(row, 2, 1, &note->column_count);
	return row_text(row, 0);
}

/* Add the renames of a dataset and its columns, if the two notes are of the same dataset. */
static void
pair_notes(RenameFinder *finder, IdentityNote old, IdentityNote new)
{
	bool name_reused = old.kind == LEFT_REPLACED || old.kind == LEFT_UNREAD;
	const char *old_name;
	const char *new_name;

	if (!same_identity(&old.identity, &new.identity) || old.dataset_id == new.dataset_id)
		return;
	old_name = complete_note(&old);
	new_name = complete_note(&new);
	if (new.identity.has_first_name && strcmp(old_name, new_name) != 0)
		return;

	add_rename(finder, old.dataset_id, "", new.dataset_id, "", name_reused);
	add_column_renames(finder, &old, &new, name_reused);

	/* Otherwise the identity would leave the old name again at its next rename. */
	if (old.kind != LEFT_REPLACED)
		sql_exec("UPDATE catalog_store.dataset_estimate SET source_id = NULL, source_birth = NULL "
				 "WHERE dataset_id = $1",
				 arg_int8(old.dataset_id));
}

/* Take all the notes of the next identity, and pair the first that left with the one that came. */
static void
pair_next_identity(RenameFinder *finder, RecordSorter *notes)
{
	IdentityNote first = read_note(sorter_take(notes));
	RecordReader record;

	while (sorter_peek(notes, &record) && record_int(&record) == first.identity.source_id)
	{
		IdentityNote next = read_note(sorter_take(notes));

		if (first.kind != CAME_TO_A_NAME && next.kind == CAME_TO_A_NAME)
			pair_notes(finder, first, next);
	}
}

static void
pair_all_notes(RenameFinder *finder)
{
	RecordSorter *notes = sorter_of_spill(finder->notes);
	RecordReader record;
	MemoryContext scratch;

	for (scratch = scratch_begin(); sorter_peek(notes, &record); scratch_reset(scratch))
		pair_next_identity(finder, notes);
	scratch_end(scratch);
	sorter_end(notes);
}

/* The writer does this only for the datasets that it changes, and a swap may change none. */
static void
pass_on_labels(int32 connection_id, TimestampTz at)
{
	SqlCursor *renames = sql_cursor(
		"SELECT to_id FROM catalog_store.rename WHERE connection_id = $1 AND detected_at = $2",
		arg_int4(connection_id), arg_time(at));
	EntryKeys datasets = keys_begin();

	for (SqlRow row; sql_cursor_next(renames, &row);)
		keys_add(&datasets, row_int8(row, 0));
	labels_follow_dataset_ids(&datasets);
}

/* Do all that follows from the renames that were stored with this time. */
static void
renames_announce(int32 connection_id, TimestampTz at, ScanEvents *events)
{
	sql_exec("SELECT catalog_store.link_old_names($1, $2)", arg_int4(connection_id), arg_time(at));
	scan_events_renamed(events, at);
	pass_on_labels(connection_id, at);
}

/* "datasets" is a bigint[], and null for all.  Returns whether any rename was stored. */
static bool
list_recorded(int32 connection_id, TimestampTz at, TimestampTz write_began, SqlArg datasets)
{
	return row_bool(
		sql_row(sql_exec("SELECT catalog_store.list_recorded_renames($1, $2, $3, $4)",
						 arg_int4(connection_id), arg_time(at), arg_time(write_began), datasets),
				0),
		0);
}

/* If a complete scan has not found a new name, the table has been dropped or renamed again. */
static void
settle_recorded(RenameFinder *finder)
{
	const ScanReport *report = finder->report;
	bool is_scan = finder->declared == NULL;

	finder->has_renames |= list_recorded(
		finder->connection_id, finder->at, report->began_at,
		is_scan ? arg_null(INT8ARRAYOID)
				: arg_datum(INT8ARRAYOID, makeArrayResult(finder->declared, CurrentMemoryContext)));
	sql_exec("SELECT catalog_store.forget_recorded_renames($1, $2)",
			 arg_int4(finder->connection_id),
			 arg_time(is_scan && report->unread_count == 0 ? report->began_at : DT_NOBEGIN));
}

void
renames_list_late(const Connection *connection, Datum datasets)
{
	TimestampTz at = GetCurrentTimestamp();
	ScanEvents *events;

	if (!list_recorded(connection->id, at, DT_NOBEGIN, arg_datum(INT8ARRAYOID, datasets)))
		return;
	events = scan_events_begin(connection, caller_name());
	renames_announce(connection->id, at, events);
	scan_events_end(events);
}

void
rename_finder_end(RenameFinder *finder, ScanEvents *events)
{
	batch_flush(finder->reused);
	batch_flush(finder->removed);
	if (finder->has_left && finder->has_come)
		pair_all_notes(finder);
	if (finder->notes != NULL)
		spill_end(finder->notes);
	batch_flush(finder->renames);
	if (finder->has_recorded)
		settle_recorded(finder);
	if (finder->has_renames)
		renames_announce(finder->connection_id, finder->at, events);
}
