/*
 * shares.h
 *		Each role's share of one HTTP worker: of its connections, its memory and its time.
 *
 * Shares belong to roles and not to tokens, because a role can make any number of tokens. But one
 * token does not get all of its role's memory. Requests whose role is not known have the share of
 * InvalidOid.
 */
#ifndef CATALOG_SHARES_H
#define CATALOG_SHARES_H

#include "datatype/timestamp.h"
#include "lib/ilist.h"

#include "server/message.h"

/* A body or a response up to this size is not counted, and is never refused for lack of memory. */
#define SMALL_BYTES 65536

/* At most this many requests past catalog.http_max_connections are accepted; see share_has_room. */
#define MAX_RESERVED_CONNECTIONS 64

typedef struct RoleShare
{
	Oid role;
	int requests;		   /* in progress, each on a connection of its own */
	dlist_head charges;	   /* of MemoryCharge, for its large bodies and responses */
	uint64 round;		   /* the last round in which it used the worker */
	int64 round_usecs;	   /* for how long it did */
	TimestampTz served_at; /* when it was last given an executor */
} RoleShare;

/* The memory that one request has counted against a share. */
typedef struct MemoryCharge
{
	dlist_node link; /* in its role's share, unless "bytes" is 0 */
	int64 token;
	size_t bytes;
	bool is_response;
	bool is_in_file; /* it is a response that takes disk space instead */
} MemoryCharge;

/* Return a role's share, which lasts as long as the process. */
extern RoleShare *share_of(Oid role);

/* May the role have another request in progress? Count one only if it may. */
extern bool share_has_room(const RoleShare *share);
extern void share_add_request(RoleShare *share);
extern void share_remove_request(RoleShare *share);

/*
 * Set how much memory a request's body or response takes. Returns false if that should be refused,
 * because the sender's other requests have used up its share. It is counted either way.
 */
extern bool share_charge_memory(MemoryCharge *charge, Sender sender, size_t bytes,
								bool is_response);
extern void share_release_memory(MemoryCharge *charge);

/* Like share_charge_memory, for a response that is in a file. Files have a limit of their own. */
extern bool share_charge_file(MemoryCharge *charge, Sender sender, size_t bytes);

/* Have the responses that the sender has not read yet used up its share of memory? */
extern bool share_is_full_of_responses(Sender sender);

/*
 * A round is one pass of the worker over the connections that are ready. A role has a limited time
 * in each, so that its many requests cannot delay one of another role for long.
 */
extern void shares_begin_round(void);
extern bool share_has_time(const RoleShare *share);
extern void share_charge_time(RoleShare *share, TimestampTz since);

#endif
