/*
 * audit.h
 *		The audit trail, and the activation of a restored catalog by its first write.
 */
#ifndef CATALOG_AUDIT_H
#define CATALOG_AUDIT_H

#include "utils/jsonb.h"

/*
 * Every public function that writes calls this or audit_record(). A write shows that
 * no restore is in progress, so it inserts the activation row, which lets background
 * work start.
 */
extern void audit_note_write(void);

/*
 * Record an administrative action by the caller. Since it may have changed rights or
 * made work due, also discard the session's cached rights, and wake the launcher at
 * commit. All arguments but the action may be NULL.
 */
extern void audit_record(const char *action, const char *object, Jsonb *before, Jsonb *after);

#endif
