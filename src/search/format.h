/*
 * format.h
 *		How a segment is laid out.
 *
 * A segment indexes up to 65,536 entries, numbered in the order of their keys, and
 * never changes.  It is one image in the machine's byte order, searched as it lies.
 * The image is stored in pages, so a backend reads only those that its queries touch.
 */
#ifndef CATALOG_FORMAT_H
#define CATALOG_FORMAT_H

#include "common/hashfn.h"

#include "search/words.h"

/* Raise it when the layout or the splitting of words changes: the index is then built anew. */
#define INDEX_FORMAT 4

#define SEGMENT_ENTRIES 65536

/* What fits a row that is not toasted. */
#define PAGE_BYTES (BLCKSZ - 96)

typedef enum SegmentSection
{
	SECTION_KEYS,		  /* int64 for each entry */
	SECTION_STATES,		  /* a byte for each entry: STATE_PRESENT or STATE_REMOVED */
	SECTION_FEATURES,	  /* Traits for each entry */
	SECTION_SCORE_BOUNDS, /* a byte for each entry: see prior.h */
	SECTION_SET_IDS,	  /* Groups for each entry */

	/* Each of these lists has uint32 offsets into the section that follows it. */
	SECTION_NAMES, /* for each entry: a dataset's reference, or a definition's name */
	SECTION_NAME_BYTES,
	SECTION_VALUES, /* of facets */
	SECTION_VALUE_BYTES,
	SECTION_SETS, /* each has the uint32 numbers of some values */
	SECTION_SET_BYTES,
	SECTION_BUCKETS, /* each has the Signposts whose hashes end in its number */
	SECTION_BUCKET_BYTES,

	SECTION_TERMS, /* a Term for each distinct word */
	SECTION_TERM_BYTES,
	SECTION_POSTINGS,
	SECTION_COUNT
} SegmentSection;

#define STATE_PRESENT 0x80
#define STATE_REMOVED 0x40

/* What BM25 needs to know of a set of entries. */
typedef struct CorpusStats
{
	int64 entries;
	int64 name_words;
	int64 body_words;
} CorpusStats;

/* A factor is stored as so many parts of this. */
#define FACTOR_STEPS 200

#define MAX_NAME_WORDS 127

typedef struct EntryFeatures
{
	uint16 body_words;
	uint16 changed_day; /* from 2000-01-01 in UTC; 0 if unknown */
	uint8 name_words : 7;
	uint8 is_curated : 1;
	uint8 popularity;
	uint8 quality;
	uint8 completeness;
} EntryFeatures;

/* The two sets of facets' values that an entry has. */
typedef struct FacetSetIds
{
	uint16 location;
	uint16 curated;
} FacetSetIds;

typedef struct SegmentHeader
{
	uint32 entries;
	uint32 terms;
	uint32 values;
	uint32 sets;
	uint32 buckets;
	uint32 starts[SECTION_COUNT + 1];
	int64 first_key;
	int64 last_key;
	CorpusStats stats[2]; /* of present entries, and of removed ones */
} SegmentHeader;

/*
 * Words are stored as they are written, not as stems, so that prefixes and close
 * spellings meet real words, and each word's postings say who may know of it.
 */
typedef struct IndexTerm
{
	uint32 text; /* the word and then its stem, in SECTION_TERM_BYTES */
	uint32 postings;
	uint32 count;
	uint32 letters; /* see letters_of */
	uint8 length;
	uint8 stem_length;
	bool is_in_names;
	bool is_dense; /* a code for every entry; else uint16 entries, followed by their codes */
} IndexTerm;

/* A posting's code. */
#define CODE_IN_NAME 0x80
#define CODE_IN_COLUMN 0x40
#define CODE_WEIGHT 0x3F /* how often it is outside the name, in halves, weighted by field */

/* No posting has these: a search gives them to a word that it finds inside another. */
#define CODE_INSIDE_COLUMN CODE_IN_COLUMN
#define CODE_INSIDE_NAME (CODE_IN_NAME | CODE_IN_COLUMN)

static inline uint8
code_sum(uint8 a, uint8 b)
{
	int weight = (a & CODE_WEIGHT) + (b & CODE_WEIGHT);

	return ((a | b) & ~CODE_WEIGHT) | Min(weight, CODE_WEIGHT);
}

/* Arrays of a byte for each entry are read eight at a time, and padded with zeros for that. */
#define PADDED(entries) TYPEALIGN(8, entries)

/* One hash table leads to all of these. */
typedef enum SegmentHashKind
{
	HASHED_STEM, /* the terms that have this stem */
	HASHED_GRAM, /* those in names that hold these GRAM_BYTES */
	HASHED_NAME	 /* the entries that have this name, in lower case */
} SegmentHashKind;

typedef struct SegmentHashItem
{
	uint32 hash;
	uint32 number;
} SegmentHashItem;

/* A word is found inside one that is at least two letters longer, if it has this many itself. */
#define GRAM_BYTES 4
#define INSIDE_MARGIN 2

static inline uint32
segment_hash(SegmentHashKind kind, TextSpan text)
{
	return hash_bytes((const unsigned char *) text.text, text.length) >> 2 | (uint32) kind << 30;
}

/* A bit for each byte that occurs: words that differ in many bits are not close in spelling. */
static inline uint32
letters_of(TextSpan word)
{
	uint32 letters = 0;

	for (int i = 0; i < word.length; i++)
		letters |= 1U << (word.text[i] & 31);
	return letters;
}

#endif
