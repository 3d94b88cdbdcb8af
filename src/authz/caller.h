/*
 * caller.h
 *		Who is calling, and may they see or do this?
 */
#ifndef CATALOG_CALLER_H
#define CATALOG_CALLER_H

#include "nodes/pg_list.h"

typedef struct Rights Rights;

typedef struct Caller
{
	Oid role;
	bool admin;
	const Rights *rights;
} Caller;

/* Each includes those before it. */
typedef enum Level
{
	LEVEL_NONE,
	LEVEL_DISCOVER,
	LEVEL_READ,
	LEVEL_CURATE,
	LEVEL_MANAGE,
	LEVEL_OWN /* a space's owners have it; it cannot be granted */
} Level;

extern Level level_named(const char *name);

extern Oid caller_role(void);
extern char *caller_name(void);

/* The rights of this moment, at any isolation level.  They last as the memory context does. */
extern Caller caller_load(void);

/* Never 0.  While it is the same, so is what the caller may see of datasets. */
extern uint64 caller_rights_version(const Caller *caller);

/* "action" completes "permission denied to ...". */
extern void caller_require_admin(const char *action);

/* May the caller know that this connection exists? */
extern bool caller_reaches(const Caller *caller, const char *connection);

/* May the caller see all that it holds, with no need of a grant? */
extern bool caller_sees_all(const Caller *caller, const char *connection);

/* On a governed connection, only an administrator has "query" and "execute". */
extern bool caller_may(const Caller *caller, const char *capability, const char *connection);

/* For definitions and pages, which belong to no connection.  NULL asks only for a persona. */
extern bool caller_may_anywhere(const Caller *caller, const char *capability);

/*
 * These take the stored form of a reference, and judge it by its name: the
 * entity need not be cataloged.  Its connection must exist, if only as a dropped
 * one.  An entity without a connection is judged as by caller_may_anywhere.
 *
 * On a governed connection "profile" also takes the level read, and "curate" and
 * "ingest" the level curate.  A space is seen if anything in it is granted.
 */
extern bool caller_sees(const Caller *caller, const char *ref);
extern bool caller_may_on(const Caller *caller, const char *capability, const char *ref);

/* Of a dataset, column or space.  Where no grant is needed it is at least LEVEL_CURATE. */
extern Level caller_level(const Caller *caller, const char *ref);

#endif
