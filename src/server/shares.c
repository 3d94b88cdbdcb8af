/*
 * shares.c
 *		Each role's share of one HTTP worker: of its connections, its memory and its time.
 *
 * No share has a fixed size. A role may take more while it has less than what is still free. So a
 * role that is alone gets much, and something is always left for the next one.
 */
#include "postgres.h"

#include "utils/hsearch.h"
#include "utils/timestamp.h"

#include "base/limits.h"
#include "server/settings.h"
#include "server/shares.h"

/* The limit on the large bodies and responses that one worker has in memory at a time. */
#define MAX_BUFFERED_BYTES ((size_t) 256 * MEBIBYTE)

/* And the limit on its responses that are in temporary files. */
#define MAX_FILE_BYTES ((size_t) 2048 * MEBIBYTE)

/* A role starts no further request in a round once it has used the worker for this long. */
#define ROUND_USECS 20000

static HTAB *shares;
static int total_requests;
static size_t total_bytes;
static size_t total_file_bytes;
static uint64 current_round;

RoleShare *
share_of(Oid role)
{
	RoleShare *share;
	bool exists;

	if (shares == NULL)
		shares = hash_create("catalog role shares", 64,
							 &(HASHCTL){.keysize = sizeof(Oid), .entrysize = sizeof(RoleShare)},
							 HASH_ELEM | HASH_BLOBS);
	share = hash_search(shares, &role, HASH_ENTER, &exists);
	if (!exists)
	{
		*share = (RoleShare){.role = role};
		dlist_init(&share->charges);
	}
	return share;
}

/*
 * One role may use all of catalog.http_max_connections. Beyond that there is a reserve, for the
 * roles that have few requests in progress.
 */
bool
share_has_room(const RoleShare *share)
{
	int limit = setting_http_max_connections;
	int reserve = Min(limit, MAX_RESERVED_CONNECTIONS);

	return total_requests < limit || 2 * share->requests < limit + reserve - total_requests;
}

void
share_add_request(RoleShare *share)
{
	Assert(share_has_room(share));
	share->requests++;
	total_requests++;
}

void
share_remove_request(RoleShare *share)
{
	Assert(share->requests > 0 && total_requests >= share->requests);
	share->requests--;
	total_requests--;
}

void
share_release_memory(MemoryCharge *charge)
{
	size_t *total = charge->is_in_file ? &total_file_bytes : &total_bytes;

	if (charge->bytes == 0)
		return;
	Assert(*total >= charge->bytes);
	dlist_delete(&charge->link);
	*total -= charge->bytes;
	*charge = (MemoryCharge){0};
}

/*
 * Return how much memory counts as the sender's: all that its token has, and half of what its
 * role's other tokens have. So one token can get half of the memory, and one role two thirds.
 */
static size_t
bytes_of(Sender sender, bool only_responses, bool in_files)
{
	size_t bytes = 0;
	dlist_iter each;

	dlist_foreach(each, &share_of(sender.role)->charges)
	{
		const MemoryCharge *charge = dlist_container(MemoryCharge, link, each.cur);

		if (charge->is_in_file == in_files && (charge->is_response || !only_responses))
			bytes += charge->token == sender.token ? charge->bytes : charge->bytes / 2;
	}
	return bytes;
}

bool
share_charge_memory(MemoryCharge *charge, Sender sender, size_t bytes, bool is_response)
{
	bool has_room;

	share_release_memory(charge);
	if (bytes <= SMALL_BYTES)
		return true;

	has_room = bytes_of(sender, false, false) + total_bytes < MAX_BUFFERED_BYTES;
	*charge = (MemoryCharge){.token = sender.token, .bytes = bytes, .is_response = is_response};
	dlist_push_tail(&share_of(sender.role)->charges, &charge->link);
	total_bytes += bytes;
	return has_room;
}

bool
share_charge_file(MemoryCharge *charge, Sender sender, size_t bytes)
{
	bool has_room = bytes_of(sender, true, true) + total_file_bytes < MAX_FILE_BYTES;

	Assert(charge->bytes == 0 && bytes > 0);
	*charge = (MemoryCharge){
		.token = sender.token, .bytes = bytes, .is_response = true, .is_in_file = true};
	dlist_push_tail(&share_of(sender.role)->charges, &charge->link);
	total_file_bytes += bytes;
	return has_room;
}

bool
share_is_full_of_responses(Sender sender)
{
	size_t bytes = total_bytes >= MAX_BUFFERED_BYTES / 2 ? bytes_of(sender, true, false) : 0;

	return bytes > 0 && bytes + total_bytes >= MAX_BUFFERED_BYTES;
}

void
shares_begin_round(void)
{
	current_round++;
}

bool
share_has_time(const RoleShare *share)
{
	return share->round != current_round || share->round_usecs < ROUND_USECS;
}

void
share_charge_time(RoleShare *share, TimestampTz since)
{
	if (share->round != current_round)
		share->round_usecs = 0;
	share->round = current_round;
	share->round_usecs += GetCurrentTimestamp() - since;
}
