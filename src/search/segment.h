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

typedef struct IndexSegment
{
	int64 id;			   /* 0 for one that is only in memory */
	MemoryContext context; /* holds this and all that hangs on it */
	char *image;
	const SegmentHeader *header;
	bool *has_page; /* NULL if it has them all */
	int64 bytes_read;

	/* A bit for each entry that a later segment has, or that is no more. */
	bits8 *deleted;
	uint32 deleted_count;
	uint64 revision; /* grows when those change */

	/* What sight.c and facets.c keep. */
	List *visibility_cache;
	uint32 *value_numbers;
} IndexSegment;

/* The columns of a row of search_segment. */
enum
{
	SEGMENT_ID,
	SEGMENT_STAMP,
	SEGMENT_BYTES,
	SEGMENT_LIVE,
	SEGMENT_DELETIONS
};

/* An id that no other row of the index has or had, even in a transaction that was rolled back. */
extern int64 index_new_id(void);
extern COMPAT_NORETURN void index_raise_damaged(void);

/* All stored segments, for the active snapshot.  Their pages are read with the one active then. */
extern SqlRows segments_list(void);

/* Each makes a child of the current memory context.  segment_close deletes it. */
extern IndexSegment *segment_open(SqlRow row);
extern IndexSegment *segment_of_image(const SegmentHeader *image);
extern void segment_close(IndexSegment *segment);
extern void segment_read_deletions(IndexSegment *segment, SqlRow row);

/* For the holder of LOCK_INDEX. */
extern void segment_store(const SegmentHeader *image);
extern void segment_store_deletions(const IndexSegment *segment);
extern void segment_delete(int64 id);

/* Mark the entries of these sorted keys dead, and say whether any was not yet. */
extern bool segment_mark_deleted(IndexSegment *segment, const Keys *keys);
extern void segment_add_live_keys(IndexSegment *segment, Keys *keys);

static inline uint32
segment_live(const IndexSegment *segment)
{
	return segment->header->entries - segment->deleted_count;
}

static inline bool
segment_is_deleted(const IndexSegment *segment, uint32 entry)
{
	return (segment->deleted[entry / 8] & (1 << (entry % 8))) != 0;
}

extern void segment_read_pages(IndexSegment *segment, size_t first, size_t last);

static inline const void *
segment_bytes(IndexSegment *segment, SegmentSection section, size_t offset, size_t length)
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
segment_section(IndexSegment *segment, SegmentSection section)
{
	const uint32 *starts = &segment->header->starts[section];

	return segment_bytes(segment, section, 0, starts[1] - starts[0]);
}

#define SEGMENT_ITEM(segment, section, type, number)                                               \
	((const type *) segment_bytes(segment, section, (size_t) (number) * sizeof(type), sizeof(type)))

/* One item of a list (see Section). */
static inline TextSpan
segment_list_item(IndexSegment *segment, SegmentSection list, uint32 number)
{
	const uint32 *start = segment_bytes(segment, list, number * sizeof(uint32), 2 * sizeof(uint32));

	return (TextSpan){segment_bytes(segment, list + 1, start[0], start[1] - start[0]),
					  (int) (start[1] - start[0])};
}

/* The numbers of a set's values. */
static inline const uint32 *
segment_set(IndexSegment *segment, uint32 set, uint32 *count)
{
	TextSpan members = segment_list_item(segment, SECTION_SETS, set);

	*count = members.length / sizeof(uint32);
	return (const uint32 *) members.text;
}

static inline TextSpan
term_word(IndexSegment *segment, const IndexTerm *term)
{
	return (TextSpan){
		segment_bytes(segment, SECTION_TERM_BYTES, term->text, term->length + term->stem_length),
		term->length};
}

/* The groups of all entries, of which at least these may be read. */
extern const FacetSetIds *segment_set_ids(IndexSegment *segment, const uint16 *entries,
										  uint32 count);

/* The numbers that the hash table has for this text, each once.  Some may be there for another. */
extern List *segment_hash_find(IndexSegment *segment, SegmentHashKind kind, TextSpan text);

#endif
