/*
 * shared_memory.h
 *		Fixed areas of the server's shared memory.
 */
#ifndef CATALOG_SHARED_MEMORY_H
#define CATALOG_SHARED_MEMORY_H

/*
 * Call it while the library is being preloaded.  "adopt" gets the area, all zero,
 * each time that the postmaster makes it: at the start, and after a crash.
 */
extern void shared_memory_reserve(const char *name, Size size, void (*initialize)(void *area));

#endif
