/*
 * dispatch.c
 *		Sending a worker's requests to executors, and collecting their responses.
 *
 * Executors (executor.c) run the requests that write or are slow. The HTTP worker serves many
 * connections and must never block, so each request is a small state machine: it waits for a free
 * executor, is sent through a channel, and waits for the response.
 */
#include "postgres.h"

#include <poll.h>

#include "lib/ilist.h"

#include "net/waiting.h"
#include "server/channel.h"
#include "server/dispatch.h"
#include "server/problem.h"
#include "server/settings.h"
#include "server/shared.h"

/* A request that waits for an executor, or is running in one. */
typedef struct PendingRequest
{
	dlist_node link;
	MemoryContext context;
	ServerRequest *request;
	RequestQueue queue;
	pgsocket client;
	TimestampTz start_by; /* it gets a 503 if no executor is free by then */
	DispatchCallback callback;
	void *argument;

	ExecutorChannel channel; /* closed until an executor is found */
	ExecutorAssignment assignment;
	bytea *unsent; /* the serialized request, until all of it is sent */
} PendingRequest;

static dlist_head pending_requests = DLIST_STATIC_INIT(pending_requests); /* oldest first */

void
dispatch_submit(ServerRequest *request, RequestQueue queue, pgsocket client,
				DispatchCallback callback, void *argument)
{
	PendingRequest *pending = palloc(sizeof(PendingRequest));

	Assert(queue != QUEUE_QUICK);
	*pending = (PendingRequest){.context = CurrentMemoryContext,
								.request = request,
								.queue = queue,
								.client = client,
								.start_by = deadline_after(setting_http_wait_timeout_ms),
								.callback = callback,
								.argument = argument};
	dlist_push_tail(&pending_requests, &pending->link);
}

/*
 * Give the request to a free executor, and return whether there was one. If no channel can
 * be created, also set *response to a refusal.
 */
static bool
try_assign(PendingRequest *pending, ServerResponse *response)
{
	if (!shared_has_free_executor(pending->queue))
		return false;
	if (!channel_create(&pending->channel))
	{
		*response = problem(503, "the server is out of shared memory, and nothing was done");
		return false;
	}
	if (!shared_assign(pending->queue, dsm_segment_handle(pending->channel.segment),
					   &pending->assignment))
	{
		channel_close(&pending->channel);
		return false;
	}
	pending->unsent = channel_pack_request(pending->request);
	return true;
}

/* Send what is left of the request, and then try to receive the response. */
static shm_mq_result
transfer(PendingRequest *pending, ServerResponse *response)
{
	/* Check before receiving, or an executor that answers and exits in between would seem lost. */
	bool is_alive = shared_is_alive(pending->assignment);
	shm_mq_result result = SHM_MQ_SUCCESS;

	if (pending->unsent != NULL &&
		(result = channel_send(&pending->channel, pending->unsent, false)) == SHM_MQ_SUCCESS)
	{
		pfree(pending->unsent);
		pending->unsent = NULL;
	}
	if (result == SHM_MQ_SUCCESS)
		result = channel_receive_response(&pending->channel, response, &pending->request->charged);
	return result == SHM_MQ_WOULD_BLOCK && !is_alive ? SHM_MQ_DETACHED : result;
}

/*
 * Return whether the request waits for another system (QUEUE_SOURCE) and its client has hung up. We
 * poll the socket ourselves, because libmicrohttpd does not watch a suspended connection. A query
 * that nobody waits for could occupy its executor for a long time.
 */
static bool
is_abandoned(const PendingRequest *pending)
{
	struct pollfd client = {.fd = pending->client, .events = POLLRDHUP};

	return pending->queue == QUEUE_SOURCE && poll(&client, 1, 0) > 0;
}

/* Do what can be done without waiting. Return true once *response is set. */
static bool
advance(PendingRequest *pending, ServerResponse *response)
{
	if (is_abandoned(pending))
	{
		if (pending->channel.segment == NULL)
		{
			*response = problem(400, "the client closed its connection, and nothing was done");
			return true;
		}
		shared_cancel(pending->assignment, dsm_segment_handle(pending->channel.segment));
	}

	while (pending->channel.segment != NULL || try_assign(pending, response))
	{
		shm_mq_result result = transfer(pending, response);

		if (result == SHM_MQ_WOULD_BLOCK)
			return false;
		channel_close(&pending->channel);
		if (result == SHM_MQ_DETACHED)
			*response = problem(503, "the executor was stopped, and the request may or may not "
									 "have been carried out");
		if (response->status != 0)
			return true;

		/* The status 0 means that the request needs a slower queue, so assign it again. */
		pending->queue = response->queue;
	}

	if (response->status != 0)
		return true;
	if (!deadline_passed(pending->start_by))
		return false;
	*response = problem_in_full(503, "no executor became free in time, and nothing was done", NULL,
								"Try again, or raise catalog.http_executors.");
	return true;
}

void
dispatch_poll(void)
{
	dlist_mutable_iter each;

	dlist_foreach_modify(each, &pending_requests)
	{
		PendingRequest *pending = dlist_container(PendingRequest, link, each.cur);
		MemoryContext caller = MemoryContextSwitchTo(pending->context);
		ServerResponse response = {0};
		bool answered = advance(pending, &response);

		MemoryContextSwitchTo(caller);
		if (answered)
		{
			dlist_delete(&pending->link);
			pending->callback(pending->argument, response);
		}
	}
}
