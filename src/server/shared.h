/*
 * shared.h
 *		What the HTTP server's processes share: executors' seats, rates and counts.
 */
#ifndef CATALOG_SHARED_H
#define CATALOG_SHARED_H

#include "lib/stringinfo.h"
#include "storage/dsm.h"

#include "server/message.h"

extern void shared_install(void);

/* A process takes its seat as it starts, and keeps it until it exits. */
extern void shared_seat_worker(int index);
extern void shared_seat_executor(int index);

/* Which executor was given a request.  A new process in its seat is another one. */
typedef struct Assignment
{
	int seat;
	int pid;
} Assignment;

/* For workers.  An executor is free for a lane only while that lane leaves one to the others. */
extern bool shared_has_room(Lane lane);
extern bool shared_assign(Lane lane, dsm_handle parcel, Assignment *assignment);
extern bool shared_is_alive(Assignment assignment);
extern void shared_cancel(Assignment assignment, dsm_handle parcel);

/* For executors. */
extern bool shared_take_work(Lane *lane, dsm_handle *parcel);
extern void shared_finish_work(void);

/* Count a request against its token's rate.  False if it is one too many. */
extern bool shared_charge(int64 token_id);

extern void shared_count_response(int status);
extern void shared_count_connections(int open);
extern void shared_write_metrics(StringInfo out);

#endif
