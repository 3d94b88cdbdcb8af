/*
 * segment.h
 *		Storing a segment, and reading it page by page.
 */
#ifndef CATALOG_SEGMENT_H
#define CATALOG_SEGMENT_H

#include "base/compat.h"
#include "db/sql.h"
#include "search/format.h"
#include "search/keys.h"

typedef struct Segment
{
	int64 id;			   /* 0 for one that is only in memory */
	MemoryContext context; /* holds this and all that hangs on it */
	char *image;
	const Header *header;
	bool *has_page; /* NULL if it has them all */
	int64 bytes_read;

	/* A bit for each entry that a later segment has, or that is no more. */
	bits8 *dead;
	uint32 dead_count;
	uint64 revision; /* grows when those change */

	/* What sight.c and facets.c keep. */
	List *sights;
	uint32 *value_numbers;
} Segment;

/* The columns of a row of search_segment. */
enum
{
	SEGMENT_ID,
	SEGMENT_STAMP,
	SEGMENT_BYTES,
	SEGMENT_LIVE,
	SEGMENT_DEAD
};

/* An id that no other row of the index has or had, even in a transaction that was rolled back. */
extern int64 index_new_id(void);
extern COMPAT_NORETURN void index_raise_damaged(void);

/* All stored segments, for the active snapshot.  Their pages are read with the one active then. */
extern SqlRows segments_list(void);

/* Each makes a child of the current memory context.  segment_close deletes it. */
extern Segment *segment_open(SqlRow row);
extern Segment *segment_of_image(const Header *image);
extern void segment_close(Segment *segment);
extern void segment_read_dead(Segment *segment, SqlRow row);

/* For the holder of LOCK_INDEX. */
extern void segment_store(const Header *image);
extern void segment_store_dead(const Segment *segment);
extern void segment_delete(int64 id);

/* Mark the entries of these sorted keys dead, and say whether any was not yet. */
extern bool segment_kill(Segment *segment, const Keys *keys);
extern void segment_add_live_keys(Segment *segment, Keys *keys);

static inline uint32
segment_live(const Segment *segment)
{
	return segment->header->entries - segment->dead_count;
}

static inline bool
segment_is_dead(const Segment *segment, uint32 entry)
{
	return (segment->dead[entry / 8] & (1 << (entry % 8))) != 0;
}

extern void segment_read_pages(Segment *segment, size_t first, size_t last);

static inline const void *
segment_bytes(Segment *segment, Section section, size_t offset, size_t length)
{
	size_t start = segment->header->starts[section] + offset;

	if (segment->has_page != NULL && length > 0)
	{
		size_t first = start / PAGE_BYTES;
		size_t last = (start + length - 1) / PAGE_BYTES;

		if (first != last || !segment->has_page[first])
			segment_read_pages(segment, first, last);
	}
	return segment->image + start;
}

static inline const void *
segment_section(Segment *segment, Section section)
{
	const uint32 *starts = &segment->header->starts[section];

	return segment_bytes(segment, section, 0, starts[1] - starts[0]);
}

#define SEGMENT_ITEM(segment, section, type, number)                                               \
	((const type *) segment_bytes(segment, section, (size_t) (number) * sizeof(type), sizeof(type)))

/* One item of a list (see Section). */
static inline Span
segment_listed(Segment *segment, Section list, uint32 number)
{
	const uint32 *start = segment_bytes(segment, list, number * sizeof(uint32), 2 * sizeof(uint32));

	return (Span){segment_bytes(segment, list + 1, start[0], start[1] - start[0]),
				  (int) (start[1] - start[0])};
}

/* The numbers of a set's values. */
static inline const uint32 *
segment_set(Segment *segment, uint32 set, uint32 *count)
{
	Span members = segment_listed(segment, SECTION_SETS, set);

	*count = members.length / sizeof(uint32);
	return (const uint32 *) members.text;
}

static inline Span
term_word(Segment *segment, const Term *term)
{
	return (Span){
		segment_bytes(segment, SECTION_TERM_BYTES, term->text, term->length + term->stem_length),
		term->length};
}

/* The groups of all entries, of which at least these may be read. */
extern const Groups *segment_groups(Segment *segment, const uint16 *entries, uint32 count);

/* The numbers that the hash table has for this text, each once.  Some may be there for another. */
extern List *segment_follow(Segment *segment, Lead lead, Span text);

#endif
