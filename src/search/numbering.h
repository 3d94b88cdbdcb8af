/*
 * numbering.h
 *		Giving each distinct string of bytes a number, from 0 up.
 */
#ifndef CATALOG_NUMBERING_H
#define CATALOG_NUMBERING_H

#include "lib/stringinfo.h"

#include "search/words.h"

/* It lives, and grows, in the context in which it began. */
typedef struct Numbering
{
	uint32 count;
	StringInfoData bytes; /* the strings, one after another */
	uint32 *starts;		  /* of each of them there, and the end of the last */
	struct NumberSlot *slots;
	uint32 slot_count;
} Numbering;

extern void numbering_begin(Numbering *numbering);

/* A string that is new gets the number "count", and is copied. */
extern uint32 numbering_add(Numbering *numbering, Span string);

/* Valid until the next string is added. */
static inline Span
numbered(const Numbering *numbering, uint32 number)
{
	const uint32 *start = &numbering->starts[number];

	return (Span){numbering->bytes.data + start[0], (int) (start[1] - start[0])};
}

#endif
