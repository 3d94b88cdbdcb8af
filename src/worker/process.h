/*
 * process.h
 *		Starting background processes, and their transactions.
 */
#ifndef CATALOG_PROCESS_H
#define CATALOG_PROCESS_H

#include "postmaster/bgworker.h"

/* What all our processes have in common.  "role" completes the name "catalog ...". */
extern BackgroundWorker process_describe(const char *role, const char *entry_point);

/* A standing process, while the library is being preloaded. */
extern void process_register(BackgroundWorker *process);

/* NULL when the server has no free slot.  The handle is the caller's to free. */
extern BackgroundWorkerHandle *process_start(const char *role, const char *entry_point,
											 Oid database, int32 argument);
extern bool process_has_ended(BackgroundWorkerHandle *handle);

/* Whether it is reading a source that has been silent for this long. */
#define SILENCE_MS 3000
extern bool process_is_stalled(BackgroundWorkerHandle *handle);

/*
 * In the new process: set up signals and connect.  It is then inside a
 * transaction that may commit, as a procedure is.  Returns the argument.
 */
extern int32 process_connect(void);
extern void process_finish(void);

/* For a process that connects by itself: override what a database's owner could have set. */
extern void process_pin_settings(void);

/* Read the configuration again if the server was told to. */
extern void process_reload(void);

/*
 * A step is one READ COMMITTED transaction as the extension's owner.  False if
 * this database does not have the extension, and then there is no step to end.
 */
extern bool step_begin(void);
extern void step_commit(void);

/*
 * Around a wait within a step, so that it holds back neither VACUUM nor DROP
 * EXTENSION.  False if the extension is gone; the step must still be ended.
 */
extern void step_pause(void);
extern bool step_resume(void);

#endif
