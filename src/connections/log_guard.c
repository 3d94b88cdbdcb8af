/*
 * log_guard.c
 *		Keeping the text of a failed statement out of the server log when it may hold secrets.
 *
 * Only error reports are changed. What log_statement writes is left alone: otherwise any user
 * could hide a statement from an audit by naming one of our functions in a comment.
 */
#include "postgres.h"

#include "tcop/tcopprot.h"

#include "connections/log_guard.h"

static emit_log_hook_type next_log_hook;

static bool
may_hold_secrets(const char *sql)
{
	return sql != NULL && (strcasestr(sql, "catalog_add_connection") != NULL ||
						   strcasestr(sql, "catalog_alter_connection") != NULL ||
						   strcasestr(sql, "catalog_add_notifier") != NULL ||
						   strcasestr(sql, "catalog_import_datahub") != NULL);
}

/* Remove from an error report every part that can quote the statement. */
static void
hide_statement(ErrorData *error)
{
	char *quotation = error->message != NULL ? strstr(error->message, " at or near \"") : NULL;

	error->hide_stmt = true;
	error->hide_ctx = true;

	/*
	 * internalquery and the message have no flag that hides them only from the log, so the client
	 * loses these quotations too. It still gets the error's position.
	 */
	error->internalquery = NULL;
	if (error->sqlerrcode == ERRCODE_SYNTAX_ERROR && quotation != NULL)
		*quotation = '\0';

	/* The detail of a JSON syntax error quotes the offending token. */
	if (error->sqlerrcode == ERRCODE_INVALID_TEXT_REPRESENTATION && error->detail != NULL)
		error->detail_log = pstrdup("The detail is left out, as it may quote a secret.");
}

static void
on_log(ErrorData *error)
{
	if (may_hold_secrets(debug_query_string) || may_hold_secrets(error->context))
		hide_statement(error);
	if (next_log_hook != NULL)
		next_log_hook(error);
}

void
log_guard_install(void)
{
	next_log_hook = emit_log_hook;
	emit_log_hook = on_log;
}

static void
on_error(void *argument)
{
	errhidestmt(true);
	errhidecontext(true);
}

Datum
log_guard_call(PGFunction function, FunctionCallInfo fcinfo)
{
	ErrorContextCallback guard = {.previous = error_context_stack, .callback = on_error};
	Datum result;

	error_context_stack = &guard;
	result = function(fcinfo);
	error_context_stack = guard.previous;
	return result;
}
