/*
 * interrupt.c
 *		Interrupting one job or scan in another process, and nothing else there.
 *
 * SIGINT would cancel whatever the process runs when the signal arrives, which may
 * already be its next job or statement.  We queue a signal that carries the work's
 * key instead, and the receiver cancels itself only if the key is still its own.
 * This needs no shared memory, so it also works when the library is not preloaded.
 */
#include "postgres.h"

#include <signal.h>

#include "miscadmin.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "utils/timeout.h"

#include "db/locks.h"
#include "db/sql.h"
#include "jobs/interrupt.h"
#include "net/waiting.h"

/* PostgreSQL does not use this signal, and a process that has no handler ignores it. */
#define INTERRUPT_SIGNAL SIGWINCH

/*
 * While the sender waits, a timer ticks every TICK_MS. The signal is repeated once a second,
 * because a user's function in the target can catch a cancel and go on.
 */
#define TICK_MS 10
#define TICKS_PER_SIGNAL 100

/* The receiver's state, which the signal handler uses. */
static volatile sig_atomic_t armed_key; /* 0 if there is none */
static volatile sig_atomic_t is_requested;
static volatile sig_atomic_t is_held;

/* The sender's state, which the timer's handler uses. */
static volatile sig_atomic_t target_pid;
static volatile sig_atomic_t target_key;
static volatile sig_atomic_t ticks;

static void
cancel_own_statement(void)
{
	QueryCancelPending = true;
	InterruptPending = true;
	SetLatch(MyLatch);
}

static void
handle_signal(int signal_number, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	if (info->si_code == SI_QUEUE && armed_key != 0 && info->si_value.sival_int == armed_key)
	{
		is_requested = true;
		if (!is_held)
			cancel_own_statement();
	}
	errno = saved_errno;
}

void
interrupt_arm(int32 key)
{
	/* pqsignal() cannot install a handler that receives the signal's value. */
	struct sigaction action = {.sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO | SA_RESTART};

	Assert(key != 0 && armed_key == 0 && !is_requested);
	sigemptyset(&action.sa_mask);
	if (sigaction(INTERRUPT_SIGNAL, &action, NULL) != 0)
		elog(ERROR, "could not install a signal handler: %m");
	lock_wait_session(LOCK_JOB, key);
	armed_key = key;
}

void
interrupt_disarm(void)
{
	int32 key = armed_key;

	armed_key = 0;
	if (is_requested)
		QueryCancelPending = false;
	is_requested = false;
	is_held = false;
	if (key != 0)
		lock_release_session(LOCK_JOB, key);
}

void
interrupt_hold(void)
{
	is_held = true;
	if (is_requested)
		QueryCancelPending = false;
}

void
interrupt_resume(void)
{
	is_held = false;
	if (is_requested)
		cancel_own_statement();
}

bool
interrupt_caused_error(void)
{
	return is_requested && !is_held && geterrcode() == ERRCODE_QUERY_CANCELED;
}

/*
 * Return the process that holds LOCK_JOB on the key, or 0.  The advisory locks that
 * SQL can take have an objsubid of 1 or 2, so no user's lock is mistaken for it.
 */
static int
lock_holder(int32 key)
{
	SqlRows rows =
		sql_exec("SELECT pid FROM pg_locks "
				 "WHERE locktype = 'advisory' AND objsubid > 2 AND granted "
				 "  AND mode = 'ExclusiveLock' AND (database, classid, objid) = ($1, $2, $3)",
				 arg_datum(OIDOID, ObjectIdGetDatum(MyDatabaseId)),
				 arg_datum(OIDOID, ObjectIdGetDatum(LOCK_JOB)),
				 arg_datum(OIDOID, ObjectIdGetDatum((Oid) key)));

	return rows.count > 0 ? row_int4(sql_row(rows, 0), 0) : 0;
}

/*
 * The timer's handler, which signals the target. It does so only once we are in the lock's wait
 * queue, so that the lock passes straight from the target to us. An error of sigqueue() is ignored:
 * it means that the target has exited, which releases the lock too.
 */
static void
send_signal(void)
{
	if (target_pid != 0 && MyProc->waitLock != NULL && ticks++ % TICKS_PER_SIGNAL == 0)
		(void) sigqueue(target_pid, INTERRUPT_SIGNAL, (union sigval){.sival_int = target_key});
}

void
interrupt_and_wait(int32 key)
{
	static TimeoutId timer = MAX_TIMEOUTS;

	target_pid = lock_holder(key);
	if (target_pid == 0)
	{
		if (lock_try(LOCK_JOB, key))
			return;
		/* The work has started since the first check. */
		target_pid = lock_holder(key);
	}
	target_key = key;
	ticks = 0;

	if (timer == MAX_TIMEOUTS)
		timer = RegisterTimeout(USER_TIMEOUT, send_signal);
	enable_timeout_every(timer, deadline_after(TICK_MS), TICK_MS);
	PG_TRY();
	{
		lock_wait(LOCK_JOB, key);
	}
	PG_FINALLY();
	{
		disable_timeout(timer, false);
	}
	PG_END_TRY();
}
