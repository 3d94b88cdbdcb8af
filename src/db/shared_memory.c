/*
 * shared_memory.c
 *		Reserving fixed-size areas of the server's shared memory.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "storage/shmem.h"

#include "db/shared_memory.h"

typedef struct SharedArea
{
	const char *name;
	Size size;
	void (*initialize)(void *area);
} SharedArea;

static SharedArea areas[8];
static int area_count;
static shmem_request_hook_type next_request_hook;
static shmem_startup_hook_type next_startup_hook;

static void
request_areas(void)
{
	if (next_request_hook != NULL)
		next_request_hook();
	for (int i = 0; i < area_count; i++)
		RequestAddinShmemSpace(areas[i].size);
}

/* Create and zero the areas.  Only the postmaster runs this; its children inherit the pointers. */
static void
make_areas(void)
{
	if (next_startup_hook != NULL)
		next_startup_hook();

	LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
	for (int i = 0; i < area_count; i++)
	{
		bool existed;

		areas[i].initialize(
			memset(ShmemInitStruct(areas[i].name, areas[i].size, &existed), 0, areas[i].size));
	}
	LWLockRelease(AddinShmemInitLock);
}

void
shared_memory_reserve(const char *name, Size size, void (*initialize)(void *area))
{
	Assert(process_shared_preload_libraries_in_progress);
	if (area_count == lengthof(areas))
		elog(ERROR, "too many areas of shared memory");
	if (area_count == 0)
	{
		next_request_hook = shmem_request_hook;
		shmem_request_hook = request_areas;
		next_startup_hook = shmem_startup_hook;
		shmem_startup_hook = make_areas;
	}
	areas[area_count++] = (SharedArea){name, size, initialize};
}
