/*
 * pool.c
 *		A worker's requests that wait for an executor, or are with one.
 */
#include "postgres.h"

#include <poll.h>

#include "lib/ilist.h"

#include "net/waiting.h"
#include "server/parcel.h"
#include "server/pool.h"
#include "server/problem.h"
#include "server/settings.h"
#include "server/shared.h"

typedef struct Errand
{
	dlist_node link;
	MemoryContext context;
	Request *request;
	Lane lane;
	pgsocket client;
	TimestampTz start_by;
	PoolCallback callback;
	void *argument;

	Parcel parcel; /* without a segment until an executor is found */
	Assignment assignment;
	bytea *unsent;
} Errand;

static dlist_head errands = DLIST_STATIC_INIT(errands); /* oldest first */

void
pool_submit(Request *request, Lane lane, pgsocket client, PoolCallback callback, void *argument)
{
	Errand *errand = palloc(sizeof(Errand));

	*errand = (Errand){.context = CurrentMemoryContext,
					   .request = request,
					   .lane = lane,
					   .client = client,
					   .start_by = deadline_after(setting_http_wait_timeout_ms),
					   .callback = callback,
					   .argument = argument};
	dlist_push_tail(&errands, &errand->link);
}

/* If it cannot even wait its turn, it is given a response. */
static bool
start(Errand *errand, Response *response)
{
	if (!shared_has_room(errand->lane))
		return false;
	if (!parcel_create(&errand->parcel))
	{
		*response = problem(503, "the server is out of shared memory, and nothing was done");
		return false;
	}
	if (!shared_assign(errand->lane, dsm_segment_handle(errand->parcel.segment),
					   &errand->assignment))
	{
		parcel_close(&errand->parcel);
		return false;
	}
	errand->unsent = parcel_pack_request(errand->request);
	return true;
}

static shm_mq_result
carry(Errand *errand, Response *response)
{
	/* First, since what it sent before it died is still to be read. */
	bool is_alive = shared_is_alive(errand->assignment);
	shm_mq_result result = SHM_MQ_SUCCESS;

	if (errand->unsent != NULL &&
		(result = parcel_send(&errand->parcel, errand->unsent, false)) == SHM_MQ_SUCCESS)
	{
		pfree(errand->unsent);
		errand->unsent = NULL;
	}
	if (result == SHM_MQ_SUCCESS)
		result = parcel_receive_response(&errand->parcel, response, &errand->request->charged);
	return result == SHM_MQ_WOULD_BLOCK && !is_alive ? SHM_MQ_DETACHED : result;
}

/* Nobody watches a suspended connection, and a forsaken query could keep its executor for long. */
static bool
is_forsaken(const Errand *errand)
{
	struct pollfd client = {.fd = errand->client, .events = POLLRDHUP};

	return errand->lane == LANE_SOURCE && poll(&client, 1, 0) > 0;
}

/* True once there is a response. */
static bool
advance(Errand *errand, Response *response)
{
	if (is_forsaken(errand))
	{
		if (errand->parcel.segment == NULL)
		{
			*response = problem(400, "the client closed its connection, and nothing was done");
			return true;
		}
		shared_cancel(errand->assignment, dsm_segment_handle(errand->parcel.segment));
	}

	while (errand->parcel.segment != NULL || start(errand, response))
	{
		shm_mq_result result = carry(errand, response);

		if (result == SHM_MQ_WOULD_BLOCK)
			return false;
		parcel_close(&errand->parcel);
		if (result == SHM_MQ_DETACHED)
			*response = problem(503, "the executor was stopped, and the request may or may not "
									 "have been carried out");
		if (response->status != 0)
			return true;
		errand->lane = response->lane;
	}

	if (response->status != 0)
		return true;
	if (!deadline_passed(errand->start_by))
		return false;
	*response = problem_in_full(503, "no executor became free in time, and nothing was done", NULL,
								"Try again, or raise catalog.http_executors.");
	return true;
}

void
pool_tend(void)
{
	dlist_mutable_iter each;

	dlist_foreach_modify(each, &errands)
	{
		Errand *errand = dlist_container(Errand, link, each.cur);
		MemoryContext caller = MemoryContextSwitchTo(errand->context);
		Response response = {0};
		bool answered = advance(errand, &response);

		MemoryContextSwitchTo(caller);
		if (answered)
		{
			dlist_delete(&errand->link);
			errand->callback(errand->argument, response);
		}
	}
}
