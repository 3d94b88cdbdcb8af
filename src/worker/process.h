/*
 * process.h
 *		Starting the catalog's background processes, and setting them up.
 */
#ifndef CATALOG_PROCESS_H
#define CATALOG_PROCESS_H

#include "postmaster/bgworker.h"

/* A scan is stalled once its source has sent nothing for this long. */
#define STALLED_AFTER_MS 3000

/* Describe a process whose backend_type is "catalog " and the name.  It is never restarted. */
extern BackgroundWorker process_describe(const char *name, const char *entry_point);

/* Register a process that starts with the server.  Call it while the library is preloaded. */
extern void process_register(BackgroundWorker *process);

/*
 * Start a process for a database.  Returns a handle in the current memory context, or
 * NULL if max_worker_processes leaves no free slot.
 */
extern BackgroundWorkerHandle *process_start(BackgroundWorker *process, Oid database);
extern bool process_has_ended(BackgroundWorkerHandle *handle);

/* Return whether the process is running a scan that is stalled. */
extern bool process_is_stalled(BackgroundWorkerHandle *handle);

/*
 * In a process from process_start(): set up its signals and connect to its database.
 * Until process_finish() it may then commit as a procedure does (see transaction.h).
 */
extern void process_connect(void);
extern void process_finish(void);

/* In a process that connects by itself: override settings that the database's owner controls. */
extern void process_pin_settings(void);

/* In a background process, read the configuration again if a SIGHUP came. */
extern void process_reload_config(void);

/* In a background process, show "<work> of <target>" as its query in pg_stat_activity. */
extern void process_report_activity(const char *work, const char *target);

#endif
