/*
 * audit.h
 *		What every public write leaves behind.
 */
#ifndef CATALOG_AUDIT_H
#define CATALOG_AUDIT_H

#include "utils/jsonb.h"

/* A public write shows that no restore is under way, so background work may start. */
extern void audit_note_write(void);

/* Record an administrative act, and wake the worker at commit.  All but the action may be NULL. */
extern void audit_record(const char *action, const char *object, Jsonb *before, Jsonb *after);

#endif
