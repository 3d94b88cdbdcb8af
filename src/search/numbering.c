/*
 * numbering.c
 *		Giving each distinct string of bytes a number, from 0 up.
 *
 * Every word of every dataset passes through here, so the slots are small and
 * the strings lie side by side, as a segment stores them.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "search/numbering.h"

#define FIRST_SLOTS 64

typedef struct NumberSlot
{
	uint32 hash; /* 0 while it is free */
	uint32 number;
} NumberSlot;

void
numbering_begin(Numbering *numbering)
{
	*numbering = (Numbering){.starts = palloc0((FIRST_SLOTS / 2 + 1) * sizeof(uint32)),
							 .slots = palloc0(FIRST_SLOTS * sizeof(NumberSlot)),
							 .slot_count = FIRST_SLOTS};
	initStringInfo(&numbering->bytes);
}

static void
grow(Numbering *numbering)
{
	uint32 count = 2 * numbering->slot_count;
	NumberSlot *slots;

	numbering->starts = repalloc(numbering->starts, (count / 2 + 1) * sizeof(uint32));
	slots =
		MemoryContextAllocZero(GetMemoryChunkContext(numbering->slots), count * sizeof(NumberSlot));
	for (uint32 i = 0; i < numbering->slot_count; i++)
	{
		uint32 at = numbering->slots[i].hash;

		if (at == 0)
			continue;
		while (slots[at & (count - 1)].hash != 0)
			at++;
		slots[at & (count - 1)] = numbering->slots[i];
	}
	pfree(numbering->slots);
	numbering->slots = slots;
	numbering->slot_count = count;
}

uint32
numbering_add(Numbering *numbering, Span string)
{
	uint32 hash = hash_bytes((const unsigned char *) string.text, string.length) | 0x80000000;

	if (numbering->count == numbering->slot_count / 2)
		grow(numbering);
	for (uint32 at = hash;; at++)
	{
		NumberSlot *slot = &numbering->slots[at & (numbering->slot_count - 1)];

		if (slot->hash == hash && span_equals(numbered(numbering, slot->number), string))
			return slot->number;
		if (slot->hash == 0)
		{
			appendBinaryStringInfo(&numbering->bytes, string.text, string.length);
			*slot = (NumberSlot){hash, numbering->count++};
			numbering->starts[numbering->count] = numbering->bytes.len;
			return slot->number;
		}
	}
}
