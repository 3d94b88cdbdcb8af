/*
 * refused_events.h
 *		Logging and counting the lineage events that the server refuses.
 */
#ifndef CATALOG_REFUSED_EVENTS_H
#define CATALOG_REFUSED_EVENTS_H

#include "utils/jsonb.h"

#include "server/message.h"

/* Call this with every response.  It acts if the request sent an event, and that was refused. */
extern void refused_events_note_response(const ServerRequest *request,
										 const ServerResponse *response);

/* Call this with the result of a route that takes events.  It acts on a batch's failed events. */
extern void refused_events_note_batch(const ServerRequest *request, Jsonb *result);

#endif
