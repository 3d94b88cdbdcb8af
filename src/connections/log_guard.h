/*
 * log_guard.h
 *		Keeping the text of a failed statement out of the server log when it may hold secrets.
 */
#ifndef CATALOG_LOG_GUARD_H
#define CATALOG_LOG_GUARD_H

#include "fmgr.h"

/*
 * Install the log hook, when the library is loaded. It covers statements that name one of our
 * functions and fail outside it, for example on malformed JSON.
 */
extern void log_guard_install(void);

/* Call a function so that nothing it raises logs the statement, even if that does not name it. */
extern Datum log_guard_call(PGFunction function, FunctionCallInfo fcinfo);

#endif
