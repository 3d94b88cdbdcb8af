/*
 * subtransaction.c
 *		Running a function in a subtransaction, and catching its error.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "db/subtransaction.h"
#include "text/utf8.h"

#define MAX_ERROR_BYTES 2000

ErrorData *
run_in_subtransaction(SubtransactionBody body, void *argument, SubtransactionEnd end)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		body(argument);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();

	if (error != NULL || end == SUBTRANSACTION_ROLL_BACK)
		RollbackAndReleaseCurrentSubTransaction();
	else
		ReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error != NULL && (error->sqlerrcode == ERRCODE_QUERY_CANCELED ||
						  error->sqlerrcode == ERRCODE_T_R_SERIALIZATION_FAILURE))
		ReThrowError(error);
	return error;
}

char *
error_as_line(const ErrorData *error)
{
	const char *text =
		error->detail == NULL ? error->message : psprintf("%s. %s", error->message, error->detail);

	return utf8_excerpt(text, strlen(text), MAX_ERROR_BYTES);
}
