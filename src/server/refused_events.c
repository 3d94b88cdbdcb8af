/*
 * refused_events.c
 *		Logging and counting the lineage events that the server refuses.
 *
 * A refused event is lineage that impact analysis lacks.  Its sender is a program that often only
 * drops it, so the catalog's administrator must be able to learn of it here.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "db/settings.h"
#include "json/jsonb_values.h"
#include "server/metrics.h"
#include "server/refused_events.h"
#include "text/utf8.h"

#define EVENT_PATH "/api/v1/lineage"
#define LOGGED_BYTES 500

/* A client needs no token to be refused, so each process limits what it logs.  All are counted. */
#define MAX_LINES_A_MINUTE 60

static bool
may_log(void)
{
	static TimestampTz minute_start;
	static int lines;
	TimestampTz now = GetCurrentTimestamp();

	if (now - minute_start >= USECS_PER_MINUTE)
	{
		minute_start = now;
		lines = 0;
	}
	if (lines == MAX_LINES_A_MINUTE)
		return false;
	lines++;
	return true;
}

/* The reason may quote the event's SQL, so it is logged only if the catalog may keep SQL. */
static void
note_refusal(const ServerRequest *request, const char *outcome, const char *reason)
{
	metrics_count(COUNT_REFUSED_EVENTS);
	if (may_log())
		ereport(LOG,
				errmsg("a lineage event for %s was refused %s",
					   utf8_excerpt(request->target, strcspn(request->target, "?"), LOGGED_BYTES),
					   outcome),
				reason != NULL && setting_audit_log_parameters
					? errdetail_internal("%s", utf8_excerpt(reason, strlen(reason), LOGGED_BYTES))
					: 0);
}

/* This goes by the path, since a request that is refused for its Host has no route. */
void
refused_events_note_response(const ServerRequest *request, const ServerResponse *response)
{
	if (response->status >= 400 && strcmp(request->method, "POST") == 0 &&
		starts_with(request->target, EVENT_PATH))
		note_refusal(request, psprintf("with status %d", response->status), response->body);
}

void
refused_events_note_batch(const ServerRequest *request, Jsonb *result)
{
	List *failures = list_of_jsonb(member_of(result, "failed_events"));

	for (int i = 0; i < list_length(failures); i++)
		note_refusal(request, "in a batch", member_string(list_nth(failures, i), "reason"));
}
