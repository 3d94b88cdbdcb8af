/*
 * caller.h
 *		Who is calling, and may they see or do this?
 */
#ifndef CATALOG_CALLER_H
#define CATALOG_CALLER_H

#include "nodes/pg_list.h"

typedef struct Caller
{
	Oid role;
	bool admin;
	List *personas; /* empty for a superuser and the extension's owner, who need none */
} Caller;

extern Oid caller_role(void);
extern char *caller_name(void);

/* As of the current snapshot; nothing is kept from one statement to the next. */
extern Caller caller_load(void);

/* "action" completes "permission denied to ...". */
extern void caller_require_admin(const char *action);

/* May the caller know that this connection exists? */
extern bool caller_reaches(const Caller *caller, const char *connection);

/* May the caller see its datasets and its document? */
extern bool caller_discovers(const Caller *caller, const char *connection, bool governed);

extern bool caller_may(const Caller *caller, const char *capability, const char *connection);

/* For definitions and pages, which belong to no connection.  NULL asks only for a persona. */
extern bool caller_may_anywhere(const Caller *caller, const char *capability);

/*
 * These take the stored form of a reference, and judge it by its name: the
 * entity need not be cataloged.  Its connection must exist, if only as a dropped
 * one.  An entity without a connection is judged as by caller_may_anywhere.
 */
extern bool caller_sees(const Caller *caller, const char *ref);
extern bool caller_may_on(const Caller *caller, const char *capability, const char *ref);

#endif
