/*
 * generation.h
 *		Telling other sessions that rights have changed.  Only authz/ includes this.
 */
#ifndef CATALOG_GENERATION_H
#define CATALOG_GENERATION_H

/* In place of a role, this stands for every change of a persona, a connection or a grant. */
#define ANY_RIGHTS InvalidOid

/*
 * Return a number that differs after each transaction that changed the role's grants, as the active
 * snapshot sees them.  It is 0 if none has since the catalog was created or restored.
 */
extern uint64 generation_read(Oid role);

/* Record that this transaction changes the role's grants.  This never waits. */
extern void generation_advance(Oid role);

/* Push a snapshot that sees the latest commits, at any isolation level.  The caller pops it. */
extern void rights_push_snapshot(void);

#endif
