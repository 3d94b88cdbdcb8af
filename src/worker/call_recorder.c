/*
 * call_recorder.c
 *		A short-lived process that stores a call whose own transaction was aborted.
 *
 * A copy of the call's record (see calls/backup.c) travels in dynamic shared memory, so this works
 *even if the library is not preloaded.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/dsm.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"

#include "base/compat.h"
#include "calls/backup.h"
#include "worker/call_recorder.h"
#include "worker/process.h"

/* The process takes a slot of max_worker_processes, so it must not wait without end. */
#define LOCK_TIMEOUT "30s"

extern PGDLLEXPORT void catalog_call_recorder_main(Datum database);

void
call_recorder_start(const bytea *backup)
{
	BackgroundWorker process = process_describe("call recorder", "catalog_call_recorder_main");
	dsm_segment *segment = dsm_create(VARSIZE(backup), 0);
	dsm_handle handle = dsm_segment_handle(segment);

	memcpy(dsm_segment_address(segment), backup, VARSIZE(backup));
	memcpy(process.bgw_extra, &handle, sizeof(handle));

	/* The segment must outlast our transaction. The new process unpins it. */
	dsm_pin_segment(segment);
	dsm_detach(segment);
	if (process_start(&process, MyDatabaseId) != NULL)
		return;
	dsm_unpin_segment(handle);
	ereport(WARNING,
			errmsg("the interrupted call is not recorded, because no background process is free"),
			errhint("Raise max_worker_processes."));
}

void
catalog_call_recorder_main(Datum database)
{
	dsm_segment *segment;
	dsm_handle handle;

	memcpy(&handle, MyBgworkerEntry->bgw_extra, sizeof(handle));
	segment = dsm_attach(handle);
	if (segment == NULL)
		elog(ERROR, "could not attach to the backup of a call");
	dsm_unpin_segment(handle);

	process_connect();
	SetConfigOption("lock_timeout", LOCK_TIMEOUT, PGC_SUSET, PGC_S_OVERRIDE);
	PushActiveSnapshot(GetTransactionSnapshot());
	call_backup_restore(dsm_segment_address(segment));
	PopActiveSnapshot();
	process_finish();
}
