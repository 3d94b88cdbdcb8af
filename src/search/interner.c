/*
 * interner.c
 *		Interning byte strings: each distinct string gets a number, counting from 0.
 *
 * Every word of every dataset passes through here, which is why this is not a simplehash.  A
 * slot holds all the bytes of a short string, so finding a word touches one cache line and calls
 * neither a hash function nor memcmp.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/memutils.h"

#include "search/interner.h"

#define FIRST_SLOTS 64

/* A string of up to this length is identified by its slot alone. */
#define SHORT_BYTES 16

typedef struct InternerSlot
{
	uint64 ends[2]; /* the string's first and last bytes, which may overlap */
	uint32 hash;	/* 0 in a free slot; the top five bits encode a short string's length */
	uint32 number;
} InternerSlot;

void
interner_init(Interner *interner)
{
	*interner = (Interner){.starts = palloc0((FIRST_SLOTS / 2 + 1) * sizeof(uint32)),
						   .slots = palloc0(FIRST_SLOTS * sizeof(InternerSlot)),
						   .slot_count = FIRST_SLOTS};
	initStringInfo(&interner->bytes);
}

/* Double the hash table, and the capacity of "starts" with it. */
static void
grow(Interner *interner)
{
	uint32 count = 2 * interner->slot_count;
	InternerSlot *slots;

	interner->starts = repalloc(interner->starts, (count / 2 + 1) * sizeof(uint32));
	slots = MemoryContextAllocZero(GetMemoryChunkContext(interner->slots),
								   count * sizeof(InternerSlot));
	for (uint32 i = 0; i < interner->slot_count; i++)
	{
		uint32 at = interner->slots[i].hash;

		if (at == 0)
			continue;
		while (slots[at & (count - 1)].hash != 0)
			at++;
		slots[at & (count - 1)] = interner->slots[i];
	}
	pfree(interner->slots);
	interner->slots = slots;
	interner->slot_count = count;
}

/*
 * Compute the "ends" and the hash of a string. For a string of up to SHORT_BYTES, the ends cover
 * every byte, so they and the length identify it. The two large constants are odd multipliers that
 * mix the bits. The length goes into the hash plus one, so that no hash is 0.
 */
static inline InternerSlot
slot_for(TextSpan string)
{
	const unsigned char *bytes = (const unsigned char *) string.text;
	InternerSlot slot = {0};
	uint32 halves[2];
	uint64 mixed;

	if (string.length >= 8)
	{
		memcpy(&slot.ends[0], bytes, 8);
		memcpy(&slot.ends[1], bytes + string.length - 8, 8);
	}
	else if (string.length >= 4)
	{
		memcpy(&halves[0], bytes, 4);
		memcpy(&halves[1], bytes + string.length - 4, 4);
		slot.ends[0] = (uint64) halves[0] << 32 | halves[1];
	}
	else if (string.length > 0)
		slot.ends[0] = bytes[0] << 16 | bytes[string.length / 2] << 8 | bytes[string.length - 1];

	mixed = slot.ends[0] * UINT64CONST(0x9E3779B97F4A7C15);
	mixed = (mixed ^ mixed >> 32 ^ slot.ends[1]) * UINT64CONST(0xD6E8FEB86659FD93);
	slot.hash =
		string.length > SHORT_BYTES ? hash_bytes(bytes, string.length) : (uint32) (mixed >> 32);
	slot.hash = slot.hash >> 5 | (uint32) (Min(string.length, SHORT_BYTES + 1) + 1) << 27;
	return slot;
}

uint32
interner_add(Interner *interner, TextSpan string)
{
	InternerSlot wanted = slot_for(string);

	if (interner->count == interner->slot_count / 2)
		grow(interner);
	Assert(wanted.hash != 0 && interner->count < interner->slot_count / 2);
	for (uint32 at = wanted.hash;; at++)
	{
		InternerSlot *slot = &interner->slots[at & (interner->slot_count - 1)];

		if (slot->hash == wanted.hash && slot->ends[0] == wanted.ends[0] &&
			slot->ends[1] == wanted.ends[1] &&
			(string.length <= SHORT_BYTES ||
			 span_equals(interner_get(interner, slot->number), string)))
			return slot->number;
		if (slot->hash == 0)
		{
			appendBinaryStringInfo(&interner->bytes, string.text, string.length);
			wanted.number = interner->count++;
			interner->starts[interner->count] = interner->bytes.len;
			*slot = wanted;
			return slot->number;
		}
	}
}
