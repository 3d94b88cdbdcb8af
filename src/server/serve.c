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
#include "utils/guc.h"
#include "utils/snapmgr.h"
#include "utils/timeout.h"

#include "authz/token.h"
#include "base/scratch.h"
#include "server/failure.h"
#include "server/functions.h"
#include "server/guard.h"
#include "server/problem.h"
#include "server/rest.h"
#include "server/serve.h"
#include "server/settings.h"
#include "server/shared.h"
#include "text/duration.h"

/*
 * The time limit of each queue. QUEUE_SOURCE has none (0), because the connection to the other
 * system has timeouts of its own.
 */
static const int time_limit_ms[] = {[QUEUE_QUICK] = 25,
									[QUEUE_READ] = 2 * MINUTE_MS,
									[QUEUE_WRITE] = 10 * MINUTE_MS,
									[QUEUE_SOURCE] = 0};

static void
set_for_transaction(const char *setting, const char *value)
{
	set_config_option(setting, value, PGC_SUSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0, false);
}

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
	if (!request->charged && !shared_charge_token(token.id))
		ereport(
			ERROR, errstatus(429),
			errmsg("the token has made more than %d requests a second", setting_http_rate_limit),
			errhint("The limit is catalog.http_rate_limit."));
	request->charged = true;
	return token;
}

static ServerResponse
answer_as_token(ServerRequest *request, const RouteMatch *match)
{
	BearerToken token = authenticate(request);
	ServerResponse response;
	int security_context;
	Oid user;

	set_for_transaction("role", token.role_name);
	GetUserIdAndSecContext(&user, &security_context);
	/* The role is set by name, and another role may have taken that name since the check. */
	if (user != token.role)
		ereport(ERROR, errstatus(401), errmsg("the token's role has changed"));
	SetUserIdAndSecContext(user, security_context | SECURITY_LOCAL_USERID_CHANGE);
	token_set_acting(&token);
	response = rest_answer(request, match);
	SetUserIdAndSecContext(user, security_context);
	return response;
}

/* The route is matched again, because an executor receives only the request. */
static ServerResponse
answer_request(ServerRequest *request)
{
	ServerResponse refusal;
	RouteMatch match;

	if (!route_match(request, &match, &refusal))
		return refusal;
	pgstat_report_activity(STATE_RUNNING, match.route->path);
	return route_needs_token(match.route) ? answer_as_token(request, &match)
										  : rest_answer(request, &match);
}

static ServerResponse
only_authenticate(ServerRequest *request)
{
	authenticate(request);
	return (ServerResponse){0};
}

/* Start the transaction, with the time limit of its queue, and allow cancels. */
static void
begin_transaction(RequestQueue queue)
{
	MemoryContext context = CurrentMemoryContext;

	Assert(!IsTransactionState());
	QueryCancelPending = false;
	QueryCancelHoldoffCount = 0;
	if (time_limit_ms[queue] > 0)
		enable_timeout_after(STATEMENT_TIMEOUT, time_limit_ms[queue]);
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	MemoryContextSwitchTo(context);
	if (queue != QUEUE_QUICK)
		set_for_transaction("lock_timeout", psprintf("%d", setting_http_wait_timeout_ms));
	PushActiveSnapshot(GetTransactionSnapshot());
	functions_begin(queue);
}

/* Stop the time limit and hold off cancels, so that neither can interrupt the commit or abort. */
static void
disable_cancels(void)
{
	disable_timeout(STATEMENT_TIMEOUT, false);
	QueryCancelHoldoffCount = 1;
	QueryCancelPending = false;
}

/* A request that needs a later queue, or ran out of time in the worker, is to be run again. */
static ServerResponse
response_to_error(const ErrorData *error, RequestQueue queue)
{
	if (functions_need_later_queue())
		return (ServerResponse){.queue = functions_needed_queue()};
	if (queue == QUEUE_QUICK && error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		return (ServerResponse){.queue = QUEUE_READ};
	return failure_response(error);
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
in_transaction(ServerResponse (*step)(ServerRequest *), ServerRequest *request, RequestQueue queue)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();
	ErrorData *volatile error = NULL;
	ServerResponse *response = palloc(sizeof(ServerResponse));
	ServerResponse result;

	PG_TRY();
	{
		begin_transaction(queue);
		*response = step(request);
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
	result = error != NULL ? response_to_error(error, queue) : *response;
	if (result.status != 0)
		result.queue = functions_needed_queue();
	/* header_name is always a string constant, and needs no copy. */
	result.type = copy_to(caller, result.type);
	result.body = copy_to(caller, result.body);
	result.header_value = copy_to(caller, result.header_value);
	scratch_end(scratch);
	return result;
}

ServerResponse
serve(ServerRequest *request, RequestQueue queue)
{
	return in_transaction(answer_request, request, queue);
}

ServerResponse
serve_check_token(ServerRequest *request)
{
	return in_transaction(only_authenticate, request, QUEUE_QUICK);
}
