/*
 * background.c
 *		A request that is answered with 202, and then goes on as a job in its executor.
 *
 * An import cannot be queued in a table, since its token must never be written.
 * One transaction commits the job as running, so that a crash leaves a failed
 * one.  The next calls the function, and the client is answered when that has
 * passed its own checks and joins the job.  An error before then is the answer,
 * and no job remains.
 */
#include "postgres.h"

#include "db/identity.h"
#include "db/subtransaction.h"
#include "jobs/jobs.h"
#include "server/background.h"
#include "server/failure.h"

typedef struct Work
{
	MemoryContext context;
	Function *function;
	Jsonb *arguments;
	bool accepted;
	const char *target;
	Jsonb *result;
} Work;

static EarlyAnswer early_answer;

void
background_answer_through(EarlyAnswer answer)
{
	early_answer = answer;
}

static Response
accepted(int64 job)
{
	const char *url = psprintf("/api/v1/jobs/" INT64_FORMAT, job);
	Response response =
		json_response(202, psprintf("{\"job\": " INT64_FORMAT ", \"url\": \"%s\"}", job, url));

	response.header_name = "Location";
	response.header_value = url;
	return response;
}

static void
on_join(void *argument, const char *target)
{
	Work *work = argument;
	Response response = accepted(jobs_current());

	work->accepted = true;
	work->target = target != NULL ? MemoryContextStrdup(work->context, target) : NULL;
	early_answer(&response);
}

static void
call(void *argument)
{
	Work *work = argument;

	jobs_await_join(on_join, work);
	work->result = function_call(work->function, work->arguments);
}

static Response
run(int64 job, Work *work)
{
	ErrorData *error = run_in_subtransaction(call, work, SUBTRANSACTION_COMMIT);
	SavedIdentity saved = identity_enter(extension_owner());
	Response response = accepted(job);

	jobs_set_target(job, work->target);
	if (error == NULL)
		jobs_succeed(job, work->result);
	else if (work->accepted)
		jobs_fail(job, failure_of(error).text);
	else
	{
		jobs_withdraw(job);
		response = failure_response(error);
	}
	identity_leave(saved);
	return response;
}

Response
background_call(const char *kind, Function *function, Jsonb *arguments)
{
	SavedIdentity saved;

	functions_enter_lane(LANE_SOURCE);
	if (jobs_current() != 0)
		return run(
			jobs_current(),
			&(Work){.context = CurrentMemoryContext, .function = function, .arguments = arguments});

	saved = identity_enter(extension_owner());
	jobs_begin(kind, NULL);
	identity_leave(saved);
	return (Response){.lane = LANE_SOURCE};
}
