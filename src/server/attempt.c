/*
 * attempt.c
 *		Trying a request in the HTTP worker itself, or finding the queue that it needs.
 *
 * A small request is first tried in the worker, for a few milliseconds. If it turns out to write or
 * to take longer, it is rolled back and sent to an executor process (see dispatch.c). After a
 * request has run out of time, similar ones go straight to an executor for a second, so that the
 * worker wastes no time on them.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/timestamp.h"

#include "net/waiting.h"
#include "server/attempt.h"
#include "server/serve.h"
#include "server/shares.h"

#define SLOW_BUCKETS 1024
#define SLOW_FOR_MS 1000

/* For each bucket of similar requests, the time until which they skip the try in the worker. */
static TimestampTz slow_until[SLOW_BUCKETS];

/* The same for checking tokens, after a check had to wait for a lock. */
static TimestampTz tokens_slow_until;

/* Requests are similar if they have the same token, route, and function or view name. */
static TimestampTz *
slow_until_for(const ServerRequest *request, const RouteMatch *match)
{
	const Route *route = match->route;
	bool is_named = route->handler == HANDLE_RPC || route->handler == HANDLE_VIEW;
	const char *parts[] = {route_needs_token(route) ? request->headers[HEADER_AUTHORIZATION] : NULL,
						   route->name, is_named ? match->placeholder.value : NULL};
	uint32 hash = 0;

	for (size_t i = 0; i < lengthof(parts); i++)
	{
		if (parts[i] != NULL)
			hash = hash_combine(
				hash, hash_bytes((const unsigned char *) parts[i], (int) strlen(parts[i])));
	}
	return &slow_until[hash % SLOW_BUCKETS];
}

ServerResponse
attempt_to_identify(ServerRequest *request, const RouteMatch *match)
{
	TimestampTz start = GetCurrentTimestamp();
	ServerResponse response = {.queue = QUEUE_READ};

	if (!route_needs_token(match->route) || start < tokens_slow_until)
		return response;

	response = serve_identify(request);
	share_charge_time(share_of(request->sender.role), start);
	if (response.status == 0 && !OidIsValid(request->sender.role))
		tokens_slow_until = deadline_after(SLOW_FOR_MS);
	return response;
}

ServerResponse
attempt_to_answer(ServerRequest *request, const RouteMatch *match)
{
	TimestampTz *slow = slow_until_for(request, match);
	TimestampTz start = GetCurrentTimestamp();
	ServerResponse response;

	if (!share_has_time(share_of(request->sender.role)))
		return (ServerResponse){.queue = QUEUE_QUICK};
	if (request->length > SMALL_BYTES || request->headers[HEADER_CONTENT_ENCODING] != NULL ||
		start < *slow)
		return attempt_to_identify(request, match);

	response = serve(request, QUEUE_QUICK);
	share_charge_time(share_of(request->sender.role), start);
	if (response.status != 0 || response.queue != QUEUE_READ)
		return response;

	/* The time may have run out before the role was known, or before the request began to write. */
	*slow = deadline_after(SLOW_FOR_MS);
	return attempt_to_identify(request, match);
}
