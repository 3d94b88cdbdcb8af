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

/* Forget the workers that have ended, and stop those whose connection has changed. */
extern void crew_review(Crew *crew);

/* If every worker waits on a silent source, stop the newest and put its scan off. */
extern void crew_make_room(Crew *crew);

extern void crew_dismiss(Crew *crew);

#endif
