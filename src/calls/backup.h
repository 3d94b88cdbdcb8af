/*
 * backup.h
 *		Keeping the record of an executed statement when its transaction is aborted.
 */
#ifndef CATALOG_BACKUP_H
#define CATALOG_BACKUP_H

#include "calls/call.h"

/* A function that has a backup stored by another process. It must not wait for that. */
typedef void (*BackupRecorder)(const bytea *backup);
extern void call_backup_set_recorder(BackupRecorder recorder);

/* Note a call that ran as this role, and that catalog_execute() has stored or failed to store. */
extern void call_backup_note_stored(const CallRecord *call, Oid role, const char *role_name);
extern void call_backup_note_lost(const CallRecord *call, Oid role, const char *role_name);

/*
 * For a process that runs its own transactions: keep every backup in memory. After each
 * transaction, call call_backup_take until it returns NULL, and restore and pfree each result.
 */
extern void call_backup_keep_all(void);
extern bytea *call_backup_take(void);

/*
 * Store the call, unless it is stored already. Call this as a superuser, in a transaction of its
 * own that has a snapshot.
 */
extern void call_backup_restore(const bytea *backup);

#endif
