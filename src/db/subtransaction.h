/*
 * subtransaction.h
 *		Running something that may fail, in a subtransaction.
 */
#ifndef CATALOG_SUBTRANSACTION_H
#define CATALOG_SUBTRANSACTION_H

typedef void (*SubtransactionBody)(void *argument);

typedef enum SubtransactionEnd
{
	SUBTRANSACTION_COMMIT,
	SUBTRANSACTION_ROLL_BACK /* roll back even on success, which releases the locks that it took */
} SubtransactionEnd;

/*
 * Returns NULL, or the error that the body raised.  A cancel and a
 * serialization failure are not caught: they concern the whole transaction.
 * The body runs in the caller's memory context.
 */
extern ErrorData *run_in_subtransaction(SubtransactionBody body, void *argument,
										SubtransactionEnd end);

/* An error's message and detail as one clean line. */
extern char *error_as_line(const ErrorData *error);

#endif
