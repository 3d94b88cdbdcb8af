/*
 * audit.h
 *		Recording administrative actions, and letting background work start after the first write.
 */
#ifndef CATALOG_AUDIT_H
#define CATALOG_AUDIT_H

#include "utils/jsonb.h"

/*
 * Every public function that writes calls this or audit_record(). It "activates" the catalog by
 * inserting a row into catalog_store.activation.
 *
 * Background work waits for that row, which is not dumped, so that it cannot disturb a restore. A
 * user's write is taken as the sign that no restore is in progress.
 */
extern void audit_note_write(void);

/*
 * Record an administrative action by the caller. "before" and "after" describe the object around
 * the action. Since the action may have changed rights or made work due, also discard the session's
 * cached rights, and wake the launcher at commit. All arguments but the action may be NULL.
 */
extern void audit_record(const char *action, const char *object, Jsonb *before, Jsonb *after);

#endif
