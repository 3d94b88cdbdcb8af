/*
 * log_guard.h
 *		Keeping a failed statement that holds secrets out of the server log.
 */
#ifndef CATALOG_LOG_GUARD_H
#define CATALOG_LOG_GUARD_H

#include "fmgr.h"

/* Covers statements that fail before or after the call, from when the library is loaded. */
extern void log_guard_install(void);

/* Covers whatever the function raises, however it was reached. */
extern Datum log_guard_call(PGFunction function, FunctionCallInfo fcinfo);

#endif
