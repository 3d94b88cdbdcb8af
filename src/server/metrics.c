/*
 * metrics.c
 *		The HTTP server's counters, and their text for /metrics.
 */
#include "postgres.h"

#include "port/atomics.h"

#include "db/shared_memory.h"
#include "server/metrics.h"
#include "server/slots.h"

#define STATUSES 600

typedef struct SharedCounters
{
	pg_atomic_uint64 counters[COUNTER_COUNT];
	pg_atomic_uint64 responses[STATUSES];
} SharedCounters;

/* The counters of one metric follow each other, and only the first has the metric's help. */
static const struct
{
	const char *name;
	const char *labels;
	const char *help;
} counters[COUNTER_COUNT] = {
	[COUNT_CANCELLED] = {"cancelled_total", "",
						 "Requests that were cancelled because their client hung up."},
	[COUNT_EVICTED] = {"evicted_total", "",
					   "Connections that were closed to make room for others."},
	[COUNT_DISPLACED_LOCK] =
		{"displaced_total", "{reason=\"lock\"}",
		 "Requests that gave their executor to another, and waited to run again."},
	[COUNT_DISPLACED_SHARE] = {"displaced_total", "{reason=\"share\"}", NULL},
	[COUNT_REFUSED_CONNECTIONS] = {"refused_total", "{reason=\"connections\"}",
								   "Requests that were refused because of the server's load."},
	[COUNT_REFUSED_MEMORY] = {"refused_total", "{reason=\"memory\"}", NULL},
	[COUNT_REFUSED_RATE] = {"refused_total", "{reason=\"rate\"}", NULL},
	[COUNT_REFUSED_WAIT] = {"refused_total", "{reason=\"wait\"}", NULL},
	[COUNT_REFUSED_EVENTS] = {"events_refused_total", "", "Lineage events that were refused."}};

static SharedCounters *shared;

static void
initialize_shared(void *area)
{
	shared = area;
	for (int i = 0; i < COUNTER_COUNT; i++)
		pg_atomic_init_u64(&shared->counters[i], 0);
	for (int i = 0; i < STATUSES; i++)
		pg_atomic_init_u64(&shared->responses[i], 0);
}

void
metrics_install(void)
{
	shared_memory_reserve("catalog http counters", sizeof(SharedCounters), initialize_shared);
}

void
metrics_count(ServerCounter counter)
{
	pg_atomic_fetch_add_u64(&shared->counters[counter], 1);
}

void
metrics_count_response(int status)
{
	pg_atomic_fetch_add_u64(&shared->responses[status % STATUSES], 1);
}

static void
write_heading(StringInfo out, const char *name, const char *type, const char *help)
{
	appendStringInfo(out, "# HELP catalog_http_%s %s\n# TYPE catalog_http_%s %s\n", name, help,
					 name, type);
}

static void
write_value(StringInfo out, const char *name, const char *labels, uint64 value)
{
	appendStringInfo(out, "catalog_http_%s%s " UINT64_FORMAT "\n", name, labels, value);
}

static void
write_gauge(StringInfo out, const char *name, const char *help, int value)
{
	write_heading(out, name, "gauge", help);
	write_value(out, name, "", value);
}

void
metrics_write(StringInfo out)
{
	ServerLoad load = slots_total_load();

	write_gauge(out, "connections", "Open HTTP connections.", load.connections);
	write_gauge(out, "executors", "Executors that are running.", load.executors);
	write_gauge(out, "executors_busy", "Executors that have a request.", load.busy_executors);
	write_gauge(out, "requests_waiting", "Requests that wait for an executor.",
				load.waiting_requests);

	for (int i = 0; i < COUNTER_COUNT; i++)
	{
		if (counters[i].help != NULL)
			write_heading(out, counters[i].name, "counter", counters[i].help);
		write_value(out, counters[i].name, counters[i].labels,
					pg_atomic_read_u64(&shared->counters[i]));
	}

	write_heading(out, "responses_total", "counter", "HTTP responses, by status.");
	for (int status = 0; status < STATUSES; status++)
	{
		uint64 count = pg_atomic_read_u64(&shared->responses[status]);

		if (count > 0)
			write_value(out, "responses_total", psprintf("{code=\"%d\"}", status), count);
	}
}
