/*
 * details.c
 *		Reading details: the metadata that takes one query for each table, such as its location.
 *
 * A scan spends a limited time on details, and the next scan goes on where it stopped. To tell
 * which details are still current, each is stored with "hash # version": the hash of the dataset's
 * declaration (declaration.h), XORed with the dataset's version. The version is needed because a
 * table that was dropped and created again may have the same declaration but another location.
 *
 * An error from the source's describe() fails only that dataset. After
 * ERRCODE_CONNECTION_FAILURE, that dataset and the rest are left for the next scan.
 */
#include "postgres.h"

#include "utils/datum.h"

#include "base/scratch.h"
#include "connections/store.h"
#include "db/batch.h"
#include "db/subtransaction.h"
#include "jobs/progress.h"
#include "net/waiting.h"
#include "scan/declaration.h"
#include "scan/details.h"
#include "scan/write_locks.h"

/*
 * The most datasets whose details one scan reads. This bounds its memory; the time budget usually
 * runs out first.
 */
#define MAX_DETAILS_IN_A_SCAN 20000

typedef struct TableDetail
{
	NamePath path;
	int64 hash;					/* of the declaration */
	DatasetDetails description; /* its structure is NULL until it has been read */
} TableDetail;

struct ScanDetails
{
	const Connection *connection;
	MemoryContext context;
	List *wanted;		/* TableDetails, at most MAX_DETAILS_IN_A_SCAN */
	int64 wanted_count; /* including those that did not fit into the list */
	int read_count;		/* how many of the list were read, or failed */
	TimestampTz deadline;
	const char *first_failure; /* "path: reason", or NULL */
	const char *outage;		   /* why the source stopped answering, or NULL */
};

/* Return whether the stored details are of this declaration, and are not due for another try. */
static bool
is_current(const Connection *connection, const Declaration *declaration)
{
	return sql_exec(
			   "SELECT FROM catalog_store.dataset d "
			   "JOIN catalog_store.dataset_detail t ON t.dataset_id = d.id "
			   "WHERE catalog_store.same_ref(d.ref, $1) AND d.removed_at IS NULL AND d.hash = $2 "
			   "  AND t.hash = d.hash # d.version AND coalesce(t.retry_at > clock_timestamp(), true)",
			   arg_text(dataset_ref(connection, declaration->path)), arg_int8(declaration->hash))
			   .count > 0;
}

static void
add_wanted(ScanDetails *details, const Declaration *declaration)
{
	MemoryContext caller = MemoryContextSwitchTo(details->context);

	if (++details->wanted_count <= MAX_DETAILS_IN_A_SCAN)
	{
		TableDetail *detail = palloc(sizeof(TableDetail));

		*detail = (TableDetail){path_copy(declaration->path), declaration->hash, {NULL, true}};
		details->wanted = lappend(details->wanted, detail);
	}
	MemoryContextSwitchTo(caller);
}

ScanDetails *
details_plan(Spool *listing)
{
	ScanDetails *details;
	MemoryContext scratch;
	Datum record;

	if (listing->connection->source->describe == NULL)
		return NULL;

	details = palloc0(sizeof(ScanDetails));
	details->connection = listing->connection;
	details->context = CurrentMemoryContext;
	for (scratch = scratch_begin(); spill_next(listing->describable, &record);
		 scratch_reset(scratch))
	{
		Declaration declaration = declaration_read(record_open(record));

		if (!is_current(listing->connection, &declaration))
			add_wanted(details, &declaration);
	}
	scratch_end(scratch);
	return details;
}

/* Read the details of the first wanted dataset that has not been read. */
static void
describe_next(void *argument)
{
	const ScanDetails *details = argument;
	const Connection *connection = details->connection;
	TableDetail *detail = list_nth(details->wanted, details->read_count);
	DatasetDetails description =
		connection->source->describe(connection, detail->path, details->deadline);

	if (description.structure != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(details->context);

		description.structure = DatumGetJsonbPCopy(PointerGetDatum(description.structure));
		MemoryContextSwitchTo(caller);
	}
	detail->description = description;
}

/* Return "path: error", without secrets, in the memory context that outlives the loop. */
static const char *
failure_text(const ScanDetails *details, const TableDetail *detail, const ErrorData *error)
{
	const char *reason = psprintf("%s: %s", path_text(detail->path), error_as_line(error));

	return MemoryContextStrdup(details->context,
							   connection_mask_secrets(details->connection, reason));
}

void
details_read(ScanDetails *details)
{
	MemoryContext scratch = scratch_begin();

	details->deadline = deadline_after(connection_detail_budget(details->connection));
	if (details->wanted != NIL)
		progress_scan_phase(PHASE_DESCRIBING, details->wanted_count);
	while (details->read_count < list_length(details->wanted) &&
		   !deadline_passed(details->deadline))
	{
		const TableDetail *detail = list_nth(details->wanted, details->read_count);
		const ErrorData *error =
			run_in_subtransaction(describe_next, details, SUBTRANSACTION_ROLL_BACK);

		if (error != NULL && error->sqlerrcode == ERRCODE_CONNECTION_FAILURE)
		{
			details->outage = failure_text(details, detail, error);
			break;
		}

		/*
		 * If the deadline cut this dataset short, leave it for the next scan. The exception is the
		 * first dataset, which had the whole budget: it is stored as incomplete and tried again in
		 * a day. Otherwise it would use up the budget of every scan.
		 */
		if (detail->description.incomplete && deadline_passed(details->deadline) &&
			details->read_count > 0)
			break;
		if (error != NULL && details->first_failure == NULL)
			details->first_failure = failure_text(details, detail, error);
		details->read_count++;
		progress_scan_count();
		scratch_reset(scratch);
	}
	scratch_end(scratch);
}

/*
 * Store a batch of details. The join on the hash skips a dataset that has changed since its details
 * were read.
 */
static const char *const write_sql[] = {
	"INSERT INTO catalog_store.dataset_detail AS t "
	"SELECT DISTINCT ON (d.id) d.id, d.hash # d.version, "
	"  CASE WHEN r.incomplete THEN clock_timestamp() + interval '1 day' END, r.structure "
	"FROM unnest($1) AS r (ref text, hash bigint, incomplete boolean, structure jsonb) "
	"JOIN catalog_store.dataset d ON catalog_store.same_ref(d.ref, r.ref) AND d.hash = r.hash "
	"ON CONFLICT (dataset_id) DO UPDATE SET hash = excluded.hash, retry_at = excluded.retry_at, "
	"  structure = coalesce(excluded.structure, t.structure)",
	NULL};

static void
add_warning(int64 scan_id, int64 count, const char *phrase, const char *reason)
{
	if (count > 0)
		sql_exec("UPDATE catalog_store.scan SET warnings = warnings || to_jsonb($2) WHERE id = $1",
				 arg_int8(scan_id),
				 arg_text(psprintf("the location and format of " INT64_FORMAT " %s %s%s%s", count,
								   count == 1 ? "table" : "tables", phrase,
								   reason != NULL ? ": " : "", reason != NULL ? reason : "")));
}

/*
 * Delete the details of datasets that are not tables. Otherwise a view that replaced a table of the
 * same name would show that table's files.
 */
static void
delete_details_of_views(const Connection *connection)
{
	sql_bulk("DELETE FROM catalog_store.dataset_detail t USING catalog_store.dataset d "
			 "WHERE d.id = t.dataset_id AND d.connection_id = $1 AND d.type <> 'table'",
			 arg_int4(connection->id));
}

void
details_write(const ScanDetails *details, int64 scan_id)
{
	RowBatch *batch = batch_begin(write_sql);
	int failed = 0;

	Assert(details->read_count <= list_length(details->wanted));
	write_lock_connection(details->connection);
	for (int i = 0; i < details->read_count; i++)
	{
		const TableDetail *detail = list_nth(details->wanted, i);

		failed += detail->description.structure == NULL;
		batch_add(batch, arg_text(dataset_ref(details->connection, detail->path)),
				  arg_int8(detail->hash), arg_bool(detail->description.incomplete),
				  arg_jsonb(detail->description.structure));
	}
	batch_flush(batch);
	delete_details_of_views(details->connection);

	add_warning(scan_id, failed, "could not be read, and will be asked for again in a day",
				details->first_failure);
	add_warning(scan_id, details->wanted_count - details->read_count,
				details->outage != NULL
					? "are left for the next scan"
					: "did not fit into detail_budget, and are left for the next scan",
				details->outage);
}
