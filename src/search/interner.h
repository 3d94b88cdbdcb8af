/*
 * numbering.h
 *		Giving each distinct string of bytes a number, from 0 up.
 */
#ifndef CATALOG_INTERNER_H
#define CATALOG_INTERNER_H

#include "lib/stringinfo.h"

#include "search/words.h"

/* It lives, and grows, in the context in which it began. */
typedef struct Interner
{
	uint32 count;
	StringInfoData bytes; /* the strings, one after another */
	uint32 *starts;		  /* of each of them there, and the end of the last */
	struct InternerSlot *slots;
	uint32 slot_count;
} Interner;

extern void interner_init(Interner *interner);

/* A string that is new gets the number "count", and is copied. */
extern uint32 interner_add(Interner *interner, TextSpan string);

/* Valid until the next string is added. */
static inline TextSpan
interner_get(const Interner *interner, uint32 number)
{
	const uint32 *start = &interner->starts[number];

	return (TextSpan){interner->bytes.data + start[0], (int) (start[1] - start[0])};
}

#endif
