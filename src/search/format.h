/*
 * format.h
 *		The layout of a segment of the search index.
 *
 * A segment indexes up to 65,536 entries, numbered from 0 in the order of their keys, and never
 * changes.  Its "image" is one block of bytes in the machine's byte order: a header, followed by
 * the sections below.  A search reads the image in place, without decoding it.  The image is
 * stored in pages, so that a backend loads only those that its queries touch.
 *
 * segment_builder.c writes this layout, and segment.h has the functions that read it.
 *
 * An entry is one dataset, definition or page. A "term" is a distinct word, and its "postings" say
 * which entries have it. README.md describes the index as a whole.
 */
#ifndef CATALOG_FORMAT_H
#define CATALOG_FORMAT_H

#include "common/hashfn.h"

#include "search/words.h"

/* Raise this when the layout or the splitting of words changes, so that indexes are rebuilt. */
#define INDEX_FORMAT 7

/* The most entries in one segment, so that an entry's number fits a uint16. */
#define SEGMENT_ENTRIES 65536

/* The size of a stored page: as much as fits one row of search_page without TOAST. */
#define PAGE_BYTES (BLCKSZ - 96)

/* The sections of an image, in order.  Each starts at a multiple of 8 bytes. */
typedef enum SegmentSection
{
	/* These are arrays with one item for each entry. */
	SECTION_KEYS,		  /* int64, ascending */
	SECTION_STATES,		  /* uint8: STATE_PRESENT or STATE_REMOVED */
	SECTION_FEATURES,	  /* EntryFeatures */
	SECTION_SCORE_BOUNDS, /* uint8: an upper bound of the static score */
	SECTION_SET_IDS,	  /* FacetSetIds */

	/*
	 * These pairs are lists of items that vary in length.  The first section of a pair has the
	 * uint32 offset of each item in the second, and then the end of the last item.
	 */
	SECTION_VALUES, /* the distinct facet values */
	SECTION_VALUE_BYTES,
	SECTION_SETS, /* the distinct sets of facet values, as arrays of uint32 value numbers */
	SECTION_SET_BYTES,
	SECTION_BUCKETS, /* the hash table's buckets, as arrays of SegmentHashItem */
	SECTION_BUCKET_BYTES,
	SECTION_NAMES, /* for each entry, a dataset's reference or a definition's name */
	SECTION_NAME_BYTES,

	SECTION_ROWS, /* EntryRows for each entry */

	/* The term dictionary and the postings. */
	SECTION_TERMS, /* an IndexTerm for each distinct word, in no order */
	SECTION_TERM_BYTES,
	SECTION_POSTINGS,
	SECTION_COUNT
} SegmentSection;

/*
 * Most searches read the same pages of the sections before this one.  Of the others, a search reads
 * only a few pages, which depend on its words.
 */
#define FIRST_SELDOM_READ_SECTION SECTION_BUCKET_BYTES

/*
 * Whether an entry's dataset is still in its source. searched() in match.c needs these to be the
 * top two bits.
 */
#define STATE_PRESENT 0x80
#define STATE_REMOVED 0x40

/* The totals that BM25 needs for a set of entries.  The body is all text except the name. */
typedef struct CorpusStats
{
	int64 entries;
	int64 name_words;
	int64 body_words;
} CorpusStats;

/* A ranking factor between 0 and 1 is stored as an integer between 0 and this. */
#define FACTOR_STEPS 200

#define MAX_NAME_WORDS 127

/* What ranking needs to know about an entry, apart from its words. */
typedef struct EntryFeatures
{
	uint16 body_words;
	uint16 changed_day; /* days since 2000-01-01 in UTC; 0 if unknown */
	uint8 name_words;
	uint8 popularity; /* these three factors are in FACTOR_STEPS */
	uint8 quality;
	uint8 completeness;
} EntryFeatures;

/* An entry's facet values, as the numbers of two sets in SECTION_SETS.  See SearchEntry. */
typedef struct FacetSetIds
{
	uint16 location;
	uint16 curated;
} FacetSetIds;

/* The start of an image. */
typedef struct SegmentHeader
{
	uint32 entries; /* these five are counts */
	uint32 terms;
	uint32 values;
	uint32 sets;
	uint32 buckets;					  /* a power of two */
	uint32 starts[SECTION_COUNT + 1]; /* each section's offset, and then the image's size */
	int64 first_key;
	int64 last_key;
	CorpusStats stats[2]; /* of the present entries, and of the removed ones */
} SegmentHeader;

StaticAssertDecl(sizeof(SegmentHeader) % 8 == 0, "sections must start at multiples of 8");
StaticAssertDecl(sizeof(SegmentHeader) <= PAGE_BYTES, "the header must fit the first page");
StaticAssertDecl(SEGMENT_ENTRIES - 1 <= PG_UINT16_MAX, "an entry's number must fit a uint16");

/*
 * A word in the term dictionary.
 *
 * Terms are whole words, not stems.  Prefixes and corrections are therefore compared with real
 * words, and a word's postings tell whether it occurs in any entry that the caller may see.
 *
 * Dense postings are one code for every entry of the segment, with 0 where the word is absent.
 * Sparse postings are "count" ascending uint16 entry numbers, followed by their "count" codes.
 */
typedef struct IndexTerm
{
	uint32 text;	 /* offset in SECTION_TERM_BYTES of the word, which its stem follows */
	uint32 postings; /* offset in SECTION_POSTINGS */
	uint32 count;	 /* how many entries have the word */
	uint32 letters;	 /* see letters_of */
	uint8 length;
	uint8 stem_length;
	bool is_in_names; /* it occurs in the name of an entry or of a column */
	bool is_dense;
} IndexTerm;

StaticAssertDecl(MAX_WORD_BYTES <= PG_UINT8_MAX, "a word's length must fit a uint8");

/*
 * A posting's code is one byte that says where and how often a word occurs in an entry. Two flags
 * say that it is in the entry's name, and in a column's name. The low six bits are a weight, to
 * which each occurrence outside the entry's name adds 1 to 4, depending on its field (see
 * field_codes in segment_builder.c). Ranking takes half the weight as the term frequency. A stored
 * code with CODE_IN_COLUMN therefore always has some weight.
 */
#define CODE_IN_NAME 0x80
#define CODE_IN_COLUMN 0x40
#define CODE_WEIGHT 0x3F

/*
 * The codes that a search gives to a word which it finds only inside a longer one, as "order" in
 * "preorders". They cannot be mistaken for stored codes, because they have CODE_IN_COLUMN without
 * any weight.
 */
#define CODE_INSIDE_COLUMN CODE_IN_COLUMN
#define CODE_INSIDE_NAME (CODE_IN_NAME | CODE_IN_COLUMN)

/* Combine two codes for one entry: join their flags, and add their weights up to the maximum. */
static inline uint8
code_sum(uint8 a, uint8 b)
{
	int weight = (a & CODE_WEIGHT) + (b & CODE_WEIGHT);

	return ((a | b) & ~CODE_WEIGHT) | Min(weight, CODE_WEIGHT);
}

/* Arrays with one byte for each entry are read eight bytes at a time, so they are zero-padded. */
#define PADDED(entries) TYPEALIGN(8, entries)

/* A segment has one hash table, which serves three kinds of lookup. */
typedef enum SegmentHashKind
{
	HASHED_STEM, /* from a stem to the terms that have it */
	HASHED_GRAM, /* from GRAM_BYTES bytes to the terms in names that contain them */
	HASHED_NAME	 /* from a lower-case name to the entries that have it */
} SegmentHashKind;

/* An item of the hash table.  The hashed text is not stored, so readers must recheck. */
typedef struct SegmentHashItem
{
	uint32 hash;
	uint32 number; /* of a term, or for HASHED_NAME of an entry */
} SegmentHashItem;

/*
 * A "gram" is a run of GRAM_BYTES bytes in a word. A word is searched for inside other words, by
 * its first and last grams, if it has at least GRAM_BYTES bytes. The other word must be at least
 * INSIDE_MARGIN bytes longer.
 */
#define GRAM_BYTES 4
#define INSIDE_MARGIN 2

/* Hash a text for the hash table.  The top two bits hold the kind. */
static inline uint32
segment_hash(SegmentHashKind kind, TextSpan text)
{
	return hash_bytes((const unsigned char *) text.text, text.length) >> 2 | (uint32) kind << 30;
}

/*
 * Return a 32-bit signature with one bit for each letter that occurs, whatever its ASCII case.
 * Comparing signatures rules out most words before their text is compared.
 */
static inline uint32
letters_of(TextSpan word)
{
	uint32 letters = 0;

	for (int i = 0; i < word.length; i++)
		letters |= 1U << (word.text[i] & 31);
	return letters;
}

#endif
