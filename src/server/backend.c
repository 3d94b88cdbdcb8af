/*
 * backend.c
 *		The start-up and the idle wait that HTTP workers and executors have in common.
 */
#include "postgres.h"

#include <malloc.h>

#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/interrupt.h"
#include "storage/latch.h"
#include "storage/sinval.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "base/compat.h"
#include "search/index_cache.h"
#include "server/backend.h"
#include "server/settings.h"
#include "text/duration.h"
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
	index_cache_share_among(setting_http_workers + setting_http_executors);
	pgstat_report_appname(MyBgworkerEntry->bgw_type);
	pgstat_report_activity(STATE_IDLE, NULL);
	MemoryContextSwitchTo(TopMemoryContext);
	HOLD_CANCEL_INTERRUPTS();
}

/*
 * Give freed memory back to the system, at most once a second, and only after some work. glibc
 * keeps all that lies below a block that is still in use, so a process would otherwise stay as
 * large as its largest request made it.
 */
static void
trim_memory(bool had_event)
{
	static TimestampTz trimmed_at;
	static bool has_worked;
	TimestampTz now = GetCurrentTimestamp();

	has_worked |= had_event;
	if (has_worked && (now < trimmed_at || TimestampDifferenceExceeds(trimmed_at, now, SECOND_MS)))
	{
#ifdef __GLIBC__
		(void) malloc_trim(0);
#endif
		trimmed_at = now;
		has_worked = false;
	}
}

void
backend_wait(pgsocket socket, long milliseconds)
{
	static WaitEventSet *events;
	static bool had_event; /* the last wait ended before its time was up */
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
	trim_memory(had_event);
	had_event = WaitEventSetWait(events, milliseconds, &event, 1, PG_WAIT_EXTENSION) > 0;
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
