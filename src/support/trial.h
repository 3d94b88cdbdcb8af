/*
 * trial.h
 *		Running something that may fail, in a subtransaction.
 */
#ifndef CATALOG_TRIAL_H
#define CATALOG_TRIAL_H

typedef void (*TrialBody)(void *argument);

typedef enum TrialEnd
{
	TRIAL_KEEP,
	TRIAL_UNDO /* roll back even on success, which releases the locks that it took */
} TrialEnd;

/*
 * Returns NULL, or the error that the body raised.  A cancel and a
 * serialization failure are not caught: they concern the whole transaction.
 * The body runs in the caller's memory context.
 */
extern ErrorData *trial_run(TrialBody body, void *argument, TrialEnd end);

/* An error's message and detail as one clean line. */
extern char *trial_error_text(const ErrorData *error);

#endif
