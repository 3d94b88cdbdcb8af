/*
 * interrupt.h
 *		Interrupting one job or scan in another process, and nothing else there.
 *
 * Each job and background scan has an integer key. A process "arms" itself with that key when it
 * starts the work, and "disarms" when the work ends. In between it holds LOCK_JOB on the key, and
 * accepts interrupts for it. Other processes can therefore tell whether the work is still running,
 * interrupt it, and wait for its end.
 */
#ifndef CATALOG_INTERRUPT_H
#define CATALOG_INTERRUPT_H

/* A job's key is its id. A background scan's is the negated id of its row (see scan/log.h). */
#define JOB_KEY(job_id) ((int32) (job_id))
#define SCAN_ATTEMPT_KEY(scan_id) (-(int32) (scan_id))

/*
 * Arm this process. Until it disarms, an interrupt for this key cancels the process's statement as
 * pg_cancel_backend() would. A process has one key at a time. The lock is a session lock, so the
 * caller must also disarm after an error.
 */
extern void interrupt_arm(int32 key);

/* Release the key, if there is one, and discard an interrupt that has not taken effect. */
extern void interrupt_disarm(void);

/* Hold an interrupt back during code that could not recover from it. */
extern void interrupt_hold(void);
extern void interrupt_resume(void);

/* In PG_CATCH, before disarming: is the error the result of an interrupt for our key? */
extern bool interrupt_caused_error(void);

/*
 * Interrupt the process that is armed with the key, if any, and wait until it has
 * disarmed.  The caller then holds LOCK_JOB until its transaction ends, so others
 * do not mistake the work for crashed while the caller records what happened.
 */
extern void interrupt_and_wait(int32 key);

#endif
