/*
 * transaction.h
 *		The transactions of the scheduler and of the workers.
 *
 * These work in a process that has called process_connect(), and in a procedure
 * that is connected to SPI in nonatomic mode.
 */
#ifndef CATALOG_TRANSACTION_H
#define CATALOG_TRANSACTION_H

/*
 * Begin a READ COMMITTED transaction with a snapshot, as the extension's owner.
 * Returns false if this database lacks the extension; then there is nothing to commit.
 */
extern bool worker_transaction_begin(void);
extern void worker_transaction_commit(void);

/*
 * Call these around a long wait inside a transaction, so that it delays neither
 * VACUUM nor DROP EXTENSION.  Resuming returns false if the extension was dropped
 * meanwhile; the transaction must still be committed.
 */
extern void worker_transaction_pause(void);
extern bool worker_transaction_resume(void);

/*
 * Run a function that makes transactions of its own.  If catalog_cancel_job()
 * interrupts its job or scan, roll back the transaction in progress and return
 * normally.  Any other error is raised again.
 */
extern void worker_run_cancellable(void (*body)(void *argument), void *argument);

#endif
