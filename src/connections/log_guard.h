/*
 * log_guard.h
 *		Keeping the text of a failed statement out of the server log when it may hold secrets.
 */
#ifndef CATALOG_LOG_GUARD_H
#define CATALOG_LOG_GUARD_H

#include "fmgr.h"

/*
 * Install the log hook. Call this when the library is loaded. The hook covers a statement that
 * names a function that takes secrets, even if it fails before the function runs, for example on
 * malformed JSON.
 */
extern void log_guard_install(void);

/*
 * Call a function, and leave the statement and the context out of the log entry of any message
 * that it raises. This also covers an indirect call, whose statement does not name the function.
 */
extern Datum log_guard_call(PGFunction function, FunctionCallInfo fcinfo);

#endif
