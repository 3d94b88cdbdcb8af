/*
 * serve.c
 *		Running a request in one transaction, as its token's role.
 *
 * The process is connected as a superuser, and sets "role" for the one transaction. It then
 * locks the role as a SECURITY DEFINER function does, so that no SQL can change it. The
 * commit or abort restores both.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/proc.h"
#include "utils/snapmgr.h"
#include "utils/timeout.h"

#include "authz/changes.h"
#include "authz/token.h"
#include "base/scratch.h"
#include "calls/backup.h"
#include "db/settings.h"
#include "server/failure.h"
#include "server/functions.h"
#include "server/guard.h"
#include "server/metrics.h"
#include "server/problem.h"
#include "server/rate_limit.h"
#include "server/rest.h"
#include "server/serve.h"
#include "server/settings.h"
#include "server/shares.h"
#include "server/slots.h"
#include "text/duration.h"

/*
 * The time limit of each queue. QUEUE_SOURCE has none (0), because the connection to the other
 * system has timeouts of its own.
 */
static const int time_limit_ms[] = {[QUEUE_QUICK] = 25,
									[QUEUE_READ] = 2 * MINUTE_MS,
									[QUEUE_WRITE] = 10 * MINUTE_MS,
									[QUEUE_SOURCE] = 0};

/*
 * The limits for checking a token alone. The time is longer than that of a quick read, so that a
 * busy machine does not leave the role unknown. The wait for a lock is shorter.
 */
#define IDENTIFY_MS 500
#define IDENTIFY_LOCK_MS 10

/* Work that is done in one transaction, and its limits. A limit of 0 is none. */
typedef struct Step
{
	ServerResponse (*run)(ServerRequest *request, RequestQueue queue);
	RequestQueue queue;
	int time_limit_ms;
	int lock_timeout_ms;
} Step;

/*
 * Return the request's token, and count the request against its rate limit, only once
 * however often it is run. Raise a 401 or a 429 if it is refused.
 */
static BearerToken
authenticate(ServerRequest *request)
{
	const char *secret = guard_bearer(request->headers[HEADER_AUTHORIZATION]);
	const char *reason;
	BearerToken token;

	if (secret == NULL)
		ereport(
			ERROR, errstatus(401), errmsg("the request has no bearer token"),
			errhint("Send \"Authorization: Bearer <token>\"; catalog_create_token() makes one."));
	reason = token_authenticate(secret, &token);
	if (reason != NULL)
		ereport(ERROR, errstatus(401), errmsg("the token %s", reason));
	if (!request->charged && !rate_limit_charge(token.id))
	{
		metrics_count(COUNT_REFUSED_RATE);
		ereport(
			ERROR, errstatus(429),
			errmsg("the token has made more than %d requests a second", setting_http_rate_limit),
			errhint("The limit is catalog.http_rate_limit."));
	}
	request->charged = true;
	request->sender = (Sender){token.role, token.id};
	return token;
}

static ServerResponse
answer_as_token(ServerRequest *request, const RouteMatch *match, const BearerToken *token)
{
	ServerResponse response;
	int security_context;
	Oid user;

	set_for_transaction("role", token->role_name);
	GetUserIdAndSecContext(&user, &security_context);
	/* The role is set by name, and another role may have taken that name since the check. */
	if (user != token->role)
		ereport(ERROR, errstatus(401), errmsg("the token's role has changed"));
	SetUserIdAndSecContext(user, security_context | SECURITY_LOCAL_USERID_CHANGE);
	token_set_acting(token);
	response = rest_answer(request, match);
	SetUserIdAndSecContext(user, security_context);
	return response;
}

/* May the role start a request in this worker now? */
static bool
has_share_left(Oid role)
{
	const RoleShare *share = share_of(role);

	return share_has_time(share) && share_has_room(share);
}

/* The route is matched again, because an executor receives only the request. */
static ServerResponse
answer_request(ServerRequest *request, RequestQueue queue)
{
	bool was_identified = OidIsValid(request->sender.role);
	ServerResponse refusal;
	BearerToken token;
	RouteMatch match;

	if (!route_match(request, &match, &refusal))
		return refusal;
	pgstat_report_activity(STATE_RUNNING, match.route->path);
	if (!route_needs_token(match.route))
		return rest_answer(request, &match);

	/* The worker checks the role's share beforehand, unless it learns the role only here. */
	token = authenticate(request);
	if (queue == QUEUE_QUICK && !was_identified && !has_share_left(token.role))
		return (ServerResponse){.queue = QUEUE_QUICK};
	return answer_as_token(request, &match, &token);
}

static ServerResponse
identify_request(ServerRequest *request, RequestQueue queue)
{
	ServerResponse refusal;
	RequestQueue needed;
	RouteMatch match;

	if (!route_match(request, &match, &refusal))
		return refusal;
	authenticate(request);
	needed = rest_queue(&match);
	return (ServerResponse){.queue = Max(needed, QUEUE_READ)};
}

/* Start the transaction, with the step's limits, and allow cancels. */
static void
begin_transaction(const Step *step)
{
	MemoryContext context = CurrentMemoryContext;

	Assert(!IsTransactionState());
	QueryCancelPending = false;
	QueryCancelHoldoffCount = 0;
	if (step->time_limit_ms > 0)
		enable_timeout_after(STATEMENT_TIMEOUT, step->time_limit_ms);
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	MemoryContextSwitchTo(context);

	/* The signal of a stop that came before this point was discarded above. */
	if (slots_stop_reason() != STOP_NONE)
		ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED), errmsg("the request was stopped"));
	if (step->lock_timeout_ms > 0)
		set_for_transaction("lock_timeout", psprintf("%d", step->lock_timeout_ms));
	PushActiveSnapshot(GetTransactionSnapshot());
	functions_begin(step->queue);
}

/* Stop the time limit and hold off cancels, so that neither can interrupt the commit or abort. */
static void
disable_cancels(void)
{
	disable_timeout(STATEMENT_TIMEOUT, false);
	QueryCancelHoldoffCount = 1;
	QueryCancelPending = false;
}

/*
 * A request is to be run again if it was displaced, needs a later queue, or ran out of time in the
 * worker.
 */
static ServerResponse
response_to_error(const ErrorData *error, RequestQueue queue)
{
	bool was_cancelled = error->sqlerrcode == ERRCODE_QUERY_CANCELED;
	StopReason stop = was_cancelled ? slots_stop_reason() : STOP_NONE;
	ServerResponse response;

	if (stop == STOP_LOCKED || stop == STOP_OVER_SHARE)
		return (ServerResponse){.queue = queue, .stop = stop};
	if (!was_cancelled && functions_need_later_queue())
		return (ServerResponse){.queue = functions_needed_queue()};
	if (queue == QUEUE_QUICK && (was_cancelled || error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE))
		return (ServerResponse){.queue = QUEUE_READ};
	response = failure_response(error);
	response.stop = stop;
	return response;
}

static const char *
copy_to(MemoryContext context, const char *text)
{
	return text != NULL ? MemoryContextStrdup(context, text) : NULL;
}

/*
 * Run a step in a transaction of its own, and turn any error into a response. Only the
 * response is copied to the caller's memory context; all else is freed.
 */
static ServerResponse
in_transaction(const Step *step, ServerRequest *request)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();
	ErrorData *volatile error = NULL;
	ServerResponse *response = palloc(sizeof(ServerResponse));
	ServerResponse result;

	PG_TRY();
	{
		begin_transaction(step);
		*response = step->run(request, step->queue);

		/* The commit would do this, but it may wait for a lock, and a commit has no time limit. */
		pending_grants_apply();
		disable_cancels();
		PopActiveSnapshot();
		CommitTransactionCommand();
	}
	PG_CATCH();
	{
		HOLD_INTERRUPTS();
		disable_cancels();
		MemoryContextSwitchTo(scratch);
		error = CopyErrorData();
		FlushErrorState();
		AbortOutOfAnyTransaction();
		RESUME_INTERRUPTS();
	}
	PG_END_TRY();

	MemoryContextSwitchTo(scratch);
	token_set_acting(NULL);
	pgstat_report_activity(STATE_IDLE, NULL);
	result = error != NULL ? response_to_error(error, step->queue) : *response;
	if (result.status != 0)
		result.queue = functions_needed_queue();
	/* header_name is always a string constant, and file_name lasts as long as its file. */
	result.type = copy_to(caller, result.type);
	result.body = copy_to(caller, result.body);
	result.header_value = copy_to(caller, result.header_value);
	scratch_end(scratch);
	return result;
}

ServerResponse
serve(ServerRequest *request, RequestQueue queue)
{
	Step step = {answer_request, queue, time_limit_ms[queue],
				 queue != QUEUE_QUICK ? setting_http_wait_timeout_ms : 0};

	return in_transaction(&step, request);
}

ServerResponse
serve_identify(ServerRequest *request)
{
	static const Step step = {identify_request, QUEUE_QUICK, IDENTIFY_MS, IDENTIFY_LOCK_MS};

	return in_transaction(&step, request);
}

/* The request's body is the backup of a call. */
static ServerResponse
restore_call(ServerRequest *request, RequestQueue queue)
{
	call_backup_restore((const bytea *) request->body);
	return (ServerResponse){.status = 200};
}

void
serve_lost_calls(void)
{
	Step step = {restore_call, QUEUE_WRITE, time_limit_ms[QUEUE_WRITE],
				 setting_http_wait_timeout_ms};
	bytea *backup;

	slots_ignore_stop();
	while ((backup = call_backup_take()) != NULL)
	{
		ServerResponse outcome = in_transaction(&step, &(ServerRequest){.body = (char *) backup});

		if (outcome.status != 200)
			ereport(WARNING, errmsg("an interrupted call could not be recorded"),
					errdetail_internal("%s", outcome.body));
		pfree(backup);
	}
}
