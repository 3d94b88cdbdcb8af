/*
 * segment.h
 *		Storing the segments of the search index, and reading them page by page.
 *
 * format.h has the layout.  The accessors here load the pages that they need, with the snapshot
 * that is active at the time.  Pointers into an image are valid until its segment is closed, or
 * its pages are unloaded.
 */
#ifndef CATALOG_SEGMENT_H
#define CATALOG_SEGMENT_H

#include "base/compat.h"
#include "db/sql.h"
#include "search/format.h"
#include "search/keys.h"

typedef struct IndexSegment
{
	int64 id;			   /* 0 for a segment that is only in this backend's memory */
	MemoryContext context; /* holds this struct and all that belongs to it */
	char *image;
	const SegmentHeader *header;
	bool *has_page;	  /* which pages of the image are loaded; NULL if all are */
	int64 bytes_read; /* the memory of the loaded pages; counts towards catalog.search_cache */

	/* A bitmap of the deleted entries: those that were indexed again, or no longer exist. */
	bits8 *deleted;
	uint32 deleted_count;
	uint64 revision; /* increases whenever the bitmap changes */

	/* Caches that other files attach to the segment. */
	struct VisibilityCache *visibility_cache; /* see visible_entries.c; NULL at first */
	uint32 *value_numbers;	  /* each facet value's number in IndexSnapshot, or NULL */
	bool has_default_filters; /* the next field is set; see filters.c */
	const uint16 *default_filters;
} IndexSegment;

/*
 * The columns of the rows that segments_list returns. The stamp is a random number that is replaced
 * whenever the segment's deletions change, so that a cache can tell that it is outdated.
 */
enum
{
	SEGMENT_ID,
	SEGMENT_STAMP,
	SEGMENT_BYTES,
	SEGMENT_LIVE,
	SEGMENT_DELETIONS
};

/* Return a random, non-zero id for a segment, a stamp or a row of the queue. */
extern int64 index_new_id(void);
extern COMPAT_NORETURN void index_raise_damaged(void);

/* Return the rows of all stored segments that the active snapshot sees. */
extern SqlRows segments_list(void);

/*
 * Open a stored segment, or make one from a copy of an image.  Each gets a child of the current
 * memory context, which segment_close deletes.
 */
extern IndexSegment *segment_open(SqlRow row);
extern IndexSegment *segment_of_image(const SegmentHeader *image);
extern void segment_close(IndexSegment *segment);

/* Give the memory of a segment's loaded pages back to the system, from this section on. */
extern void segment_unload_pages(IndexSegment *segment, SegmentSection first);

/* Replace the segment's bitmap of deleted entries by the stored one. */
extern void segment_read_deletions(IndexSegment *segment, SqlRow row);

/* These write the stored index.  The caller must hold LOCK_INDEX. */
extern void segment_store(const SegmentHeader *image);
extern void segment_store_deletions(const IndexSegment *segment);
extern void segment_delete(int64 id);

/* Mark the entries of these sorted keys deleted, in memory.  Returns whether any was live. */
extern bool segment_mark_deleted(IndexSegment *segment, const EntryKeys *keys);
extern void segment_add_live_keys(IndexSegment *segment, EntryKeys *keys);

/* Return how many entries are not deleted. */
static inline uint32
segment_live(const IndexSegment *segment)
{
	Assert(segment->deleted_count <= segment->header->entries);
	return segment->header->entries - segment->deleted_count;
}

static inline bool
segment_is_deleted(const IndexSegment *segment, uint32 entry)
{
	Assert(entry < PADDED(segment->header->entries));
	return (segment->deleted[entry / 8] & (1 << (entry % 8))) != 0;
}

/* Load those of the pages from "first" to "last" that are not loaded yet. */
extern void segment_read_pages(IndexSegment *segment, size_t first, size_t last);

/* Return a pointer to some bytes of a section, after loading their pages. */
static inline const void *
segment_bytes(IndexSegment *segment, SegmentSection section, size_t offset, size_t length)
{
	size_t start = segment->header->starts[section] + offset;

	Assert(section < SECTION_COUNT);
	Assert(start + length <= segment->header->starts[section + 1]);
	if (segment->has_page != NULL && length > 0)
	{
		size_t first = start / PAGE_BYTES;
		size_t last = (start + length - 1) / PAGE_BYTES;

		if (first != last || !segment->has_page[first])
			segment_read_pages(segment, first, last);
	}
	return segment->image + start;
}

/* Load and return a whole section. */
static inline const void *
segment_section(IndexSegment *segment, SegmentSection section)
{
	const uint32 *starts = &segment->header->starts[section];

	return segment_bytes(segment, section, 0, starts[1] - starts[0]);
}

/* Return a pointer to one item of a section that is an array. */
#define SEGMENT_ITEM(segment, section, type, number)                                               \
	((const type *) segment_bytes(segment, section, (size_t) (number) * sizeof(type), sizeof(type)))

/* Return one item of a list.  "list" is the section that has the offsets. */
static inline TextSpan
segment_list_item(IndexSegment *segment, SegmentSection list, uint32 number)
{
	const uint32 *start = segment_bytes(segment, list, number * sizeof(uint32), 2 * sizeof(uint32));

	Assert(list == SECTION_NAMES || list == SECTION_VALUES || list == SECTION_SETS ||
		   list == SECTION_BUCKETS);
	Assert(start[0] <= start[1]);
	return (TextSpan){segment_bytes(segment, list + 1, start[0], start[1] - start[0]),
					  (int) (start[1] - start[0])};
}

/* Return the numbers of the facet values in a set. */
static inline const uint32 *
segment_set(IndexSegment *segment, uint32 set, uint32 *count)
{
	TextSpan members = segment_list_item(segment, SECTION_SETS, set);

	Assert(set < segment->header->sets);
	Assert(PointerIsAligned(members.text, uint32) && members.length % sizeof(uint32) == 0);
	*count = members.length / sizeof(uint32);
	return (const uint32 *) members.text;
}

/* Return a term's word.  Its stem, which follows it, is loaded too. */
static inline TextSpan
term_word(IndexSegment *segment, const IndexTerm *term)
{
	return (TextSpan){
		segment_bytes(segment, SECTION_TERM_BYTES, term->text, term->length + term->stem_length),
		term->length};
}

/* Return the array of all entries' set ids.  Only the items of the given entries may be read. */
extern const FacetSetIds *segment_set_ids(IndexSegment *segment, const uint16 *entries,
										  uint32 count);

/*
 * Return the distinct term or entry numbers that the hash table has for a text, ascending.  The
 * caller must recheck them, since another text may have the same hash.
 */
extern List *segment_hash_find(IndexSegment *segment, SegmentHashKind kind, TextSpan text);

#endif
