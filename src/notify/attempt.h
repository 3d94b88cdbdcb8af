/*
 * attempt.h
 *		Beginning and ending a notifier's attempt to deliver its next batch of events.
 *
 * These functions run in a worker's transaction, while it holds LOCK_NOTIFYING.  They never wait
 * for a row that an administrator's open transaction has locked.
 */
#ifndef CATALOG_NOTIFY_ATTEMPT_H
#define CATALOG_NOTIFY_ATTEMPT_H

#include "notify/message.h"

typedef struct DeliveryAttempt
{
	const Notifier *notifier;
	NotifierMessage message;
	TimestampTz started_at;
} DeliveryAttempt;

/*
 * Record an attempt for a notifier that is due.  Commit that before its message is posted.  Returns
 * false if there is nothing to post, or if the attempt has failed already.
 */
extern bool delivery_begin(int32 notifier_id, DeliveryAttempt *attempt);

/* Record its outcome, and then either move the notifier's cursor or start its backoff. */
extern void delivery_end(const DeliveryAttempt *attempt, const HttpReceipt *receipt);

/* Record a failure for each attempt without an outcome, except those of the listed notifiers. */
extern void delivery_fail_interrupted(const List *posting_ids);

#endif
