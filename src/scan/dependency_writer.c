/*
 * dependency_writer.c
 *		Storing the dependencies that a source reports during a scan.
 *
 * A row's key is the used dataset and a hash of all the rest, so rows are only inserted and
 * deleted.  The new rows and the stored keys are merged in the order of that key.  If the hash of
 * all rows together is unchanged, as after most scans, the table is not even read.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "db/batch.h"
#include "db/loader.h"
#include "scan/declaration.h"
#include "scan/dependency_writer.h"

/* clang-format off */
static const char *const inserted_columns[] = {
	"connection_id", "used", "hash", "object_id", "blocks_drop", "uses_rows", "kind", "name",
	"dataset", "blocking_columns", "dropping_columns", "named_columns", "used_parts", NULL};

static const char *const delete_sql[] = {
	"DELETE FROM catalog_store.dependency d USING unnest($1) AS r (used text, hash bigint) "
	"WHERE (d.used, d.hash) = (r.used COLLATE \"C\", r.hash)",
	NULL};
/* clang-format on */

typedef struct DependencyKey
{
	const char *used;
	int64 hash;
} DependencyKey;

static void
put_names(StringInfo buffer, const List *names)
{
	for (int i = 0; i < list_length(names); i++)
		record_put_string(buffer, list_nth(names, i));
	record_put_string(buffer, NULL);
}

static SqlArg
take_names(RecordReader *record)
{
	List *names = NIL;

	for (const char *name; (name = record_string(record)) != NULL;)
		names = lappend(names, unconstify(char *, name));
	return arg_datum(TEXTARRAYOID, text_array_of_list(names));
}

void
dependencies_add(ReadDependencies *read, const Connection *connection,
				 const SourceDependency *dependency, bool is_excluded)
{
	const char *used = dataset_ref(connection, dependency->used);
	const char *dataset =
		dependency->has_dataset ? dataset_ref(connection, dependency->owner) : NULL;
	bool is_named = !is_excluded && (dataset == NULL || strlen(dataset) <= MAX_REF_BYTES);
	StringInfoData content;
	StringInfoData record;
	uint64 hash;

	if (strlen(used) > MAX_REF_BYTES)
		return;
	initStringInfo(&content);
	record_put_int(&content, dependency->object_id);
	record_put_byte(&content, dependency->blocks_drop);
	record_put_byte(&content, dependency->uses_rows);
	record_put_string(&content, dependency->kind);
	record_put_string(&content, is_named ? dependency->name : NULL);
	record_put_string(&content, is_named ? dataset : NULL);
	put_names(&content, dependency->blocking_columns);
	put_names(&content, dependency->dropping_columns);
	put_names(&content, dependency->named_columns);
	put_names(&content, dependency->used_parts);

	/* The top bit is dropped, because only non-negative integers sort by their value. */
	hash = hash_bytes_extended((const unsigned char *) used, (int) strlen(used), 0);
	hash = hash_bytes_extended((const unsigned char *) content.data, content.len, hash) >> 1;
	read->hash += hash;

	initStringInfo(&record);
	record_begin(&record);
	record_put_string(&record, used);
	record_put_int(&record, (int64) hash);
	appendBinaryStringInfo(&record, content.data, content.len);
	spill_put(read->records, record_datum(&record));
}

static DependencyKey
take_key(RecordReader *record)
{
	DependencyKey key = {.used = record_string(record)};

	key.hash = record_int(record);
	return key;
}

static int
compare_keys(DependencyKey a, DependencyKey b)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): every dependency has "used" */
	int order = strcmp(a.used, b.used);

	return order != 0 ? order : (a.hash > b.hash) - (a.hash < b.hash);
}

static bool
peek_key(RecordSorter *sorted, DependencyKey *key)
{
	RecordReader record;

	if (!sorter_peek(sorted, &record))
		return false;
	*key = take_key(&record);
	return true;
}

/* Take the next record and any repeats of it. */
static RecordReader
take_distinct(RecordSorter *sorted)
{
	RecordReader record = sorter_take(sorted);
	RecordReader head = record;
	DependencyKey key = take_key(&head);
	DependencyKey next;

	while (peek_key(sorted, &next) && compare_keys(key, next) == 0)
		sorter_take(sorted);
	return record;
}

static void
insert_row(RowLoader *loader, const Connection *connection, RecordReader record)
{
	SqlArg values[lengthof(inserted_columns)] = {arg_int4(connection->id)};
	int count = 1;

	/* These are separate statements, because the fields must be read in this order. */
	values[count++] = arg_text(record_string(&record));
	values[count++] = arg_int8(record_int(&record));
	values[count++] = arg_int8(record_int(&record));
	for (int i = 0; i < 2; i++)
		values[count++] = arg_bool(record_byte(&record));
	for (int i = 0; i < 3; i++)
		values[count++] = arg_text(record_string(&record));
	for (int i = 0; i < 4; i++)
		values[count++] = take_names(&record);
	Assert(record.at == record.end && inserted_columns[count] == NULL);
	loader_insert_row(loader, values);
}

/*
 * The references of a connection's datasets all begin with "mcp:dataset:(kind,name,", and "-" is
 * the byte after ",".  So they are one range of the index.
 */
static SqlCursor *
open_stored_keys(const Connection *connection)
{
	const char *example = dataset_ref(connection, NAME_PATH("x"));

	return sql_cursor("SELECT used, hash FROM catalog_store.dependency "
					  "WHERE used > $1 || ',' AND used < $1 || '-' ORDER BY used, hash",
					  arg_text(pnstrdup(example, strlen(example) - strlen(",x)"))));
}

static void
merge_rows(const ReadDependencies *read, const Connection *connection)
{
	RecordSorter *sorted = sorter_of_spill(read->records);
	SqlCursor *cursor = open_stored_keys(connection);
	RowLoader *insertions = loader_begin("dependency", inserted_columns);
	RowBatch *deletions = batch_begin(delete_sql);
	SqlRow row;
	bool has_row = sql_cursor_next(cursor, &row);
	MemoryContext scratch;

	for (scratch = scratch_begin();; scratch_reset(scratch))
	{
		DependencyKey stored = {has_row ? row_text(row, 0) : "", has_row ? row_int8(row, 1) : 0};
		DependencyKey next;
		int order = 1;

		if (peek_key(sorted, &next))
			order = has_row ? compare_keys(next, stored) : -1;
		else if (!has_row)
			break;

		if (order < 0)
			insert_row(insertions, connection, take_distinct(sorted));
		else if (order == 0)
			take_distinct(sorted);
		else
			batch_add(deletions, arg_text(stored.used), arg_int8(stored.hash));
		if (order >= 0)
			has_row = sql_cursor_next(cursor, &row);
	}
	scratch_end(scratch);
	loader_end(insertions);
	batch_flush(deletions);
	sorter_end(sorted);
}

void
dependencies_write(const ReadDependencies *read, const Connection *connection)
{
	if (!connection->source->reports_dependencies)
		return;
	if (!read->is_complete)
		sql_exec("DELETE FROM catalog_store.dependency_reading WHERE connection_id = $1",
				 arg_int4(connection->id));
	else if (sql_exec("SELECT FROM catalog_store.dependency_reading "
					  "WHERE (connection_id, hash, unread_routines) = ($1, $2, $3)",
					  arg_int4(connection->id), arg_int8((int64) read->hash),
					  arg_int8(read->unread_routines))
				 .count == 0)
	{
		merge_rows(read, connection);
		sql_exec("INSERT INTO catalog_store.dependency_reading VALUES ($1, $2, $3) "
				 "ON CONFLICT (connection_id) DO UPDATE SET hash = $2, unread_routines = $3",
				 arg_int4(connection->id), arg_int8((int64) read->hash),
				 arg_int8(read->unread_routines));
	}
}
