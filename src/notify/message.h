/*
 * message.h
 *		The messages that a notifier posts, as JSON or for Slack.
 */
#ifndef CATALOG_NOTIFY_MESSAGE_H
#define CATALOG_NOTIFY_MESSAGE_H

#include "net/http.h"
#include "notify/notifier.h"

typedef struct NotifierMessage
{
	const char *body;	/* NULL if there is no event to post */
	int64 first_cursor; /* of its first and last events; 0 in a test message */
	int64 last_cursor;
} NotifierMessage;

/*
 * Make the message of the notifier's next events, which are read with its role's present rights.
 * If a batch is to be sent again, the message has no newer event.
 */
extern NotifierMessage message_of_next_events(const Notifier *notifier);
extern NotifierMessage message_for_test(const Notifier *notifier);

/* Sign a message and start to post it.  The client is freed with the current memory context. */
extern HttpClient *message_post(const Notifier *notifier, const NotifierMessage *message,
								HttpGroup *group);

#endif
