/*
 * dispatch.c
 *		Sending a worker's requests to executors, and collecting their responses.
 *
 * Executors (executor.c) run the requests that write or are slow. The HTTP worker serves many
 * connections and must never block, so each request is a small state machine: it waits for an
 * executor, is sent through a channel, and waits for the response. It goes back to waiting if it
 * needs a later queue, or is displaced. fairness.c says which executor a request may have.
 */
#include "postgres.h"

#include "lib/ilist.h"
#include "utils/timestamp.h"

#include "net/waiting.h"
#include "server/channel.h"
#include "server/dispatch.h"
#include "server/fairness.h"
#include "server/metrics.h"
#include "server/problem.h"
#include "server/response_file.h"
#include "server/shares.h"

/* A request that waits for an executor, or is running in one. */
typedef struct PendingRequest
{
	dlist_node link; /* in "waiting" or in "running" */
	MemoryContext context;
	ServerRequest *request;
	RoleShare *share;
	ExecutorUse use;
	HangUpWatch *watch;
	TimestampTz start_by; /* it gets a 503 if it is waiting after this time */
	bool was_locked;	  /* it was displaced while it waited for a lock */
	DispatchCallback callback;
	void *argument;

	/* These are set while it is running. */
	ExecutorChannel channel;
	ExecutorAssignment assignment;
	TimestampTz started_at;
	bytea *unsent; /* the serialized request, until all of it is sent */
} PendingRequest;

/* An executor for a waiting request: an idle one, or one whose request is to be displaced. */
typedef struct Choice
{
	PendingRequest *pending; /* NULL if no request can have one */
	int slot;
	StopReason reason;
} Choice;

static dlist_head waiting = DLIST_STATIC_INIT(waiting); /* oldest first */
static dlist_head running = DLIST_STATIC_INIT(running);
static ExecutorTable table;

static void
begin_waiting(PendingRequest *pending, RequestQueue queue)
{
	Assert(queue != QUEUE_QUICK && pending->channel.segment == NULL);
	pending->use = (ExecutorUse){queue, pending->request->sender};
	dlist_push_tail(&waiting, &pending->link);
}

void
dispatch_submit(ServerRequest *request, RequestQueue queue, HangUpWatch *watch,
				DispatchCallback callback, void *argument)
{
	PendingRequest *pending = palloc(sizeof(PendingRequest));

	*pending = (PendingRequest){.context = CurrentMemoryContext,
								.request = request,
								.share = share_of(request->sender.role),
								.watch = watch,
								.start_by = deadline_after(setting_http_wait_timeout_ms),
								.callback = callback,
								.argument = argument};
	begin_waiting(pending, queue);
}

static void
finish(PendingRequest *pending, ServerResponse response)
{
	Assert(response.status != 0 && pending->channel.segment == NULL);
	dlist_delete(&pending->link);
	pending->callback(pending->argument, response);
}

/* Finish a request with an error response, which is made in the request's memory context. */
static void
fail(PendingRequest *pending, const char *detail, const char *sqlstate, const char *hint)
{
	MemoryContext caller = MemoryContextSwitchTo(pending->context);

	finish(pending, problem_in_full(503, detail, sqlstate, hint));
	MemoryContextSwitchTo(caller);
}

/* A write is carried out even if its client has hung up: some clients never read the response. */
static bool
is_abandoned(const PendingRequest *pending)
{
	return pending->use.queue != QUEUE_WRITE && hang_up_check(pending->watch);
}

/* Drop a waiting request if it is abandoned, and return whether it was. */
static bool
drop_if_abandoned(PendingRequest *pending)
{
	if (!is_abandoned(pending))
		return false;
	metrics_count(COUNT_CANCELLED);
	fail(pending, "the client has hung up", NULL, NULL);
	return true;
}

/* Send what is left of the request, and then try to receive the response. */
static shm_mq_result
transfer(PendingRequest *pending, ServerResponse *response)
{
	/* Check before receiving, or an executor that answers and exits in between would seem lost. */
	bool is_alive = slots_is_alive(pending->assignment);
	shm_mq_result result = SHM_MQ_SUCCESS;

	if (pending->unsent != NULL &&
		(result = channel_send(&pending->channel, pending->unsent, false)) == SHM_MQ_SUCCESS)
	{
		pfree(pending->unsent);
		pending->unsent = NULL;
	}
	if (result == SHM_MQ_SUCCESS)
		result = channel_receive_response(&pending->channel, response, &pending->request->charged);
	if (result == SHM_MQ_SUCCESS && response->file_name != NULL &&
		(response->file = response_file_open(response->file_name)) == NULL)
		*response = problem(503, "the response could not be read from its temporary file");
	return result == SHM_MQ_WOULD_BLOCK && !is_alive ? SHM_MQ_DETACHED : result;
}

/* Put a request that was rolled back at the end of the line, in the queue that it needs. */
static void
wait_again(PendingRequest *pending, const ServerResponse *response)
{
	/* Its time in the executor counts as waiting only if it was spent on a lock. */
	if (response->stop == STOP_LOCKED)
		pending->was_locked = true;
	else
		pending->start_by += GetCurrentTimestamp() - pending->started_at;

	if (response->stop == STOP_LOCKED || response->stop == STOP_OVER_SHARE)
		metrics_count(response->stop == STOP_LOCKED ? COUNT_DISPLACED_LOCK : COUNT_DISPLACED_SHARE);
	dlist_delete(&pending->link);
	begin_waiting(pending, response->queue);
}

/* Do what can be done for a running request without waiting. */
static void
advance(PendingRequest *pending)
{
	MemoryContext caller = MemoryContextSwitchTo(pending->context);
	ServerResponse response = {0};
	shm_mq_result result = transfer(pending, &response);

	MemoryContextSwitchTo(caller);
	if (result == SHM_MQ_WOULD_BLOCK)
		return;
	channel_close(&pending->channel);
	if (result == SHM_MQ_DETACHED)
		fail(pending,
			 "the executor was stopped, and the request may or may not have been carried out", NULL,
			 NULL);
	else if (response.status == 0)
		wait_again(pending, &response);
	else
	{
		if (response.stop == STOP_HUNG_UP)
			metrics_count(COUNT_CANCELLED);
		finish(pending, response);
	}
}

/*
 * The response to a write or a call to a source is never refused for lack of memory. So such a
 * request does not start while its sender leaves too much unread.
 */
static bool
waits_for_memory(const PendingRequest *pending)
{
	return pending->use.queue >= QUEUE_WRITE && share_is_full_of_responses(pending->use.sender);
}

/*
 * Senders take turns: first the one with fewer executors, and then the role that has gone longer
 * without one.
 */
static bool
goes_before(const PendingRequest *a, const PendingRequest *b, TimestampTz now)
{
	int lead = fairness_lead(&table, a->use.sender, b->use.sender, now);

	return lead != 0 ? lead < 0 : a->share->served_at < b->share->served_at;
}

/* Copy the table of executors, and choose among the waiting requests that can have one. */
static Choice
choose_next(bool displaces)
{
	TimestampTz now = GetCurrentTimestamp();
	Choice best = {0};
	dlist_iter each;

	slots_copy_table(&table);
	dlist_foreach(each, &waiting)
	{
		Choice choice = {.pending = dlist_container(PendingRequest, link, each.cur)};
		const PendingRequest *pending = choice.pending;

		if (waits_for_memory(pending) ||
			(best.pending != NULL && !goes_before(pending, best.pending, now)))
			continue;
		choice.slot = fairness_find_idle(&table, pending->use, now);
		if (displaces)
			choice.slot = choice.slot >= 0
							  ? -1
							  : fairness_find_displaced(&table, pending->use, pending->was_locked,
														now, &choice.reason);
		if (choice.slot >= 0)
			best = choice;
	}
	return best;
}

/* Give the request to the idle executor. It goes on waiting if the table has changed. */
static void
start(PendingRequest *pending, int slot)
{
	if (!channel_create(&pending->channel))
	{
		metrics_count(COUNT_REFUSED_MEMORY);
		fail(pending, "the server is out of shared memory, and nothing was done", NULL, NULL);
		return;
	}
	pending->assignment = (ExecutorAssignment){slot, table.slots[slot].pid,
											   dsm_segment_handle(pending->channel.segment)};
	if (!slots_assign(&table, pending->assignment, pending->use))
	{
		channel_close(&pending->channel);
		return;
	}
	pending->share->served_at = pending->started_at = GetCurrentTimestamp();
	pending->unsent = channel_pack_request(pending->request);
	dlist_delete(&pending->link);
	dlist_push_tail(&running, &pending->link);
	advance(pending);

	/*
	 * Wake the executor only now that the request is sent. If it attached to the channel during
	 * shm_mq_send, that function could miss it, and leave it asleep with the request unread.
	 */
	SetLatch(&table.slots[slot].process->procLatch);
}

static void
start_waiting_requests(void)
{
	Choice choice;

	while (!dlist_is_empty(&waiting) && (choice = choose_next(false)).pending != NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(choice.pending->context);

		if (!drop_if_abandoned(choice.pending))
			start(choice.pending, choice.slot);
		MemoryContextSwitchTo(caller);
	}
}

static void
refuse_late(PendingRequest *pending)
{
	metrics_count(waits_for_memory(pending) ? COUNT_REFUSED_MEMORY : COUNT_REFUSED_WAIT);
	if (waits_for_memory(pending))
		fail(pending, "too many large responses to this role are unread, and nothing was done",
			 NULL, NULL);
	else if (pending->was_locked)
		fail(pending, "a lock did not become free in time, and nothing was done", "55P03",
			 "Try again, or raise catalog.http_wait_timeout.");
	else
		fail(pending, "no executor became free in time, and nothing was done", NULL,
			 "Try again, or raise catalog.http_executors.");
}

/* Do the work that no event announces: notice hang-ups and timeouts, and displace requests. */
static void
tick(void)
{
	dlist_mutable_iter each;
	Choice choice;

	/* The cancel is sent at every tick, because a function may catch one and go on. */
	dlist_foreach_modify(each, &running)
	{
		PendingRequest *pending = dlist_container(PendingRequest, link, each.cur);

		if (is_abandoned(pending))
			slots_cancel(pending->assignment);
	}
	dlist_foreach_modify(each, &waiting)
	{
		PendingRequest *pending = dlist_container(PendingRequest, link, each.cur);

		if (!drop_if_abandoned(pending) && deadline_passed(pending->start_by))
			refuse_late(pending);
	}
	while ((choice = choose_next(true)).pending != NULL)
		(void) slots_displace(&table, choice.slot, choice.reason, choice.pending->use);
}

bool
dispatch_poll(void)
{
	static TimestampTz ticked_at;
	dlist_mutable_iter each;
	TimestampTz now;

	if (dlist_is_empty(&waiting) && dlist_is_empty(&running))
		return false;

	dlist_foreach_modify(each, &running) advance(dlist_container(PendingRequest, link, each.cur));
	start_waiting_requests();

	now = GetCurrentTimestamp();
	if (now < ticked_at || TimestampDifferenceExceeds(ticked_at, now, DISPATCH_TICK_MS))
	{
		ticked_at = now;
		tick();
	}
	return !dlist_is_empty(&waiting) || !dlist_is_empty(&running);
}

int
dispatch_waiting_count(void)
{
	dlist_iter each;
	int count = 0;

	dlist_foreach(each, &waiting) count++;
	return count;
}
