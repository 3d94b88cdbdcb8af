/*
 * places.c
 *		Where this process last found the row of each node.
 */
#include "postgres.h"

#include "lineage/places.h"

#define SETS 65536
#define WAYS 4

typedef struct Place
{
	uint16 tag;
	ItemPointerData row;
} Place;

/* 2 MiB, of which a process pays only for the pages that it writes.  An id is a hash already. */
static Place places[SETS][WAYS];

/* The entry of this id, or else a free one, or else the one to give up. */
static Place *
entry_for(int64 id, uint16 *tag)
{
	uint64 bits = (uint64) id;
	Place *set = places[bits % SETS];

	*tag = (uint16) (bits >> 48);
	for (int i = 0; i < WAYS; i++)
	{
		if (set[i].tag == *tag || !ItemPointerIsValid(&set[i].row))
			return &set[i];
	}
	return &set[*tag % WAYS];
}

ItemPointer
place_of(int64 id)
{
	uint16 tag;
	Place *entry = entry_for(id, &tag);

	return entry->tag == tag && ItemPointerIsValid(&entry->row) ? &entry->row : NULL;
}

void
place_note(int64 id, ItemPointerData place)
{
	uint16 tag;
	Place *entry = entry_for(id, &tag);

	*entry = (Place){tag, place};
}
