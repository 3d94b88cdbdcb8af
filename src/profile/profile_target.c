/*
 * profile_target.c
 *		A table that is being profiled or checked, from loading it to storing its status.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "base/scratch.h"
#include "connections/holds.h"
#include "connections/store.h"
#include "db/subtransaction.h"
#include "net/waiting.h"
#include "profile/query.h"
#include "profile/results.h"
#include "scan/packed.h"
#include "text/utf8.h"

/* Return why the dataset's rows cannot be read, or NULL if they can. */
static const char *
why_unreadable(const ProfileTarget *target, DatasetClass class, bool is_removed, bool is_scanned)
{
	if (class != CLASS_DATA)
		return psprintf("it is a %s, which has no rows", class_name(class));
	if (target->connection->source->open_table == NULL)
		return psprintf("the catalog cannot query a connection of kind \"%s\"",
						target->connection->source->kind);
	if (is_removed || target->connection->dropped)
		return "it was removed";

	/*
	 * Require a scan. Otherwise anyone who may register a dataset could profile a table that
	 * scans leave out, such as a system table.
	 */
	if (!is_scanned || target->path.length != connection_dialect(target->connection)->name_parts)
		return "it was registered, and no scan has seen it";
	return NULL;
}

ProfileTarget *
profile_target_load(const char *dataset_ref)
{
	SqlRows rows = sql_exec(
		"SELECT d.id, d.connection_id, d.version, d.removed_at IS NOT NULL, d.scanned, "
		"  h.fingerprint, p.fingerprint, "
		"  d.column_names, d.column_types, d.column_nullable, d.column_comments, d.class "
		"FROM catalog_store.dataset d "
		"LEFT JOIN catalog_store.dataset_health h ON h.dataset_id = d.id "
		"LEFT JOIN catalog_store.profile p ON (p.dataset_id, p.version) = (d.id, d.version) "
		"WHERE catalog_store.same_ref(d.ref, $1)",
		arg_text(dataset_ref));
	ProfileTarget *target = palloc(sizeof(ProfileTarget));
	SqlRow row;

	if (rows.count == 0)
		return NULL;
	row = sql_row(rows, 0);
	*target = (ProfileTarget){.id = row_int8(row, 0),
							  .ref = dataset_ref,
							  .path = ref_parse(dataset_ref).path,
							  .version = row_int4(row, 2),
							  .connection = connection_load(row_int4(row, 1)),
							  .last_fingerprint = row_text(row, 5),
							  .profiled_fingerprint = row_text(row, 6)};
	if (target->connection == NULL)
		return NULL;
	target->columns = columns_unpack(row, 7, &target->column_count);
	target->unreadable_reason =
		why_unreadable(target, class_named(row_text(row, 11)), row_bool(row, 3), row_bool(row, 4));
	return target;
}

ProfileTarget *
profile_target_require(const Caller *caller, Ref ref, const char *action)
{
	CurationViewer viewer = viewer_begin(caller);
	ProfileTarget *target;

	if (ref.entity != REF_DATASET)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("cannot %s \"%s\": it is not a dataset", action, ref_print(&ref)));
	target = profile_target_load(target_find(&viewer, ref, PRESENT_ONLY).ref);
	if (target == NULL)
		target_raise_missing(&ref);
	if (!caller_may_on_ref(caller, "profile", target->ref))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to %s \"%s\"", action, target->ref),
				errdetail("It takes the capability \"profile\", and on a governed connection a "
						  "grant of the level \"read\" too."));
	if (target->unreadable_reason != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("cannot %s \"%s\": %s", action, target->ref, target->unreadable_reason));
	return target;
}

void
profile_target_connect(ProfileTarget *target, int64 timeout_ms)
{
	MemoryContext caller = CurrentMemoryContext;

	Assert(target->unreadable_reason == NULL && target->session == NULL);
	target->sql = connection_dialect(target->connection)->profile_sql;
	target->session = scratch_begin();
	target->reader = target->connection->source->open_table(target->connection, target->path);
	MemoryContextSwitchTo(caller);
	target->timeout_ms = timeout_ms > 0 ? timeout_ms : connection_read_timeout(target->connection);
	target->deadline = deadline_after(target->timeout_ms);
}

/* Return the row of the first status query that succeeds.  Its values may all be NULL. */
static const char **
query_status(ProfileTarget *target)
{
	const char *problem = NULL;
	const char *sql;

	for (int i = 0;
		 (sql = target->sql->status_query(target->reader->table, target->path, i)) != NULL; i++)
	{
		const char **row = profile_try_row(target, sql, STATUS_COLUMN_COUNT, &problem);

		if (row != NULL)
			return row;
	}
	if (!target->sql->status_is_optional)
		profile_raise_if_failed(target, problem);
	return palloc0(STATUS_COLUMN_COUNT * sizeof(char *));
}

/* Return the commit time of the table's newest row, or NULL if the source cannot tell. */
static const char *
query_commit_time(ProfileTarget *target)
{
	const char *problem;
	const char **row = profile_try_row(
		target, psprintf(target->sql->commit_time_format, target->reader->table), 1, &problem);

	return row != NULL ? row[0] : NULL;
}

void
profile_target_read_status(ProfileTarget *target)
{
	const char **status;
	bool is_unchanged;

	target->status_read_at = GetCurrentTimestamp();
	status = query_status(target);

	/* Finding the commit time reads the whole table, so skip it if the rows are unchanged. */
	is_unchanged = target->last_fingerprint != NULL &&
				   same_text(status[STATUS_FINGERPRINT], target->last_fingerprint);
	if (!is_unchanged && target->sql->commit_time_format != NULL &&
		result_number(status[STATUS_HAS_COMMIT_TIME]) != 0)
		status[STATUS_MODIFIED_AT] = query_commit_time(target);

	target->status = result_status(status);
	target->page_count = result_number(status[STATUS_PAGES]);
	target->has_partitions = result_number(status[STATUS_PARTS]) > 1;
}

void
profile_target_disconnect(ProfileTarget *target)
{
	if (target->session != NULL)
		MemoryContextDelete(target->session);
	target->session = NULL;
	target->reader = NULL;
}

const char *
profile_target_error_text(const ProfileTarget *target, const ErrorData *error)
{
	return connection_mask_secrets(target->connection, error_as_line(error));
}

bool
profile_target_claim(const ProfileTarget *target, CurationEdit *edit)
{
	if (!connection_try_hold(target->connection->id))
		return false;
	edit_subject(edit, target->ref);
	return true;
}

void
profile_target_store_status(const ProfileTarget *target)
{
	sql_exec("SELECT catalog_store.store_status($1, $2, $3)", arg_int8(target->id),
			 arg_time(target->status_read_at), arg_jsonb(target->status));
}
