/*
 * details.c
 *		The part of a structure that costs a query for each dataset.
 *
 * Each detail is stored with the hash of the declaration that it was read for,
 * so a scan goes on where the last one's budget ended.  The dataset's version
 * is mixed in, because a table that returns unchanged may lie somewhere else.
 *
 * An error from the source's describe() fails that dataset alone, except that
 * ERRCODE_CONNECTION_FAILURE leaves it and the rest for the next scan.
 */
#include "postgres.h"

#include "utils/datum.h"

#include "base/scratch.h"
#include "connections/store.h"
#include "db/batch.h"
#include "db/subtransaction.h"
#include "jobs/progress.h"
#include "net/waiting.h"
#include "scan/details.h"
#include "scan/writer.h"

/* More than any budget is likely to reach; it bounds the memory. */
#define MAX_DETAILS_IN_A_SCAN 20000

typedef struct Detail
{
	NamePath path;
	int64 hash;
	Description description;
} Detail;

struct Details
{
	const Connection *connection;
	MemoryContext context;
	List *wanted;
	int64 wanted_count; /* including those that are past the list's limit */
	int read_count;
	TimestampTz deadline;
	const char *first_failure; /* "path: reason", or NULL */
	const char *outage;		   /* why the source stopped answering, or NULL */
};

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
want(Details *details, const Declaration *declaration)
{
	MemoryContext caller = MemoryContextSwitchTo(details->context);

	if (++details->wanted_count <= MAX_DETAILS_IN_A_SCAN)
	{
		Detail *detail = palloc(sizeof(Detail));

		*detail = (Detail){path_copy(declaration->path), declaration->hash, {NULL, true}};
		details->wanted = lappend(details->wanted, detail);
	}
	MemoryContextSwitchTo(caller);
}

Details *
details_wanted(Sink *listing)
{
	Details *details;
	MemoryContext scratch;
	Datum record;

	if (listing->connection->source->describe == NULL)
		return NULL;

	details = palloc0(sizeof(Details));
	details->connection = listing->connection;
	details->context = CurrentMemoryContext;
	for (scratch = scratch_begin(); spill_next(listing->describable, &record);
		 scratch_reset(scratch))
	{
		Declaration declaration = declaration_read(record_open(record));

		if (!is_current(listing->connection, &declaration))
			want(details, &declaration);
	}
	scratch_end(scratch);
	return details;
}

static void
describe_next(void *argument)
{
	const Details *details = argument;
	const Connection *connection = details->connection;
	Detail *detail = list_nth(details->wanted, details->read_count);
	Description description =
		connection->source->describe(connection, detail->path, details->deadline);

	if (description.structure != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(details->context);

		description.structure = DatumGetJsonbPCopy(PointerGetDatum(description.structure));
		MemoryContextSwitchTo(caller);
	}
	detail->description = description;
}

static const char *
kept_reason(const Details *details, const Detail *detail, const ErrorData *error)
{
	const char *reason = psprintf("%s: %s", path_text(detail->path), error_as_line(error));

	return MemoryContextStrdup(details->context, connection_scrub(details->connection, reason));
}

void
details_read(Details *details)
{
	MemoryContext scratch = scratch_begin();

	details->deadline = deadline_after(connection_detail_budget(details->connection));
	if (details->wanted != NIL)
		progress_scan_phase(PHASE_DESCRIBING, details->wanted_count);
	while (details->read_count < list_length(details->wanted) &&
		   !deadline_passed(details->deadline))
	{
		const Detail *detail = list_nth(details->wanted, details->read_count);
		const ErrorData *error =
			run_in_subtransaction(describe_next, details, SUBTRANSACTION_ROLL_BACK);

		if (error != NULL && error->sqlerrcode == ERRCODE_CONNECTION_FAILURE)
		{
			details->outage = kept_reason(details, detail, error);
			break;
		}

		/*
		 * One that the deadline cut short comes first next time.  If it had the
		 * whole budget it waits like any failure, or it would starve the rest.
		 */
		if (detail->description.incomplete && deadline_passed(details->deadline) &&
			details->read_count > 0)
			break;
		if (error != NULL && details->first_failure == NULL)
			details->first_failure = kept_reason(details, detail, error);
		details->read_count++;
		progress_scan_count();
		scratch_reset(scratch);
	}
	scratch_end(scratch);
}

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

/* A view that took a table's name has no files. */
static void
forget_former_tables(const Connection *connection)
{
	sql_bulk("DELETE FROM catalog_store.dataset_detail t USING catalog_store.dataset d "
			 "WHERE d.id = t.dataset_id AND d.connection_id = $1 AND d.type <> 'table'",
			 arg_int4(connection->id));
}

void
details_write(const Details *details, int64 scan_id)
{
	Batch *batch = batch_begin(write_sql);
	int failed = 0;

	writer_lock(details->connection);
	for (int i = 0; i < details->read_count; i++)
	{
		const Detail *detail = list_nth(details->wanted, i);

		failed += detail->description.structure == NULL;
		batch_add(batch, arg_text(dataset_ref(details->connection, detail->path)),
				  arg_int8(detail->hash), arg_bool(detail->description.incomplete),
				  arg_jsonb(detail->description.structure));
	}
	batch_flush(batch);
	forget_former_tables(details->connection);

	add_warning(scan_id, failed, "could not be read, and will be asked for again in a day",
				details->first_failure);
	add_warning(scan_id, details->wanted_count - details->read_count,
				details->outage != NULL
					? "are left for the next scan"
					: "did not fit into detail_budget, and are left for the next scan",
				details->outage);
}
