/*
 * notifier.h
 *		A notifier, which posts events to one receiver.
 */
#ifndef CATALOG_NOTIFIER_H
#define CATALOG_NOTIFIER_H

#include "datatype/timestamp.h"
#include "utils/jsonb.h"

typedef struct Notifier
{
	int32 id;
	const char *name;
	TimestampTz created_at;
	bool is_slack;
	Jsonb *filters;
	int32 timeout_ms;

	Oid role; /* InvalidOid if it was dropped or renamed */
	const char *role_name;

	int64 cursor;
	int64 last_cursor; /* the end of the batch that is to be sent again, or 0 */

	/* These two are secrets.  No message, log entry or stored error may hold any part of them. */
	const char *url;		 /* NULL after the restore of a dump that left out the secrets */
	const char *signing_key; /* NULL if its messages are not signed */
} Notifier;

/* The notifier's key in the table of secrets. */
#define SECRETS_OF_NOTIFIER(id) (-(id))

/* Return NULL if there is no such notifier. */
extern Notifier *notifier_load(int32 id);

/* Return why the notifier cannot post anything, or NULL if it can. */
extern const char *notifier_obstacle(const Notifier *notifier);

#endif
