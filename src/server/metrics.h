/*
 * metrics.h
 *		The HTTP server's counters, and their text for /metrics.
 */
#ifndef CATALOG_METRICS_H
#define CATALOG_METRICS_H

#include "lib/stringinfo.h"

/* The table in metrics.c says what each one counts. */
typedef enum ServerCounter
{
	COUNT_CANCELLED,
	COUNT_EVICTED,
	COUNT_DISPLACED_LOCK,
	COUNT_DISPLACED_SHARE,
	COUNT_REFUSED_CONNECTIONS,
	COUNT_REFUSED_MEMORY,
	COUNT_REFUSED_RATE,
	COUNT_REFUSED_WAIT,
	COUNT_REFUSED_EVENTS,
	COUNTER_COUNT
} ServerCounter;

/* Reserve the shared memory. Call it while the library is being preloaded. */
extern void metrics_install(void);

extern void metrics_count(ServerCounter counter);
extern void metrics_count_response(int status);

/* Write the counters and the present load in Prometheus's text format. */
extern void metrics_write(StringInfo out);

#endif
