/*
 * caller.h
 *		The access checks: who is calling, and what they may see and do.
 *
 * Rights come from personas. A persona gives some roles a set of connections, and capabilities
 * (kinds of action, such as "curate") on them. On a governed connection, a role also needs a
 * grant on each dataset, or on a space (a database or schema) above it. An entity is named by a
 * reference, such as mcp:dataset:(trino,lake,hive.sales.orders).
 */
#ifndef CATALOG_CALLER_H
#define CATALOG_CALLER_H

#include "fmgr.h"
#include "nodes/pg_list.h"

#include "authz/access_level.h"

typedef struct Rights Rights;

/* The calling role, with its rights as they were when caller_load read them. */
typedef struct Caller
{
	Oid role;
	bool admin; /* a superuser, the extension's owner, or a member of a persona with "admin" */
	const Rights *rights;
} Caller;

/*
 * Return the calling role, or its name. Both raise an error during a security-restricted
 * operation, such as an index build.
 */
extern Oid caller_role(void);
extern char *caller_name(void);

/*
 * Run a function with another role as the catalog's caller, for background work that reads on that
 * role's behalf.  PostgreSQL's own user does not change, so the function must run no user's code.
 */
extern void caller_run_as(Oid role, void (*body)(void *argument), void *argument);

/*
 * Return the caller with the latest committed rights, at any isolation level.  The result
 * is valid for as long as the current memory context.
 */
extern Caller caller_load(void);

/*
 * Return a nonzero number that identifies what is visible to the caller.  Whatever was computed
 * from the visibility of datasets can be reused while the number stays the same.
 */
extern uint64 caller_rights_version(const Caller *caller);

/* Raise "permission denied to <action>" unless the caller is an administrator. */
extern void caller_require_admin(const char *action);

/* May the caller know of a connection with this name?  The connection need not exist. */
extern bool caller_can_see_connection(const Caller *caller, const char *connection);

/* Does the connection exist, and is everything in it visible to the caller without a grant? */
extern bool caller_can_see_whole_connection(const Caller *caller, const char *connection);

/*
 * Does the caller have the capability on this connection?  It must come from a persona
 * that allows the connection.  On a governed connection, only administrators have "query"
 * and "execute".
 */
extern bool caller_may_on_connection(const Caller *caller, const char *capability,
									 const char *connection);

/*
 * Does any of the caller's personas have the capability?  This is the check for definitions
 * and pages, which belong to no connection.  With a NULL capability, any persona is enough.
 */
extern bool caller_may_anywhere(const Caller *caller, const char *capability);

/*
 * The next three functions take a reference as the catalog stores it, in canonical spelling and
 * letter case, and decide from that text alone. The entity need not be cataloged, but its
 * connection must have a row. A dropped connection still has one.
 */

/*
 * Is the entity visible to the caller?  On a governed connection it takes a grant on the
 * entity or on a space above it, and a space is also visible if anything in it is granted.
 *
 * For an entity without a connection, this only checks that the caller has a persona. Files,
 * scripts, calls, insights and memories have further rules, which catalog_fetch() applies.
 */
extern bool caller_can_see_ref(const Caller *caller, const char *ref);

/* The same check as the SQL function catalog.caller_sees(ref). */
extern PGDLLEXPORT Datum catalog_caller_sees(PG_FUNCTION_ARGS);

/*
 * May the caller use the capability on the entity?  On a governed connection it also takes
 * the capability's required access level.  For an entity without a connection, this is
 * caller_may_anywhere.
 */
extern bool caller_may_on_ref(const Caller *caller, const char *capability, const char *ref);

/*
 * Return the caller's access level on a dataset, column or space.  On a connection that
 * needs no grant it is at least LEVEL_CURATE.
 */
extern AccessLevel caller_access_level(const Caller *caller, const char *ref);

/*
 * Return the references of the spaces, or else of the datasets, that are granted to the caller on
 * governed connections.  What lies in a granted space is left out.  They need not exist.
 */
extern List *caller_granted_refs(const Caller *caller, bool spaces);

/* Return how many grants the caller has, on all connections. */
extern int caller_grant_count(const Caller *caller);

#endif
