/*
 * log.h
 *		Appending to the event log.
 *
 * An event says that something happened, such as the removal of a column.  It is stored by the
 * commit of the transaction that appended it, so that transaction cannot read it.  docs/events.md
 * lists the types of event, and the keys of each one's detail.
 */
#ifndef CATALOG_EVENTS_LOG_H
#define CATALOG_EVENTS_LOG_H

#include "utils/jsonb.h"

typedef struct Event
{
	const char *type;
	const char *ref;		/* in its stored form; NULL if it is about a whole connection */
	const char *connection; /* the name of that connection; only needed without a ref */
	const char *actor;		/* NULL for the caller */
	bool breaking;

	/*
	 * Whoever may see the event may read this.  The exceptions are the keys "from_ref", "to_ref"
	 * and "references", which are null for a reader who may not see their entity.
	 */
	const Jsonb *detail;
} Event;

extern void event_append(const Event *event);

/* Say that this transaction has purged a connection, whose events it must then not store. */
extern void events_note_purge(void);

/* Have this transaction's commit put the events of committed prepared transactions in the log. */
extern void events_publish_prepared(void);

/*
 * Store this transaction's events, if that is not done yet.  The commit calls this by itself.  Any
 * other step of the commit that takes LOCK_FEED must call it first.
 */
extern void events_before_commit(void);

/*
 * Let events_before_commit call this function before it takes the log's lock.  That is for a step
 * of the commit that appends events or takes a lock of its own, and whose folder uses this one.
 */
extern void events_set_earlier_step(void (*step)(void));

#endif
