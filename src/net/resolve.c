/*
 * resolve.c
 *		Host name lookups that obey a deadline and a cancel.
 *
 * getaddrinfo cannot be interrupted, so it runs in a thread while the backend waits.  The
 * thread calls no PostgreSQL function.  If the backend stops waiting, the thread finishes
 * on its own.
 */
#include "postgres.h"

#include <netdb.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>

#include "net/resolve.h"
#include "net/waiting.h"

#define MAX_ADDRESSES 8
#define ADDRESS_BYTES 64

/*
 * One lookup, malloc'd and shared by the backend and the thread.  Each holds a reference,
 * and the last to release it frees it.  The backend reads the results only after the
 * thread has released its reference.
 */
typedef struct HostLookup
{
	atomic_int reference_count;
	int status; /* what getaddrinfo returned */
	int count;
	char addresses[MAX_ADDRESSES][ADDRESS_BYTES];
	char host[FLEXIBLE_ARRAY_MEMBER];
} HostLookup;

static void
release_lookup(void *argument)
{
	HostLookup *lookup = argument;

	if (atomic_fetch_sub(&lookup->reference_count, 1) == 1)
		free(lookup);
}

static void *
lookup_thread(void *argument)
{
	HostLookup *lookup = argument;
	struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
	struct addrinfo *found;

	lookup->status = getaddrinfo(lookup->host, NULL, &hints, &found);
	if (lookup->status == 0)
	{
		for (struct addrinfo *one = found; one != NULL && lookup->count < MAX_ADDRESSES;
			 one = one->ai_next)
		{
			if (getnameinfo(one->ai_addr, one->ai_addrlen, lookup->addresses[lookup->count],
							ADDRESS_BYTES, NULL, 0, NI_NUMERICHOST) == 0)
				lookup->count++;
		}
		freeaddrinfo(found);
	}
	release_lookup(lookup);
	return NULL;
}

/* Start the thread.  The backend's reference is released with the current memory context. */
static HostLookup *
start_lookup(const char *host)
{
	MemoryContextCallback *release = palloc0(sizeof(MemoryContextCallback));
	HostLookup *lookup = calloc(1, offsetof(HostLookup, host) + strlen(host) + 1);
	sigset_t signals;
	pthread_t thread;
	int failure;

	if (lookup == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	memcpy(lookup->host, host, strlen(host) + 1);
	atomic_init(&lookup->reference_count, 2);
	release->func = release_lookup;
	release->arg = lookup;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, release);

	signals = signals_block();
	failure = pthread_create(&thread, NULL, lookup_thread, lookup);
	signals_restore(&signals);
	if (failure != 0)
	{
		atomic_store(&lookup->reference_count, 1);
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_RESOURCES),
				errmsg("could not start a name lookup: %s", strerror(failure)));
	}
	pthread_detach(thread);
	return lookup;
}

List *
resolve_host(const char *host, TimestampTz deadline, const char **problem)
{
	HostLookup *lookup = start_lookup(host);
	List *addresses = NIL;

	while (atomic_load(&lookup->reference_count) > 1)
	{
		if (deadline_passed(deadline))
		{
			*problem = "the name lookup timed out";
			return NIL;
		}
		wait_briefly(0, PGINVALID_SOCKET, 2);
	}

	Assert(lookup->count <= MAX_ADDRESSES);
	for (int i = 0; i < lookup->count; i++)
		addresses = lappend(addresses, pstrdup(lookup->addresses[i]));
	*problem = gai_strerror(lookup->status != 0 ? lookup->status : EAI_NONAME);
	return addresses;
}
