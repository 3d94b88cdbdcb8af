/*
 * crew.h
 *		The scan workers that one scheduler has started.
 */
#ifndef CATALOG_CREW_H
#define CATALOG_CREW_H

#include "nodes/pg_list.h"
#include "utils/palloc.h"

typedef struct Crew
{
	MemoryContext context;
	List *workers;	/* oldest first */
	List *gave_way; /* ids of the connections that wait for their turn again */
} Crew;

/* All but crew_dismiss run within a step. */

/* Commit the step to set the worker going.  False if there is no room for one. */
extern bool crew_start(Crew *crew, int32 connection_id, int32 revision);
extern bool crew_is_scanning(const Crew *crew, int32 connection_id);

/*
 * Forget the workers that have ended.  Stop those whose connection has changed
 * or is wanted by a session, and a stalled one if its process slot is wanted.
 */
extern void crew_review(Crew *crew);

/* Have a worker that waits on a silent source give way, be it ours or another database's. */
extern void crew_make_room(Crew *crew);

extern void crew_dismiss(Crew *crew);

#endif
