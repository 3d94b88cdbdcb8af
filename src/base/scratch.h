/*
 * scratch.h
 *		A temporary memory context, for what each iteration of a long loop allocates.
 *
 * Anything that must outlive an iteration has to be copied to another context.
 */
#ifndef CATALOG_SCRATCH_H
#define CATALOG_SCRATCH_H

#include "miscadmin.h"
#include "utils/memutils.h"

/* Create a child of the current context, and switch to it. */
static inline MemoryContext
scratch_begin(void)
{
	MemoryContext scratch =
		AllocSetContextCreate(CurrentMemoryContext, "catalog scratch", ALLOCSET_DEFAULT_SIZES);

	MemoryContextSwitchTo(scratch);
	return scratch;
}

/* Free what one iteration allocated, and check for interrupts. */
static inline void
scratch_reset(MemoryContext scratch)
{
	CHECK_FOR_INTERRUPTS();
	MemoryContextReset(scratch);
}

/* Switch back to the parent context, and delete this one. */
static inline void
scratch_end(MemoryContext scratch)
{
	MemoryContextSwitchTo(MemoryContextGetParent(scratch));
	MemoryContextDelete(scratch);
}

#endif
