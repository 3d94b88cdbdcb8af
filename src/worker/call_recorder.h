/*
 * call_recorder.h
 *		A short-lived process that stores a call whose own transaction was aborted.
 */
#ifndef CATALOG_CALL_RECORDER_H
#define CATALOG_CALL_RECORDER_H

/* Start the process, without waiting for it. This is a BackupRecorder; see calls/backup.h. */
extern void call_recorder_start(const bytea *backup);

#endif
