/*
 * bodies.c
 *		Keeps the lineage of scanned routines, triggers and rules up to date.
 *
 * The table body_reading records when the body of a routine, or the rules of a table, were last
 * parsed.  A reading is outdated once its dataset changes, or any dataset with a name that it uses.
 *
 * Several bodies may give the same edge.  So when a reading is outdated, we parse again every body
 * that writes one of its targets, and then delete the edges into those targets that none gave.
 */
#include "postgres.h"

#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "base/scratch.h"
#include "db/batch.h"
#include "db/lookup.h"
#include "lineage/bodies.h"
#include "lineage/body_edges.h"

/*
 * Deletes the outdated readings of connection $1, and returns their targets.  Other datasets are
 * looked at only if any has changed ($2).  "changes" maps a bare name to the latest change of a
 * dataset that has it.  Unlike a join, it is fast whatever the planner's statistics say.
 */
/* clang-format off */
static const char *const delete_outdated_sql =
	"WITH changes AS MATERIALIZED ("
	"  SELECT jsonb_object_agg(split_part(path[cardinality(path)], '(', 1), extract(epoch FROM at) ORDER BY at) AS map "
	"  FROM catalog_store.dataset, greatest(changed_at, removed_at) AS at "
	"  WHERE $2 AND connection_id = $1 "
	"    AND at > (SELECT min(read_at) FROM catalog_store.body_reading WHERE connection_id = $1)), "
	"outdated AS ("
	"  DELETE FROM catalog_store.body_reading r WHERE r.connection_id = $1 AND ("
	"    (SELECT d.removed_at IS NOT NULL OR d.changed_at > r.read_at "
	"     FROM catalog_store.dataset d WHERE d.id = r.dataset_id) "
	"    OR ($2 AND EXISTS (SELECT FROM changes, unnest(r.names) AS name "
	"                       WHERE (map -> name)::numeric > extract(epoch FROM r.read_at)))) "
	"  RETURNING r.targets) "
	"SELECT ARRAY(SELECT DISTINCT unnest(targets) FROM outdated)";

/* Deletes the readings of connection $1 that have one of the targets $2. */
static const char *const delete_sharing_sql =
	"DELETE FROM catalog_store.body_reading r WHERE r.connection_id = $1 AND EXISTS ("
	"  SELECT FROM unnest(r.targets) AS target WHERE (SELECT jsonb_object($2, $2)) ? target)";

/* The routines, and the tables with rules, of connection $1 that have no reading. */
static const char *const unread_sql =
	"SELECT d.id, d.ref, d.path, d.definition, d.structure, d.column_names FROM catalog_store.dataset d "
	"WHERE d.connection_id = $1 AND d.structure ?| '{routine,rules}' AND d.scanned AND d.removed_at IS NULL "
	"  AND NOT EXISTS (SELECT FROM catalog_store.body_reading WHERE dataset_id = d.id OFFSET 0)";

/* Stores a batch of readings of connection $2, made at the time $3. */
static const char *const reading_sql[] = {
	"INSERT INTO catalog_store.body_reading "
	"SELECT id, $3, $2, blind_spot, uses, targets, names, unplaced, nullif(unread, '') "
	"FROM unnest($1) AS r (id bigint, blind_spot text, uses text[], targets text[], names text[], "
	"  unplaced text[], unread text)",
	NULL};
/* clang-format on */

static SqlArg
arg_list(const List *strings)
{
	return arg_datum(TEXTARRAYOID, text_array_of_list(strings));
}

/* Analyzes one row of unread_sql, adds its edges, and records the result. */
static void
record_body(const Connection *connection, SqlRow row, EdgeWriter *writer, TimestampTz at,
			RowBatch *readings)
{
	BodyOwner owner = {.connection = connection,
					   .ref = row_text(row, 1),
					   .definition = row_text(row, 3),
					   .structure = row_jsonb(row, 4)};
	BodyReading reading;

	owner.path.parts = text_array_elements(row_datum(row, 2), &owner.path.length);
	owner.columns = text_array_elements(row_datum(row, 5), &owner.column_count);
	reading = body_add_edges(&owner, writer, at);
	batch_add(readings, arg_int8(row_int8(row, 0)), arg_text(reading.blind_spot),
			  arg_list(reading.uses), arg_list(reading.targets), arg_list(reading.names),
			  arg_list(reading.unplaced), arg_text(reading.unread->data));
}

static void
record_unread_bodies(const Connection *connection, TimestampTz at)
{
	EdgeWriter *writer = edges_begin("routine");
	RowBatch *readings = batch_create_inserts(
		reading_sql, (const SqlArg[]){arg_int4(connection->id), arg_time(at), {0}});
	SqlCursor *cursor = sql_cursor(unread_sql, arg_int4(connection->id));
	MemoryContext scratch;
	SqlRow row;

	for (scratch = scratch_begin(); sql_cursor_next(cursor, &row); scratch_reset(scratch))
		record_body(connection, row, writer, at, readings);
	scratch_end(scratch);
	batch_flush(readings);
	edges_end(writer);
}

void
bodies_record(const Connection *connection, bool datasets_changed)
{
	TimestampTz at = GetCurrentTimestamp();
	const char **targets;
	int target_count;
	SqlRows outdated;

	if (connection->source->sql_defaults == NULL)
		return;
	outdated = sql_bulk(delete_outdated_sql, arg_int4(connection->id), arg_bool(datasets_changed));
	targets = text_array_elements(row_datum(sql_row(outdated, 0), 0), &target_count);
	if (target_count > 0)
		sql_bulk(delete_sharing_sql, arg_int4(connection->id), arg_texts(targets, target_count));

	/* An edge stays unresolved when another producer records it again, so those start anew. */
	edges_drop_of_bodies(targets, target_count, at, true);
	snapshot_push_fresh();
	record_unread_bodies(connection, at);
	PopActiveSnapshot();
	edges_drop_of_bodies(targets, target_count, at, false);
}

bool
body_names_only_visible(const Caller *caller, int64 dataset_id)
{
	const char **uses;
	int count;
	SqlRow row;

	if (!lookup_row("body_reading", "dataset_id", Int64GetDatum(dataset_id),
					LOOKUP_COLUMNS("unread", "uses", "unplaced"), &row) ||
		!row_is_null(row, 0))
		return false;
	text_array_elements(row_datum(row, 2), &count);
	if (count > 0)
		return false;
	uses = text_array_elements(row_datum(row, 1), &count);
	for (int i = 0; i < count; i++)
	{
		if (!caller_can_see_ref(caller, uses[i]))
			return false;
	}
	return true;
}
