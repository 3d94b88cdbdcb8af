/*
 * writer.c
 *		The one module that writes datasets and their schema history.
 *
 * New datasets are inserted at once, and other changes are written in batches. A
 * writer gets each dataset at most once, so the order in which the batches are flushed
 * does not matter.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "db/batch.h"
#include "db/loader.h"
#include "json/jsonb_build.h"
#include "scan/events.h"
#include "scan/history.h"
#include "scan/key_targets.h"
#include "scan/log.h"
#include "scan/packed.h"
#include "scan/rename_finder.h"
#include "scan/space_counts.h"
#include "scan/write_locks.h"
#include "scan/writer.h"
#include "search/queue.h"
#include "sensitivity/follow.h"
#include "text/utf8.h"

struct DatasetWriter
{
	ScanReport *report;
	bool is_scan;
	bool lacks_keys; /* see history_changes */
	TimestampTz at;	 /* the one time that all its writes are dated with */
	SqlArg author;
	RowLoader *creations;
	RowBatch *updates;
	RowBatch *versions;
	RowBatch *removals;
	RowBatch *estimates;
	SpaceCounter *counts;
	KeyTargetWriter *key_targets;
	ScanEvents *events;
	RenameFinder *renames;
	EntryKeys changed; /* ids of the datasets to index again */
};

/*
 * The same thirteen columns of a dataset in three forms: as C arguments, as the column definitions
 * for unnest(), and as a list of names that each get the prefix "of".
 */
#define CONTENT_ARGS(dataset, structure, packed)                                                   \
	arg_text((dataset).type), arg_text((dataset).error), arg_text((dataset).comment),              \
		arg_text((dataset).definition), arg_jsonb(structure), (packed).names, (packed).types,      \
		(packed).nullable, (packed).comments, arg_text((dataset).privileges),                      \
		arg_text(class_name((dataset).class)), arg_text((dataset).url),                            \
		column_numbers_pack((dataset).columns, (dataset).column_count)
#define CONTENT_FIELDS                                                                             \
	"type text, error text, comment text, definition text, structure jsonb, column_names text[], " \
	"column_types text[], column_nullable boolean[], column_comments text[], privileges text, "    \
	"class text, url text, column_numbers smallint[]"
#define CONTENT_COLUMNS(of)                                                                        \
	of "type, " of "error, " of "comment, " of "definition, " of "structure, " of                  \
	   "column_names, " of "column_types, " of "column_nullable, " of "column_comments, " of       \
	   "privileges, " of "class, " of "url, " of "column_numbers"

/* clang-format off */
static const char *const created_columns[] = {
	"connection_id", "hash", "created_at", "changed_at", "scanned", "ref", "path", "created_by",
	"type", "error", "comment", "definition", "structure",
	"column_names", "column_types", "column_nullable", "column_comments", "privileges",
	"class", "url", "column_numbers", NULL};

/* In these statements $2 is the time, $3 the author, $4 the connection, and $5 is_scan. */

/*
 * "scanned" says that a scan has seen the dataset, and so may remove it. It is cleared when a
 * registration brings a removed dataset back, so that the next scan does not remove it again.
 */
static const char *const update_sql[] = {
	"UPDATE catalog_store.dataset d "
	"SET hash = r.hash, version = r.version, removed_at = NULL, removed_reason = NULL, "
	"  renamed_to = NULL, scanned = $5 OR (d.scanned AND d.removed_at IS NULL), "
	"  changed_at = CASE WHEN r.changed THEN $2 ELSE d.changed_at END, "
	"  (" CONTENT_COLUMNS("") ") = (" CONTENT_COLUMNS("r.") ") "
	"FROM unnest($1) AS r (id bigint, hash bigint, version integer, changed boolean, "
	   CONTENT_FIELDS ") "
	"WHERE d.id = r.id",
	NULL};

static const char *const version_sql[] = {
	"INSERT INTO catalog_store.dataset_version "
	"SELECT id, version, $2, was_removed, $3, changes, names, types, nullable, comments "
	"FROM unnest($1) AS r (id bigint, version integer, was_removed boolean, changes jsonb, "
	"  names text[], types text[], nullable boolean[], comments text[])",
	NULL};

static const char *const remove_sql[] = {
	"WITH marked AS ("
	"  UPDATE catalog_store.dataset d "
	"  SET removed_reason = r.reason, removed_at = coalesce(d.removed_at, $2), "
	"    version = d.version + r.was_live::integer "
	"  FROM unnest($1) AS r (id bigint, reason text, was_live boolean) WHERE d.id = r.id "
	"  RETURNING d.id, d.version, r.was_live) "
	"INSERT INTO catalog_store.dataset_version "
	"SELECT id, version, $2, false, $3, '[[\"DATASET_REMOVED\", null, null, null]]' "
	"FROM marked WHERE was_live",
	NULL};

static const char *const estimate_sql[] = {
	"INSERT INTO catalog_store.dataset_estimate "
	"SELECT * FROM unnest($1) AS r (id bigint, source_id bigint, row_count bigint, size_bytes bigint, birth bigint) "
	"ON CONFLICT (dataset_id) DO UPDATE SET source_id = excluded.source_id, source_birth = excluded.source_birth, "
	"  row_count = excluded.row_count, size_bytes = excluded.size_bytes",
	NULL};
/* clang-format on */

StoredDataset
stored_dataset_of_row(SqlRow row)
{
	StoredDataset stored = {.id = row_int8(row, 0),
							.hash = row_int8(row, 2),
							.removed_reason = row_text(row, 3),
							.scanned = row_bool(row, 4),
							.class = class_named(row_text(row, 9)),
							.type = row_text(row, 8),
							.has_estimates = !row_is_null(row, 5),
							.estimates = {.source_id = row_int8(row, 5),
										  .source_birth = row_int8(row, 10),
										  .row_count = row_int8(row, 6),
										  .size_bytes = row_int8(row, 7)}};

	stored.path.parts = text_array_elements(row_datum(row, 1), &stored.path.length);
	return stored;
}

DatasetWriter *
writer_begin(ScanReport *report, const char *author, const List *refs)
{
	DatasetWriter *writer = palloc0(sizeof(DatasetWriter));
	SqlArg fixed[5] = {0};
	int32 slot = WHOLE_CONNECTION_SLOT;

	if (refs == NIL)
		write_lock_connection(report->connection);
	else
		slot = write_lock_datasets(report->connection, refs);
	writer->report = report;
	writer->is_scan = author == NULL;
	writer->lacks_keys = writer->is_scan && scan_log_is_from_first_release(report->connection->id);
	writer->at = GetCurrentTimestamp();
	writer->author = arg_text(author != NULL ? author : "scan");

	fixed[0] = arg_time(writer->at);
	fixed[1] = writer->author;
	fixed[2] = arg_int4(report->connection->id);
	fixed[3] = arg_bool(writer->is_scan);
	writer->counts = space_counter_begin(report->connection->id, slot, writer->at);
	writer->key_targets = key_targets_begin();
	writer->events = scan_events_begin(report->connection, author);
	writer->renames = rename_finder_begin(report, writer->is_scan, writer->at);
	writer->changed = keys_begin();
	writer->creations = loader_begin("dataset", created_columns);
	writer->updates = batch_create(update_sql, fixed);
	writer->versions = batch_create_inserts(version_sql, fixed);
	writer->removals = batch_create(remove_sql, fixed);
	writer->estimates = batch_create_inserts(estimate_sql, fixed);
	return writer;
}

static void
write_estimates(DatasetWriter *writer, int64 id, const SourceEstimates *estimates)
{
	batch_add(writer->estimates, arg_int8(id), arg_int8(estimates->source_id),
			  arg_count(estimates->row_count), arg_count(estimates->size_bytes),
			  arg_int8(estimates->source_birth));
}

static bool
same_estimates(const SourceEstimates *a, const SourceEstimates *b)
{
	return a->source_id == b->source_id && a->source_birth == b->source_birth &&
		   a->row_count == b->row_count && a->size_bytes == b->size_bytes;
}

/* Add one write to the report.  A scan's counts are of tables and the like, so of CLASS_DATA. */
static void
report_write(const DatasetWriter *writer, DatasetClass class, int64 *count)
{
	*count += !writer->is_scan || class == CLASS_DATA;
}

static void
report_change(const DatasetWriter *writer, DatasetClass class, int64 *count)
{
	report_write(writer, class, count);
	writer->report->has_changes = true;
}

void
writer_create(DatasetWriter *writer, const Declaration *declaration)
{
	const Connection *connection = writer->report->connection;
	SourceDataset dataset = declaration_content(declaration);
	PackedColumns columns = columns_pack(dataset.columns, dataset.column_count);
	Jsonb *structure = jsonb_of_text(dataset.structure);

	loader_insert(writer->creations, arg_int4(connection->id), arg_int8(declaration->hash),
				  arg_time(writer->at), arg_time(writer->at), arg_bool(writer->is_scan),
				  arg_text(dataset_ref(connection, dataset.path)),
				  arg_texts(dataset.path.parts, dataset.path.length), writer->author,
				  CONTENT_ARGS(dataset, structure, columns));
	key_targets_update(writer->key_targets, loader_last_id(writer->creations), NULL, structure);
	keys_add(&writer->changed, loader_last_id(writer->creations));
	scan_events_created(writer->events, loader_last_id(writer->creations), dataset.class);
	if (declaration->estimates != NULL)
		write_estimates(writer, loader_last_id(writer->creations), declaration->estimates);
	rename_finder_created(writer->renames, loader_last_id(writer->creations), declaration);
	space_counter_add(writer->counts, dataset.path, (CountedDataset){0},
					  (CountedDataset){dataset.class, dataset.type, true, writer->is_scan}, true);
	report_write(writer, dataset.class, &writer->report->written);
	report_change(writer, dataset.class, &writer->report->changed);
}

/* Return a JSON object with the members of both.  Where they share a key, "new" wins. */
static const char *
merged_structure(const char *old, const char *new)
{
	JsonbBuilder out = build_document();

	build_members(&out, jsonb_of_text(old));
	build_members(&out, jsonb_of_text(new));
	return JsonbToCString(NULL, &build_finish(&out)->root, 0);
}

/* What the declaration marks as unknown keeps its stored value. */
static void
fill_unknown_parts(SourceDataset *new, const SourceDataset *old)
{
	if (new->unknown & UNKNOWN_CLASS)
		new->class = old->class;
	if ((new->unknown &UNKNOWN_TYPE) && new->class == old->class)
		new->type = old->type;
	if (new->unknown & UNKNOWN_COMMENT)
		new->comment = old->comment;
	if (new->unknown & UNKNOWN_DEFINITION)
		new->definition = old->definition;
	if (new->unknown & UNKNOWN_STRUCTURE)
		new->structure = old->structure;
	if (new->unknown & UNKNOWN_OTHER_MEMBERS)
		new->structure = merged_structure(old->structure, new->structure);
	if (new->unknown & UNKNOWN_URL)
		new->url = old->url;
	if (new->unknown & UNKNOWN_PRIVILEGES)
		new->privileges = old->privileges;
	if (new->unknown & UNKNOWN_COLUMNS)
	{
		new->columns = old->columns;
		new->column_count = old->column_count;
	}
}

/*
 * Compare what counts as a change even if it makes no new version: the class, comments, the
 * definition, the URL and the structure. Privileges do not count. The two datasets have the same
 * columns.
 */
static bool
has_same_description(const SourceDataset *old, const SourceDataset *new, Jsonb *new_structure)
{
	Assert(old->column_count == new->column_count);
	for (int i = 0; i < new->column_count; i++)
	{
		if (!same_text(old->columns[i].comment, new->columns[i].comment))
			return false;
	}
	return old->class == new->class &&same_text(old->url, new->url) &&
		   same_text(old->comment, new->comment) && same_text(old->definition, new->definition) &&
		   same_text(old->structure,
					 new_structure != NULL ? JsonbToCString(NULL, &new_structure->root, 0) : NULL);
}

/*
 * Update a dataset from its declaration, and add a version to its history if its schema differs.
 * Returns its new class.
 */
static DatasetClass
rewrite(DatasetWriter *writer, const StoredDataset *stored, const Declaration *declaration)
{
	SqlRow row = sql_row(sql_exec("SELECT version, type, comment, definition, structure::text, "
								  "  column_names, column_types, column_nullable, column_comments, "
								  "  privileges, url, column_numbers "
								  "FROM catalog_store.dataset WHERE id = $1",
								  arg_int8(stored->id)),
						 0);
	int32 version = row_int4(row, 0);
	SourceDataset old = {.class = stored->class,
						 .type = row_text(row, 1),
						 .comment = row_text(row, 2),
						 .definition = row_text(row, 3),
						 .structure = row_text(row, 4),
						 .privileges = row_text(row, 9),
						 .url = row_text(row, 10)};
	SourceDataset new = declaration_content(declaration);
	bool was_removed = stored->removed_reason != NULL;
	PackedColumns columns;
	Jsonb *structure;
	Jsonb *changes;
	bool changed;

	old.columns = numbered_columns_unpack(row, 5, 11, &old.column_count);
	rename_finder_rewritten(writer->renames, stored, declaration, &old, &new);
	fill_unknown_parts(&new, &old);
	structure = jsonb_of_text(new.structure);
	changes = history_changes(&old, &new, was_removed, writer->lacks_keys);
	changed = changes != NULL || !has_same_description(&old, &new, structure);

	if (changes != NULL)
	{
		columns = columns_pack(old.columns, old.column_count);
		batch_add(writer->versions, arg_int8(stored->id), arg_int4(++version),
				  arg_bool(was_removed), arg_jsonb(changes), columns.names, columns.types,
				  columns.nullable, columns.comments);
		scan_events_changed(writer->events, stored->id, new.class, stored->removed_reason);
	}
	columns = columns_pack(new.columns, new.column_count);
	batch_add(writer->updates, arg_int8(stored->id), arg_int8(declaration->hash), arg_int4(version),
			  arg_bool(changed), CONTENT_ARGS(new, structure, columns));
	key_targets_update(writer->key_targets, stored->id, jsonb_of_text(old.structure), structure);
	keys_add(&writer->changed, stored->id);
	space_counter_add(writer->counts, stored->path,
					  (CountedDataset){old.class, old.type, !was_removed, stored->scanned},
					  (CountedDataset){new.class, new.type, true,
									   writer->is_scan || (stored->scanned && !was_removed)},
					  changed);
	if (changed)
		report_change(writer, new.class, &writer->report->changed);
	return new.class;
}

void
writer_redeclare(DatasetWriter *writer, const StoredDataset *stored, const Declaration *declaration)
{
	const SourceEstimates *estimates = declaration->estimates;
	DatasetClass class = stored->class;

	if (stored->hash != declaration->hash || stored->removed_reason != NULL ||
		(writer->is_scan && !stored->scanned))
		class = rewrite(writer, stored, declaration);
	else
		rename_finder_unchanged(writer->renames, stored, declaration);
	if (estimates != NULL &&
		(!stored->has_estimates || !same_estimates(estimates, &stored->estimates)))
		write_estimates(writer, stored->id, estimates);
	report_write(writer, class, &writer->report->written);
}

void
writer_remove(DatasetWriter *writer, const StoredDataset *stored, const char *reason)
{
	bool was_live = stored->removed_reason == NULL;

	Assert(reason != NULL);
	rename_finder_missing(writer->renames, stored, false);
	if (same_text(stored->removed_reason, reason))
		return;
	batch_add(writer->removals, arg_int8(stored->id), arg_text(reason), arg_bool(was_live));
	keys_add(&writer->changed, stored->id);
	space_counter_add(writer->counts, stored->path,
					  (CountedDataset){stored->class, stored->type, was_live, stored->scanned},
					  (CountedDataset){stored->class, stored->type, false, stored->scanned},
					  was_live);
	if (was_live)
	{
		report_change(writer, stored->class, &writer->report->removed);
		scan_events_removed(writer->events, stored->id, stored->class, reason);
	}
}

void
writer_leave_unread(DatasetWriter *writer, const StoredDataset *stored)
{
	rename_finder_missing(writer->renames, stored, true);
}

void
writer_end(DatasetWriter *writer)
{
	loader_end(writer->creations);
	batch_flush(writer->updates);
	batch_flush(writer->versions);
	batch_flush(writer->removals);
	batch_flush(writer->estimates);
	key_targets_end(writer->key_targets);
	space_counter_end(writer->counts);
	search_keys_changed(&writer->changed, SCOPE_ENTRIES);
	rename_finder_end(writer->renames, writer->events);
	scan_events_end(writer->events);
	labels_follow_dataset_ids(&writer->changed);
}
