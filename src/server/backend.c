/*
 * backend.c
 *		The start-up and the idle wait that HTTP workers and executors have in common.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/interrupt.h"
#include "storage/latch.h"
#include "storage/sinval.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#include "base/compat.h"
#include "server/backend.h"
#include "server/settings.h"
#include "worker/process.h"

void
backend_connect(void)
{
	/* Responses must not depend on what the server, database or role has set for these. */
	static const char *const pinned[][2] = {{"TimeZone", "UTC"},
											{"DateStyle", "ISO, YMD"},
											{"IntervalStyle", "iso_8601"},
											{"extra_float_digits", "1"},
											{"standard_conforming_strings", "on"},
											{"jit", "off"},
											{"max_parallel_workers_per_gather", "0"},
											{"role", "none"}};

	pqsignal(SIGTERM, die);
	pqsignal(SIGHUP, SignalHandlerForConfigReload);
	BackgroundWorkerUnblockSignals();
	BackgroundWorkerInitializeConnection(setting_http_database, NULL, 0);
	process_pin_settings();
	for (size_t i = 0; i < lengthof(pinned); i++)
		SetConfigOption(pinned[i][0], pinned[i][1], PGC_SUSET, PGC_S_OVERRIDE);
	pgstat_report_appname(MyBgworkerEntry->bgw_type);
	pgstat_report_activity(STATE_IDLE, NULL);
	MemoryContextSwitchTo(TopMemoryContext);
	HOLD_CANCEL_INTERRUPTS();
}

void
backend_wait(pgsocket socket, long milliseconds)
{
	static WaitEventSet *events;
	WaitEvent event;

	if (events == NULL)
	{
		events = compat_lasting_wait_set(3);
		AddWaitEventToSet(events, WL_LATCH_SET, PGINVALID_SOCKET, MyLatch, NULL);
		AddWaitEventToSet(events, WL_EXIT_ON_PM_DEATH, PGINVALID_SOCKET, NULL, NULL);
		if (socket != PGINVALID_SOCKET)
			AddWaitEventToSet(events, WL_SOCKET_READABLE, socket, NULL, NULL);
	}

	pgstat_report_stat(false);
	WaitEventSetWait(events, milliseconds, &event, 1, PG_WAIT_EXTENSION);
	ResetLatch(MyLatch);
	CHECK_FOR_INTERRUPTS();
	process_reload_config();
	/* An idle process must read invalidation messages too, or they pile up for everyone. */
	if (catchupInterruptPending)
	{
		ProcessCatchupInterrupt();
		MemoryContextSwitchTo(TopMemoryContext);
	}
}
