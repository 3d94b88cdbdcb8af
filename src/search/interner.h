/*
 * interner.h
 *		Interning byte strings: each distinct string gets a number, counting from 0.
 */
#ifndef CATALOG_INTERNER_H
#define CATALOG_INTERNER_H

#include "lib/stringinfo.h"

#include "search/words.h"

/* All of an interner's memory is in the context that was current at interner_init. */
typedef struct Interner
{
	uint32 count;
	StringInfoData bytes;		/* the strings, one after another */
	uint32 *starts;				/* each string's offset in "bytes", then the end of the last */
	struct InternerSlot *slots; /* a hash table with linear probing, at most half full */
	uint32 slot_count;			/* a power of two */
} Interner;

extern void interner_init(Interner *interner);

/* Return the string's number.  A new string is copied, and gets the next number. */
extern uint32 interner_add(Interner *interner, TextSpan string);

/* Return the string that has this number.  It is valid until another string is added. */
static inline TextSpan
interner_get(const Interner *interner, uint32 number)
{
	const uint32 *start = &interner->starts[number];

	Assert(number < interner->count);
	return (TextSpan){interner->bytes.data + start[0], (int) (start[1] - start[0])};
}

#endif
