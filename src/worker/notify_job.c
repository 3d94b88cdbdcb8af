/*
 * notify_job.c
 *		The job kind "notify": posting the events of all the notifiers of a database.
 *
 * One process serves them all, with at most one request under way for each. It never waits for one
 * receiver alone, so a receiver that hangs delays no other. It holds no row lock and no snapshot
 * while it waits, and it exits when nothing is under way or due.
 *
 * This work has no rows in catalog_store.job. Its record is catalog.deliveries.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "base/scratch.h"
#include "db/locks.h"
#include "db/settings.h"
#include "db/sql.h"
#include "jobs/wakeup.h"
#include "net/waiting.h"
#include "notify/attempt.h"
#include "worker/notify_job.h"
#include "worker/pool.h"
#include "worker/process.h"
#include "worker/runner.h"
#include "worker/transaction.h"

/* How often the process looks for new events while it waits for receivers. */
#define LOOK_MS 200

/* One request that is under way. */
typedef struct Post
{
	MemoryContext context; /* holds this, the message and the client */
	DeliveryAttempt attempt;
	HttpClient *client; /* NULL until the attempt is committed */
	bool has_ended;
	HttpReceipt receipt;
} Post;

typedef struct Poster
{
	MemoryContext context;
	HttpGroup *group;
	List *posts;
	bool in_worker;
	bool has_looked; /* it has looked for events at least once */
} Poster;

/* Return when a notifier next has work, or DT_NOEND if none has any. */
static TimestampTz
next_due(void)
{
	return row_int8(sql_row(sql_exec("SELECT coalesce(min(due_at), 'infinity') "
									 "FROM catalog_store.notifier_schedule"),
							0),
					0);
}

/* Return whether a scan has been running for some seconds. */
static bool
has_long_scan(void)
{
	return sql_exec("SELECT FROM catalog_store.scan WHERE finished_at IS NULL "
					"  AND started_at < clock_timestamp() - interval '3 seconds' LIMIT 1")
			   .count > 0;
}

/*
 * CALL catalog_run_due() posts the events itself after its scans, so that they have arrived when it
 * returns. It starts a worker too if the scans take long. A background scheduler posts them itself
 * only if it cannot start a worker.
 */
static void
dispatch_notifiers(WorkerPool *pool, SchedulerRound *round)
{
	TimestampTz due = next_due();
	bool needs_process;

	if (!deadline_passed(due))
	{
		round_schedule_next(round, due);
		return;
	}

	/* Check again soon, in case the process that does this work dies. */
	round_schedule_next(round, deadline_after(RETRY_BUSY_MS));
	needs_process = !lock_is_held(LOCK_NOTIFYING, 0);
	if (needs_process && (!round->in_procedure || has_long_scan()))
		needs_process = runner_start_worker(pool->kind, 0) == NULL;
	if (needs_process || round->in_procedure)
		round->run_last = lappend(round->run_last, runner_own_task(pool->kind, 0));
}

/* notify_job_run() releases this lock. */
static bool
claim_notifiers(JobTask *task)
{
	return lock_try_session(LOCK_NOTIFYING, 0);
}

const JobPolicy notify_policy = {.dispatch = dispatch_notifiers, .claim = claim_notifiers};

/* Return whether a scan waits for this process, which is a scheduler that posts events itself. */
static bool
holds_up_scan(const Poster *poster)
{
	return !poster->in_worker &&
		   sql_exec("SELECT FROM catalog_store.schedule "
					"WHERE due_at <= clock_timestamp() AND NOT running LIMIT 1")
				   .count > 0;
}

/* Return whether there are posts, and all have waited for long. */
static bool
is_stalled(const Poster *poster)
{
	for (int i = 0; i < list_length(poster->posts); i++)
	{
		const Post *post = list_nth(poster->posts, i);

		if (!TimestampDifferenceExceeds(post->attempt.started_at, GetCurrentTimestamp(),
										STALLED_AFTER_MS))
			return false;
	}
	return poster->posts != NIL;
}

/* Record the outcomes of the posts that have ended.  With "gives_up", fail the others. */
static void
end_posts(Poster *poster, bool gives_up)
{
	static const HttpReceipt given_up = {
		.problem = "the receiver was slow to answer, and a scan needed the process"};

	for (int i = list_length(poster->posts) - 1; i >= 0; i--)
	{
		Post *post = list_nth(poster->posts, i);

		if (!post->has_ended && !gives_up)
			continue;
		delivery_end(&post->attempt, post->has_ended ? &post->receipt : &given_up);
		poster->posts = list_delete_nth_cell(poster->posts, i);
		MemoryContextDelete(post->context);
	}
}

static void
begin_post(Poster *poster, int32 notifier_id)
{
	MemoryContext context =
		AllocSetContextCreate(poster->context, "catalog post", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Post *post = palloc0(sizeof(Post));
	bool has_begun = delivery_begin(notifier_id, &post->attempt);

	post->context = context;
	MemoryContextSwitchTo(poster->context);
	if (has_begun)
		poster->posts = lappend(poster->posts, post);
	else
		MemoryContextDelete(context);
	MemoryContextSwitchTo(caller);
}

static void
begin_due_posts(Poster *poster)
{
	List *posting = NIL;
	SqlRows due;

	for (int i = 0; i < list_length(poster->posts); i++)
		posting = lappend_int(posting, ((Post *) list_nth(poster->posts, i))->attempt.notifier->id);
	delivery_fail_interrupted(posting);

	due = sql_exec("SELECT id FROM catalog_store.notifier_schedule "
				   "WHERE due_at <= clock_timestamp() AND id <> ALL ($1) ORDER BY id",
				   arg_datum(INT4ARRAYOID, int4_array_of_list(posting)));
	for (int64 i = 0; i < due.count; i++)
		begin_post(poster, row_int4(sql_row(due, i), 0));
}

/*
 * In one transaction, end the posts that were answered and begin those that are due. Returns false
 * if that leaves none.
 *
 * If a scan needs this process or its slot, stalled posts are given up. Every notifier that is due
 * gets its first turn even so, or a scan that cannot start would stop all deliveries.
 */
static bool
review_posts(Poster *poster)
{
	bool is_background = MyBackendType == B_BG_WORKER;
	bool must_exit;

	if (!worker_transaction_begin())
		return false;
	end_posts(poster, false);
	must_exit = poster->has_looked && (holds_up_scan(poster) || (is_background && !setting_worker));
	if (is_stalled(poster) && (holds_up_scan(poster) || (is_background && wakeup_offer_slot())))
		end_posts(poster, true);
	else if (!must_exit)
		begin_due_posts(poster);
	poster->has_looked = true;

	/* The scheduler has gone, so tell the launcher of the next retry. */
	if (poster->posts == NIL)
		wakeup_at(Max(next_due(), deadline_after(LOOK_MS)));
	worker_transaction_commit();
	return poster->posts != NIL;
}

/* Start the requests of the attempts that have just been committed. */
static void
send_posts(Poster *poster)
{
	for (int i = 0; i < list_length(poster->posts); i++)
	{
		Post *post = list_nth(poster->posts, i);
		MemoryContext caller = MemoryContextSwitchTo(post->context);

		if (post->client == NULL)
			post->client =
				message_post(post->attempt.notifier, &post->attempt.message, poster->group);
		MemoryContextSwitchTo(caller);
	}
}

/* Wait until any post ends, or it is time to look for events again. */
static void
await_posts(Poster *poster)
{
	TimestampTz look_at = deadline_after(LOOK_MS);
	bool any_ended = false;

	while (!any_ended && !deadline_passed(look_at))
	{
		http_group_wait(poster->group, LOOK_MS);
		for (int i = 0; i < list_length(poster->posts); i++)
		{
			Post *post = list_nth(poster->posts, i);
			MemoryContext caller = MemoryContextSwitchTo(post->context);

			post->has_ended = http_has_ended(post->client, &post->receipt);
			any_ended |= post->has_ended;
			MemoryContextSwitchTo(caller);
		}
	}
}

static void
post_until_idle(bool in_worker)
{
	Poster poster = {.context = scratch_begin(), .in_worker = in_worker};
	MemoryContext scratch;

	poster.group = http_group_open();
	process_report_activity("deliveries", "events");
	scratch = scratch_begin();
	while (review_posts(&poster))
	{
		send_posts(&poster);
		await_posts(&poster);
		process_reload_config();
		scratch_reset(scratch);
	}
	scratch_end(scratch);
	scratch_end(poster.context);
}

void
notify_job_run(const JobTask *task)
{
	PG_TRY();
	{
		post_until_idle(task->in_worker);
	}
	PG_CATCH();
	{
		lock_release_session(LOCK_NOTIFYING, 0);
		PG_RE_THROW();
	}
	PG_END_TRY();
	lock_release_session(LOCK_NOTIFYING, 0);
}
