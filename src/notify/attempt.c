/*
 * attempt.c
 *		Beginning and ending a notifier's attempt to deliver its next batch of events.
 *
 * A notifier's cursor moves only after its receiver has accepted a batch, so each event arrives at
 * least once, and in order. The batch's bounds are committed before it is posted. After a crash or
 * a failover the same batch is therefore sent again, with the same id.
 */
#include "postgres.h"

#include "common/pg_prng.h"
#include "utils/timestamp.h"

#include "db/sql.h"
#include "db/subtransaction.h"
#include "notify/attempt.h"
#include "text/duration.h"

#define FIRST_BACKOFF_MS SECOND_MS
#define LONGEST_BACKOFF_MS HOUR_MS
#define LONGEST_RETRY_AFTER_MS DAY_MS
#define HTTP_GONE 410

/*
 * Return when to try again. The wait doubles with each failure. A random part, of up to a quarter,
 * keeps notifiers that failed together from trying again together.
 */
static TimestampTz
retry_time(TimestampTz failed_at, int32 earlier_failures, const HttpReceipt *receipt)
{
	int64 wait_ms = Min(FIRST_BACKOFF_MS << Min(earlier_failures, 20), LONGEST_BACKOFF_MS);

	if (receipt->status == HTTP_GONE)
		return DT_NOEND;
	wait_ms += (int64) pg_prng_uint64_range(&pg_global_prng_state, 0, wait_ms / 4);
	wait_ms = Max(wait_ms, Min(receipt->retry_after_ms, LONGEST_RETRY_AFTER_MS));
	return TimestampTzPlusMilliseconds(failed_at, wait_ms);
}

/*
 * Do nothing if the notifier was dropped or its row is locked. In the second case the attempt later
 * counts as interrupted.
 */
static void
record_outcome(int32 id, TimestampTz started_at, TimestampTz ended_at, const HttpReceipt *receipt)
{
	SqlRows rows = sql_exec("SELECT consecutive_failures FROM catalog_store.notifier "
							"WHERE id = $1 AND posting_since = $2 FOR UPDATE SKIP LOCKED",
							arg_int4(id), arg_time(started_at));

	if (rows.count == 0)
		return;
	sql_exec("INSERT INTO catalog_store.delivery "
			 "  (notifier, at, first_cursor, last_cursor, attempt, status, error) "
			 "SELECT name, posting_since, first_cursor, last_cursor, consecutive_failures + 1, "
			 "  nullif($2, 0), $3 "
			 "FROM catalog_store.notifier WHERE id = $1",
			 arg_int4(id), arg_int4((int32) receipt->status), arg_text(receipt->problem));
	if (receipt->problem == NULL)
		sql_exec("UPDATE catalog_store.notifier "
				 "SET cursor = last_cursor, first_cursor = NULL, last_cursor = NULL, "
				 "  posting_since = NULL, consecutive_failures = 0, last_error = NULL, "
				 "  last_success_at = $2 "
				 "WHERE id = $1",
				 arg_int4(id), arg_time(ended_at));
	else
		sql_exec("UPDATE catalog_store.notifier "
				 "SET posting_since = NULL, consecutive_failures = consecutive_failures + 1, "
				 "  last_error = $2, retry_at = $3 "
				 "WHERE id = $1",
				 arg_int4(id), arg_text(receipt->problem),
				 arg_time(retry_time(ended_at, row_int4(sql_row(rows, 0), 0), receipt)));
}

void
delivery_end(const DeliveryAttempt *attempt, const HttpReceipt *receipt)
{
	record_outcome(attempt->notifier->id, attempt->started_at, GetCurrentTimestamp(), receipt);
}

void
delivery_fail_interrupted(const List *posting_ids)
{
	static const HttpReceipt interrupted = {
		.problem = "the attempt was interrupted, so its events may or may not have arrived"};
	SqlRows rows = sql_exec("SELECT id, posting_since FROM catalog_store.notifier "
							"WHERE posting_since IS NOT NULL AND id <> ALL ($1)",
							arg_datum(INT4ARRAYOID, int4_array_of_list(posting_ids)));

	for (int64 i = 0; i < rows.count; i++)
	{
		TimestampTz started_at = row_int8(sql_row(rows, i), 1);

		record_outcome(row_int4(sql_row(rows, i), 0), started_at, started_at, &interrupted);
	}
}

static void
make_message(void *argument)
{
	DeliveryAttempt *attempt = argument;

	attempt->message = message_of_next_events(attempt->notifier);
}

/*
 * The retention keeps the events that a notifier has not passed, but it cannot know of one that is
 * still being added. If it has deleted some meanwhile, move past them and return true.
 */
static bool
skip_expired_events(int32 id)
{
	return sql_exec(
			   "UPDATE catalog_store.notifier n SET cursor = x.last_cursor "
			   "FROM catalog_store.event_expiry x WHERE n.id = $1 AND n.cursor < x.last_cursor",
			   arg_int4(id))
			   .count > 0;
}

/* Fill in the attempt's message, or else return why not.  An error stops no other notifier. */
static const char *
prepare_message(DeliveryAttempt *attempt)
{
	const char *obstacle = notifier_obstacle(attempt->notifier);
	ErrorData *error;

	if (obstacle != NULL)
		return obstacle;
	if (skip_expired_events(attempt->notifier->id))
		return "the retention deleted some events while the notifier was being added";
	error = run_in_subtransaction(make_message, attempt, SUBTRANSACTION_COMMIT);
	return error != NULL ? psprintf("could not read its events: %s", error_as_line(error)) : NULL;
}

bool
delivery_begin(int32 notifier_id, DeliveryAttempt *attempt)
{
	/* The log's end is read before the events, so that none can be passed over unread. */
	SqlRows locked = sql_exec("SELECT catalog_store.last_event_cursor() "
							  "FROM catalog_store.notifier "
							  "WHERE id = $1 AND posting_since IS NULL FOR UPDATE SKIP LOCKED",
							  arg_int4(notifier_id));
	const char *problem;

	if (locked.count == 0)
		return false;
	*attempt = (DeliveryAttempt){.notifier = notifier_load(notifier_id),
								 .started_at = GetCurrentTimestamp()};
	problem = prepare_message(attempt);
	if (problem == NULL && attempt->message.body == NULL)
	{
		sql_exec("UPDATE catalog_store.notifier "
				 "SET cursor = greatest(cursor, $2), first_cursor = NULL, last_cursor = NULL, "
				 "  retry_at = NULL, checked_at = $3 "
				 "WHERE id = $1",
				 arg_int4(notifier_id), arg_int8(row_int8(sql_row(locked, 0), 0)),
				 arg_time(attempt->started_at));
		return false;
	}

	sql_exec("UPDATE catalog_store.notifier "
			 "SET first_cursor = coalesce(nullif($2, 0), first_cursor), "
			 "  last_cursor = coalesce(nullif($3, 0), last_cursor), "
			 "  retry_at = NULL, posting_since = $4, checked_at = $4 "
			 "WHERE id = $1",
			 arg_int4(notifier_id), arg_int8(attempt->message.first_cursor),
			 arg_int8(attempt->message.last_cursor), arg_time(attempt->started_at));
	if (problem != NULL)
		delivery_end(attempt, &(HttpReceipt){.problem = problem});
	return problem == NULL;
}
