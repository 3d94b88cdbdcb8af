/*
 * serve.c
 *		Answering a request in one transaction, as its token's role.
 *
 * The role is a setting of that transaction alone, and is locked as within a
 * SECURITY DEFINER function, so no SQL can change it and none of it outlasts the
 * commit or the abort.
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

/* A source has the time limits of its connection. */
static const int time_limit_ms[] = {[LANE_QUICK] = 25,
									[LANE_READ] = 2 * MINUTE_MS,
									[LANE_WRITE] = 10 * MINUTE_MS,
									[LANE_SOURCE] = 0};

static void
set_for_transaction(const char *setting, const char *value)
{
	set_config_option(setting, value, PGC_SUSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0, false);
}

static BearerToken
admit(Request *request)
{
	const char *secret = guard_bearer(request->headers[HEADER_AUTHORIZATION]);
	const char *flaw;
	BearerToken token;

	if (secret == NULL)
		ereport(
			ERROR, errstatus(401), errmsg("the request has no bearer token"),
			errhint("Send \"Authorization: Bearer <token>\"; catalog_create_token() makes one."));
	flaw = token_authenticate(secret, &token);
	if (flaw != NULL)
		ereport(ERROR, errstatus(401), errmsg("the token %s", flaw));
	if (!request->charged && !shared_charge(token.id))
		ereport(
			ERROR, errstatus(429),
			errmsg("the token has made more than %d requests a second", setting_http_rate_limit),
			errhint("The limit is catalog.http_rate_limit."));
	request->charged = true;
	return token;
}

static Response
answer_as_token(Request *request, const Match *match)
{
	BearerToken token = admit(request);
	Response response;
	int security_context;
	Oid user;

	set_for_transaction("role", token.role_name);
	GetUserIdAndSecContext(&user, &security_context);
	if (user != token.role)
		ereport(ERROR, errstatus(401), errmsg("the token's role has changed"));
	SetUserIdAndSecContext(user, security_context | SECURITY_LOCAL_USERID_CHANGE);
	token_set_acting(&token);
	response = rest_answer(request, match);
	SetUserIdAndSecContext(user, security_context);
	return response;
}

static Response
answer_request(Request *request)
{
	Response refusal;
	Match match;

	if (!route_match(request, &match, &refusal))
		return refusal;
	pgstat_report_activity(STATE_RUNNING, match.route->path);
	return route_needs_token(match.route) ? answer_as_token(request, &match)
										  : rest_answer(request, &match);
}

static Response
only_admit(Request *request)
{
	admit(request);
	return (Response){0};
}

static void
begin(Lane lane)
{
	MemoryContext context = CurrentMemoryContext;

	QueryCancelPending = false;
	QueryCancelHoldoffCount = 0;
	if (time_limit_ms[lane] > 0)
		enable_timeout_after(STATEMENT_TIMEOUT, time_limit_ms[lane]);
	SetCurrentStatementStartTimestamp();
	StartTransactionCommand();
	MemoryContextSwitchTo(context);
	if (lane != LANE_QUICK)
		set_for_transaction("lock_timeout", psprintf("%d", setting_http_wait_timeout_ms));
	PushActiveSnapshot(GetTransactionSnapshot());
	functions_begin(lane);
}

static void
stop_the_clock(void)
{
	disable_timeout(STATEMENT_TIMEOUT, false);
	QueryCancelHoldoffCount = 1;
	QueryCancelPending = false;
}

static Response
response_to_error(const ErrorData *error, Lane lane)
{
	if (functions_are_in_wrong_lane())
		return (Response){.lane = functions_wanted_lane()};
	if (lane == LANE_QUICK && error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		return (Response){.lane = LANE_READ};
	return failure_response(error);
}

static const char *
copy_to(MemoryContext context, const char *text)
{
	return text != NULL ? MemoryContextStrdup(context, text) : NULL;
}

static Response
in_transaction(Response (*step)(Request *), Request *request, Lane lane)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();
	ErrorData *volatile error = NULL;
	Response *response = palloc(sizeof(Response));
	Response kept;

	PG_TRY();
	{
		begin(lane);
		*response = step(request);
		stop_the_clock();
		PopActiveSnapshot();
		CommitTransactionCommand();
	}
	PG_CATCH();
	{
		HOLD_INTERRUPTS();
		stop_the_clock();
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
	kept = error != NULL ? response_to_error(error, lane) : *response;
	if (kept.status != 0)
		kept.lane = functions_wanted_lane();
	kept.type = copy_to(caller, kept.type);
	kept.body = copy_to(caller, kept.body);
	kept.header_value = copy_to(caller, kept.header_value);
	scratch_end(scratch);
	return kept;
}

Response
serve(Request *request, Lane lane)
{
	return in_transaction(answer_request, request, lane);
}

Response
serve_admit(Request *request)
{
	return in_transaction(only_admit, request, LANE_QUICK);
}
