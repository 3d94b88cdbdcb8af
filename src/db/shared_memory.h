/*
 * shared_memory.h
 *		Reserving fixed-size areas of the server's shared memory.
 */
#ifndef CATALOG_SHARED_MEMORY_H
#define CATALOG_SHARED_MEMORY_H

/*
 * Reserve an area.  Call this only while the library is being preloaded.  "initialize" receives
 * the zeroed area each time that the postmaster creates it: at startup, and after a crash.
 */
extern void shared_memory_reserve(const char *name, Size size, void (*initialize)(void *area));

#endif
