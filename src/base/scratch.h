/*
 * scratch.h
 *		A memory context for what one step of a long loop leaves behind.
 */
#ifndef CATALOG_SCRATCH_H
#define CATALOG_SCRATCH_H

#include "miscadmin.h"
#include "utils/memutils.h"

/* Make a child of the current context and switch to it. */
static inline MemoryContext
scratch_begin(void)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "catalog scratch", ALLOCSET_DEFAULT_SIZES);

	MemoryContextSwitchTo(scratch);
	return scratch;
}

/* Between two steps. */
static inline void
scratch_reset(MemoryContext scratch)
{
	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(scratch);
}

/* Switch back to the parent, and free it all. */
static inline void
scratch_end(MemoryContext scratch)
{
	MemoryContextSwitchTo(MemoryContextGetParent(scratch));
	MemoryContextDelete(scratch);
}

#endif
