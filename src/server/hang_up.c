/*
 * hang_up.c
 *		Finding out whether a client has hung up while its request waits or runs.
 *
 * We poll the socket ourselves, because libmicrohttpd does not watch a suspended connection. The
 * end of the client's input proves nothing: some clients shut down their sending side after the
 * request, and still read the response. TCP tells the two apart only when we send something, to
 * which a closed socket answers with a reset.
 *
 * So we probe with the first bytes of the response, which are the same for every status. An interim
 * "100 Continue" would be simpler, but clients of HTTP/1.0 and plain scripts take it for the
 * response. libmicrohttpd later writes a whole status line of its own. We make that the value of a
 * header, Status-Line, which clients ignore.
 */
#include "postgres.h"

#include <poll.h>

#include "net/waiting.h"
#include "server/hang_up.h"

#define RESPONSE_START "HTTP/1.1 "

/* The pause after each probe is twice the one before, since there are only nine bytes to send. */
#define FIRST_PAUSE_MS 250

static short
socket_events(const HangUpWatch *watch)
{
	struct pollfd socket = {.fd = client_socket(watch->connection), .events = POLLIN | POLLOUT};

	(void) poll(&socket, 1, 0);
	return socket.revents;
}

/*
 * Any input is a reason to probe, since TLS announces its end with a message. The socket must have
 * room, so that neither the probe nor the rest of the status line is cut short.
 */
static bool
should_probe(const HangUpWatch *watch, short events)
{
	return events == (POLLIN | POLLOUT) && RESPONSE_START[watch->probes] != '\0' &&
		   deadline_passed(watch->next_probe_at);
}

bool
hang_up_check(HangUpWatch *watch)
{
	short events;

	if (watch->has_hung_up)
		return true;
	events = socket_events(watch);
	if (should_probe(watch, events))
	{
		bool is_sent = client_send(watch->connection, &RESPONSE_START[watch->probes], 1);

		watch->next_probe_at = deadline_after(FIRST_PAUSE_MS << watch->probes);
		watch->probes++;
		events = is_sent ? socket_events(watch) : POLLERR;
	}
	watch->has_hung_up = (events & (POLLERR | POLLHUP)) != 0;
	return watch->has_hung_up;
}

bool
hang_up_end_watch(HangUpWatch *watch, int status)
{
	const char *rest;

	if (watch->has_hung_up || watch->probes == 0)
		return !watch->has_hung_up;
	rest = psprintf("%s%d %s\r\nStatus-Line: ", &RESPONSE_START[watch->probes], status,
					MHD_get_reason_phrase_for(status));
	return client_send(watch->connection, rest, strlen(rest));
}
