/*
 * subtransaction.h
 *		Running a function in a subtransaction, and catching its error.
 */
#ifndef CATALOG_SUBTRANSACTION_H
#define CATALOG_SUBTRANSACTION_H

typedef void (*SubtransactionBody)(void *argument);

/* How the subtransaction ends if the body succeeds. */
typedef enum SubtransactionEnd
{
	SUBTRANSACTION_COMMIT,
	SUBTRANSACTION_ROLL_BACK /* this also releases the locks that the body took */
} SubtransactionEnd;

/*
 * Run the body in the caller's memory context, and return its error or NULL.  A cancel and a
 * serialization failure are thrown again, since they concern the whole transaction.
 */
extern ErrorData *run_in_subtransaction(SubtransactionBody body, void *argument,
										SubtransactionEnd end);

/* Return an error's message and detail as one line of valid UTF-8, truncated if it is long. */
extern char *error_as_line(const ErrorData *error);

#endif
