/*
 * resolve.c
 *		Looking a host name up, with a deadline and without missing a cancel.
 *
 * getaddrinfo cannot be interrupted, so a thread calls it.  The thread touches
 * nothing of the server's, and is left to finish alone when we stop waiting.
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

/* Shared with the thread; whoever lets go last frees it. */
typedef struct Lookup
{
	atomic_int holders;
	int status;
	int count;
	char addresses[MAX_ADDRESSES][ADDRESS_BYTES];
	char host[FLEXIBLE_ARRAY_MEMBER];
} Lookup;

static void
let_go(void *argument)
{
	Lookup *lookup = argument;

	if (atomic_fetch_sub(&lookup->holders, 1) == 1)
		free(lookup);
}

static void *
look_up(void *argument)
{
	Lookup *lookup = argument;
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
	let_go(lookup);
	return NULL;
}

static Lookup *
start_lookup(const char *host)
{
	MemoryContextCallback *release = palloc0(sizeof(MemoryContextCallback));
	Lookup *lookup = calloc(1, offsetof(Lookup, host) + strlen(host) + 1);
	sigset_t signals;
	pthread_t thread;
	int failure;

	if (lookup == NULL)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	memcpy(lookup->host, host, strlen(host) + 1);
	atomic_init(&lookup->holders, 2);
	release->func = let_go;
	release->arg = lookup;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, release);

	signals = signals_block();
	failure = pthread_create(&thread, NULL, look_up, lookup);
	signals_restore(&signals);
	if (failure != 0)
	{
		atomic_store(&lookup->holders, 1);
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_RESOURCES),
				errmsg("could not start a name lookup: %s", strerror(failure)));
	}
	pthread_detach(thread);
	return lookup;
}

List *
resolve_host(const char *host, TimestampTz deadline, const char **problem)
{
	Lookup *lookup = start_lookup(host);
	List *addresses = NIL;

	while (atomic_load(&lookup->holders) > 1)
	{
		if (deadline_passed(deadline))
		{
			*problem = "the name lookup timed out";
			return NIL;
		}
		wait_briefly(0, PGINVALID_SOCKET, 2);
	}

	for (int i = 0; i < lookup->count; i++)
		addresses = lappend(addresses, pstrdup(lookup->addresses[i]));
	*problem = gai_strerror(lookup->status != 0 ? lookup->status : EAI_NONAME);
	return addresses;
}
