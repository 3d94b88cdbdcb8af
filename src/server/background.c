/*
 * background.c
 *		An HTTP request that is answered with 202, and then goes on as a job in its executor.
 *
 * Imports work this way. An import cannot be queued in a table for a job worker, because its token
 * for the other system must never be stored. So the executor that received the request (see
 * executor.c) runs it, in two transactions. The first commits the job as running, so that a crash
 * leaves a failed job. The second calls the function, and answers the client as soon as the
 * function has checked its arguments and calls jobs_begin(). An error before that point is sent as
 * the response, and the job is deleted.
 */
#include "postgres.h"

#include "db/identity.h"
#include "db/subtransaction.h"
#include "jobs/interrupt.h"
#include "jobs/jobs.h"
#include "server/background.h"
#include "server/failure.h"

typedef struct BackgroundCall
{
	MemoryContext context; /* outlives the function's own memory */
	HttpFunction *function;
	Jsonb *arguments;
	bool is_accepted;	/* the client has had its 202 */
	bool is_cancelled;	/* by catalog_cancel_job() */
	const char *target; /* as the function gave it to jobs_begin() */
	Jsonb *result;
	ErrorData *error;
} BackgroundCall;

static EarlyAnswer early_answer;

void
background_set_early_answer(EarlyAnswer answer)
{
	early_answer = answer;
}

static ServerResponse
accepted_response(int64 job)
{
	const char *url = psprintf("/api/v1/jobs/" INT64_FORMAT, job);
	ServerResponse response =
		json_response(202, psprintf("{\"job\": " INT64_FORMAT ", \"url\": \"%s\"}", job, url));

	response.header_name = "Location";
	response.header_value = url;
	return response;
}

/* The function has passed its own checks, so answer the client. */
static void
accept_call(void *argument, const char *target)
{
	BackgroundCall *call = argument;
	ServerResponse response = accepted_response(jobs_current());

	Assert(early_answer != NULL);
	call->is_accepted = true;
	call->target = target != NULL ? MemoryContextStrdup(call->context, target) : NULL;
	early_answer(&response);
}

static void
call_function(void *argument)
{
	BackgroundCall *call = argument;

	jobs_on_nested_begin(accept_call, call);
	call->result = function_call(call->function, call->arguments);
}

/* Catch catalog_cancel_job() too, so that the cancelled job's target can still be stored. */
static void
call_catching_errors(BackgroundCall *call)
{
	PG_TRY();
	{
		call->error = run_in_subtransaction(call_function, call, SUBTRANSACTION_COMMIT);
	}
	PG_CATCH();
	{
		if (!interrupt_caused_error())
			PG_RE_THROW();
		interrupt_hold();
		MemoryContextSwitchTo(call->context);
		call->error = CopyErrorData();
		FlushErrorState();
		call->is_cancelled = true;
	}
	PG_END_TRY();
}

static ServerResponse
run_job(int64 job, BackgroundCall *call)
{
	SavedIdentity saved;

	call_catching_errors(call);
	saved = identity_enter(extension_owner());
	jobs_set_target(job, call->target);
	if (call->is_cancelled)
		jobs_release(); /* whoever cancelled it records the failure */
	else if (call->error == NULL)
		jobs_succeed(job, call->result);
	else if (call->is_accepted)
		jobs_fail(job, failure_of(call->error).text);
	else
		jobs_delete(job);
	identity_leave(saved);
	return call->error == NULL || call->is_accepted ? accepted_response(job)
													: failure_response(call->error);
}

ServerResponse
background_call(const char *kind, HttpFunction *function, Jsonb *arguments)
{
	SavedIdentity saved;

	functions_require_queue(QUEUE_SOURCE);
	if (jobs_current() != 0)
	{
		BackgroundCall call = {
			.context = CurrentMemoryContext, .function = function, .arguments = arguments};

		return run_job(jobs_current(), &call);
	}

	saved = identity_enter(extension_owner());
	jobs_begin(kind, NULL);
	identity_leave(saved);
	return (ServerResponse){.queue = QUEUE_SOURCE};
}
