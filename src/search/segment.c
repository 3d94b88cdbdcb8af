/*
 * segment.c
 *		Storing the segments of the search index, and reading them page by page.
 *
 * A stored segment is one row of search_segment, and a row of search_page for each page.
 * Opening it maps address space for the whole image, but the operating system provides memory only
 * for the pages that are loaded. The space does not come from palloc, because malloc would keep a
 * freed image's memory and make it the unloaded part of the next one.
 */
#include "postgres.h"

#include <sys/mman.h>
#include <unistd.h>

#include "common/pg_prng.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "db/loader.h"
#include "db/locks.h"
#include "db/lookup.h"
#include "search/segment.h"

#define BITMAP_BYTES(segment) (PADDED((segment)->header->entries) / 8)

/*
 * Ids are random because backends cache segments by id.  A sequence would start again after DROP
 * EXTENSION, and repeat ids that are still cached.
 */
int64
index_new_id(void)
{
	return (int64) (pg_prng_uint64(&pg_global_prng_state) | 1);
}

SqlRows
segments_list(void)
{
	return lookup_all("search_segment", LOOKUP_COLUMNS("id", "stamp", "bytes", "live", "dead"));
}

void
index_raise_damaged(void)
{
	ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("the search index is damaged"),
			errhint("Call catalog_reindex()."));
}

/* Return how many pages an image of this size has room for. */
static size_t
page_count(size_t bytes)
{
	return bytes / PAGE_BYTES + 1;
}

/*
 * Return about how much memory loading a page adds.  Its two ends lie inside pages of the operating
 * system, which it shares with its neighbours.
 */
static int64
memory_for_page(const IndexSegment *segment, size_t number)
{
	int neighbours = (number > 0 && segment->has_page[number - 1]) + segment->has_page[number + 1];

	return PAGE_BYTES + (1 - neighbours) * sysconf(_SC_PAGESIZE);
}

static void
read_page(IndexSegment *segment, Lookup *pages, size_t number)
{
	const bytea *page = NULL;

	Assert(number == 0 || number * PAGE_BYTES < segment->header->starts[SECTION_COUNT]);
	if (lookup_find(pages, Int64GetDatum(segment->id), Int32GetDatum((int32) number)))
		page = DatumGetByteaPP(pages->values[0]);
	if (page == NULL || VARSIZE_ANY_EXHDR(page) > PAGE_BYTES)
		index_raise_damaged();
	memcpy(segment->image + number * PAGE_BYTES, VARDATA_ANY(page), VARSIZE_ANY_EXHDR(page));
	segment->has_page[number] = true;
	segment->bytes_read += memory_for_page(segment, number);
}

void
segment_read_pages(IndexSegment *segment, size_t first, size_t last)
{
	while (first <= last && segment->has_page[first])
		first++;
	if (first <= last)
	{
		static const char *const columns[] = {"bytes", NULL};
		Lookup pages;

		lookup_init(&pages, "search_page", "search_page_pkey", 2, columns);
		for (; first <= last; first++)
		{
			if (!segment->has_page[first])
				read_page(segment, &pages, first);
		}
		lookup_close(&pages);
	}
}

/* Allocate a segment, without an image, in a context of its own. */
static IndexSegment *
new_segment(void)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog segment", ALLOCSET_SMALL_SIZES);
	IndexSegment *segment = MemoryContextAllocZero(context, sizeof(IndexSegment));

	segment->context = context;
	return segment;
}

/* The address space of a stored segment's image. */
typedef struct ImageMapping
{
	MemoryContextCallback callback;
	void *start;
	size_t length;
} ImageMapping;

static void
unmap_image(void *argument)
{
	const ImageMapping *mapping = argument;

	munmap(mapping->start, mapping->length);
}

/* Map address space that lasts as long as the memory context. */
static char *
map_image(MemoryContext context, size_t length)
{
	ImageMapping *mapping = MemoryContextAlloc(context, sizeof(ImageMapping));
	void *start = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY),
				errmsg("could not map %zu bytes for the search index: %m", length));
	*mapping = (ImageMapping){{.func = unmap_image, .arg = mapping}, start, length};
	MemoryContextRegisterResetCallback(context, &mapping->callback);

#ifdef MADV_NOHUGEPAGE
	/* With transparent huge pages, loading one page would take 2 MB. */
	(void) madvise(start, length, MADV_NOHUGEPAGE);
#endif
	return start;
}

IndexSegment *
segment_open(SqlRow row)
{
	size_t bytes = (uint32) row_int4(row, SEGMENT_BYTES);
	size_t pages = page_count(bytes);
	IndexSegment *segment = new_segment();

	segment->id = row_int8(row, SEGMENT_ID);
	segment->image = map_image(segment->context, pages * PAGE_BYTES);
	segment->header = (SegmentHeader *) segment->image;

	/* The extra item lets memory_for_page look at the page after the last. */
	segment->has_page = MemoryContextAllocZero(segment->context, pages + 1);
	segment_read_pages(segment, 0, 0);
	if (segment->header->starts[SECTION_COUNT] != bytes ||
		segment->header->entries > SEGMENT_ENTRIES)
		index_raise_damaged();
	segment->deleted = MemoryContextAlloc(segment->context, BITMAP_BYTES(segment));
	segment_read_deletions(segment, row);
	return segment;
}

void
segment_unload_pages(IndexSegment *segment, SegmentSection first)
{
	size_t pages = page_count(segment->header->starts[SECTION_COUNT]);

	/* The page in which the section starts is kept, so the header always is. */
	size_t kept_pages = page_count(segment->header->starts[first]);
	size_t kept_bytes = TYPEALIGN(sysconf(_SC_PAGESIZE), kept_pages * PAGE_BYTES);

	if (segment->has_page == NULL)
		return;
	for (size_t i = kept_pages; i < pages; i++)
	{
		if (segment->has_page[i])
			segment->bytes_read -= memory_for_page(segment, i);
		segment->has_page[i] = false;
	}
	Assert(segment->bytes_read > 0);
	if (pages * PAGE_BYTES > kept_bytes)
		(void) madvise(segment->image + kept_bytes, pages * PAGE_BYTES - kept_bytes, MADV_DONTNEED);
}

void
segment_read_deletions(IndexSegment *segment, SqlRow row)
{
	const bytea *deleted = DatumGetByteaPP(row_datum(row, SEGMENT_DELETIONS));

	memset(segment->deleted, 0, BITMAP_BYTES(segment));
	memcpy(segment->deleted, VARDATA_ANY(deleted),
		   Min(VARSIZE_ANY_EXHDR(deleted), BITMAP_BYTES(segment)));
	segment->deleted_count = pg_popcount((char *) segment->deleted, (int) BITMAP_BYTES(segment));
	segment->revision++;
}

IndexSegment *
segment_of_image(const SegmentHeader *image)
{
	IndexSegment *segment = new_segment();

	segment->image = MemoryContextAllocHuge(segment->context, image->starts[SECTION_COUNT]);
	Assert(PointerIsAligned(segment->image, int64));
	segment->header = (SegmentHeader *) segment->image;
	memcpy(segment->image, image, image->starts[SECTION_COUNT]);
	segment->deleted = MemoryContextAllocZero(segment->context, BITMAP_BYTES(segment));
	segment->revision = 1;
	return segment;
}

void
segment_close(IndexSegment *segment)
{
	MemoryContextDelete(segment->context);
}

/* Make a bytea argument in "buffer", which must hold VARHDRSZ + length bytes. */
static SqlArg
arg_bytes(bytea *buffer, const void *bytes, size_t length)
{
	SET_VARSIZE(buffer, VARHDRSZ + length);
	memcpy(VARDATA(buffer), bytes, length);
	return arg_datum(BYTEAOID, PointerGetDatum(buffer));
}

void
segment_store(const SegmentHeader *image)
{
	uint32 bytes = image->starts[SECTION_COUNT];
	bytea *buffer = palloc(VARHDRSZ + PAGE_BYTES);
	int64 id = index_new_id();
	RowLoader *pages = loader_begin("search_page", LOOKUP_COLUMNS("segment_id", "number", "bytes"));

	Assert(lock_is_held_by_me(LOCK_INDEX, 0));
	for (uint32 at = 0; at < bytes; at += PAGE_BYTES)
		loader_insert(pages, arg_int8(id), arg_int4((int32) (at / PAGE_BYTES)),
					  arg_bytes(buffer, (const char *) image + at, Min(bytes - at, PAGE_BYTES)));
	loader_end(pages);
	sql_exec(
		"INSERT INTO catalog_store.search_segment (id, stamp, bytes, entries, live) VALUES ($1, $1, $2, $3, $3)",
		arg_int8(id), arg_int4((int32) bytes), arg_int4((int32) image->entries));
}

void
segment_store_deletions(const IndexSegment *segment)
{
	Assert(lock_is_held_by_me(LOCK_INDEX, 0) && segment->id != 0);
	sql_exec(
		"UPDATE catalog_store.search_segment SET stamp = $2, live = $3, dead = $4 WHERE id = $1",
		arg_int8(segment->id), arg_int8(index_new_id()), arg_int4((int32) segment_live(segment)),
		arg_bytes(palloc(VARHDRSZ + BITMAP_BYTES(segment)), segment->deleted,
				  BITMAP_BYTES(segment)));
}

void
segment_delete(int64 id)
{
	Assert(lock_is_held_by_me(LOCK_INDEX, 0));
	sql_exec("WITH pages AS (DELETE FROM catalog_store.search_page WHERE segment_id = $1) "
			 "DELETE FROM catalog_store.search_segment WHERE id = $1",
			 arg_int8(id));
}

/* Return the first entry, from "low" on, whose key is not less than this one. */
static uint32
find_key(IndexSegment *segment, uint32 low, int64 key)
{
	uint32 high = segment->header->entries;

	while (low < high)
	{
		uint32 middle = (low + high) / 2;

		if (*SEGMENT_ITEM(segment, SECTION_KEYS, int64, middle) < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool
segment_mark_deleted(IndexSegment *segment, const EntryKeys *keys)
{
	uint32 deleted_before = segment->deleted_count;
	uint32 entry = 0;

	Assert(keys_are_sorted(keys));
	if (keys->count == 0 || keys->items[keys->count - 1] < segment->header->first_key)
		return false;
	for (int64 i = 0; i < keys->count && keys->items[i] <= segment->header->last_key; i++)
	{
		if (keys->items[i] < segment->header->first_key)
			continue;
		entry = find_key(segment, entry, keys->items[i]);
		Assert(entry < segment->header->entries);
		if (*SEGMENT_ITEM(segment, SECTION_KEYS, int64, entry) != keys->items[i] ||
			segment_is_deleted(segment, entry))
			continue;
		segment->deleted[entry / 8] |= 1 << (entry % 8);
		segment->deleted_count++;
		segment->revision++;
	}
	return segment->deleted_count > deleted_before;
}

void
segment_add_live_keys(IndexSegment *segment, EntryKeys *keys)
{
	const int64 *own = segment_section(segment, SECTION_KEYS);

	for (uint32 i = 0; i < segment->header->entries; i++)
	{
		if (!segment_is_deleted(segment, i))
			keys_add(keys, own[i]);
	}
}

const FacetSetIds *
segment_set_ids(IndexSegment *segment, const uint16 *entries, uint32 count)
{
	/* With more entries than the section has pages, it is cheaper to load all of it. */
	if (count > segment->header->entries * sizeof(FacetSetIds) / PAGE_BYTES)
		return segment_section(segment, SECTION_SET_IDS);
	for (uint32 i = 0; i < count; i++)
		(void) SEGMENT_ITEM(segment, SECTION_SET_IDS, FacetSetIds, entries[i]);

	/* The loop has loaded the pages of these entries. A length of 0 loads nothing more. */
	return segment_bytes(segment, SECTION_SET_IDS, 0, 0);
}

List *
segment_hash_find(IndexSegment *segment, SegmentHashKind kind, TextSpan text)
{
	uint32 hash = segment_hash(kind, text);
	TextSpan bucket =
		segment_list_item(segment, SECTION_BUCKETS, hash & (segment->header->buckets - 1));
	const SegmentHashItem *hash_items = (const SegmentHashItem *) bucket.text;
	List *numbers = NIL;

	Assert(PointerIsAligned(hash_items, uint32) && bucket.length % sizeof(SegmentHashItem) == 0);
	for (size_t i = 0; i < bucket.length / sizeof(SegmentHashItem); i++)
	{
		/* A word that contains one gram twice has two items, which are next to each other. */
		if (hash_items[i].hash == hash &&
			(numbers == NIL || llast_int(numbers) != (int) hash_items[i].number))
			numbers = lappend_int(numbers, (int) hash_items[i].number);
	}
	return numbers;
}
