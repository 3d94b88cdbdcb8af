/*
 * tree.c
 *		Builds and reads the nodes, lists and ordered mappings of a parsed document.
 *
 * A list's or a mapping's capacity is not stored: it is its count, rounded up to a power
 * of two.  A large mapping's array of members is followed by an open-addressing hash
 * index, with two slots for each member that the array can hold.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "common/pg_prng.h"
#include "miscadmin.h"

#include "base/limits.h"
#include "sources/openapi/tree.h"
#include "text/utf8.h"

/*
 * The tree may use half of the memory allowed for one parsed document. The other half is left for
 * the YAML or JSON library.
 */
#define MAX_TREE_BYTES (MAX_PARSED_BYTES / 2)

#define BLOCK_BYTES (64 * 1024)
#define MAX_UNINDEXED_MEMBERS 8
#define EXCERPT_BYTES 120

/* An entry of a mapping's hash index: a member's position plus one, or 0 if it is free. */
typedef int IndexSlot;

static void *
allocate_block(SpecTree *tree, size_t size)
{
	tree->total_bytes += size;
	if (tree->total_bytes > MAX_TREE_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the document has too many values to hold in memory%s",
					   document_at_line(tree->line)));
	return palloc0(size);
}

/* Return zeroed memory.  Small requests share a block, which avoids palloc's overhead. */
static void *
allocate(SpecTree *tree, size_t size)
{
	size = MAXALIGN(size);
	if (size > BLOCK_BYTES / 8)
		return allocate_block(tree, size);
	if (size > tree->free_bytes)
	{
		tree->free_space = allocate_block(tree, BLOCK_BYTES);
		tree->free_bytes = BLOCK_BYTES;
	}
	tree->free_bytes -= size;
	return tree->free_space + tree->free_bytes;
}

SpecNode *
spec_node(SpecTree *tree, SpecKind kind)
{
	SpecNode *node = allocate(tree, sizeof(SpecNode));

	node->kind = kind;
	node->line = tree->line;
	return node;
}

const char *
spec_copy(SpecTree *tree, const char *bytes, size_t length)
{
	return memcpy(allocate(tree, length + 1), bytes, length);
}

static size_t
capacity_for(int count)
{
	size_t capacity = 2;

	while (capacity < (size_t) count)
		capacity *= 2;
	return capacity;
}

/* Whether the array is full.  It is first allocated for two elements, and then doubles. */
static bool
needs_growth(const SpecNode *node)
{
	return node->count != 1 && (node->count & (node->count - 1)) == 0;
}

void
spec_append(SpecTree *tree, SpecNode *list, SpecNode *item)
{
	Assert(list->kind == SPEC_LIST);
	if (needs_growth(list))
	{
		SpecNode **items = allocate(tree, capacity_for(list->count + 1) * sizeof(SpecNode *));

		if (list->count > 0)
			memcpy(items, list->items, list->count * sizeof(SpecNode *));
		list->items = items;
	}
	list->items[list->count++] = item;
}

/* The seed is random, so that nobody can write a document whose keys all collide. */
static uint64
hash_key(const char *key)
{
	static uint64 seed;

	if (seed == 0)
		seed = pg_prng_uint64(&pg_global_prng_state) | 1;
	return hash_bytes_extended((const unsigned char *) key, (int) strlen(key), seed);
}

/* Return the index slot that holds the key, or else the free slot where it belongs. */
static IndexSlot *
find_slot(const SpecNode *mapping, const char *key)
{
	size_t capacity = capacity_for(mapping->count);
	size_t mask = capacity * 2 - 1;
	IndexSlot *slots = (IndexSlot *) (mapping->members + capacity);
	size_t at = hash_key(key) & mask;

	Assert(mapping->count > MAX_UNINDEXED_MEMBERS); /* a smaller mapping has no index */
	while (slots[at] != 0 && strcmp(mapping->members[slots[at] - 1].key, key) != 0)
		at = (at + 1) & mask;
	return &slots[at];
}

static SpecMember *
find_member(const SpecNode *mapping, const char *key)
{
	if (mapping->count > MAX_UNINDEXED_MEMBERS)
	{
		IndexSlot slot = *find_slot(mapping, key);

		return slot != 0 ? &mapping->members[slot - 1] : NULL;
	}
	for (int i = 0; i < mapping->count; i++)
	{
		if (strcmp(mapping->members[i].key, key) == 0)
			return &mapping->members[i];
	}
	return NULL;
}

bool
spec_put(SpecTree *tree, SpecNode *mapping, const char *key, SpecNode *value)
{
	SpecMember *member = find_member(mapping, key);
	int indexed = mapping->count; /* how many members the hash index has */

	Assert(mapping->kind == SPEC_MAPPING && value != NULL);
	if (member != NULL)
	{
		member->value = value;
		return true;
	}

	if (needs_growth(mapping))
	{
		size_t capacity = capacity_for(mapping->count + 1);
		size_t slots = capacity > MAX_UNINDEXED_MEMBERS ? capacity * 2 : 0;
		SpecMember *members =
			allocate(tree, capacity * sizeof(SpecMember) + slots * sizeof(IndexSlot));

		if (mapping->count > 0)
			memcpy(members, mapping->members, mapping->count * sizeof(SpecMember));
		mapping->members = members;
		indexed = 0;
	}
	mapping->members[mapping->count++] = (SpecMember){key, value};

	if (mapping->count <= MAX_UNINDEXED_MEMBERS)
		return false;
	for (int i = indexed; i < mapping->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		*find_slot(mapping, mapping->members[i].key) = i + 1;
	}
	return false;
}

SpecNode *
spec_get(const SpecNode *mapping, const char *key)
{
	const SpecMember *member = spec_is(mapping, SPEC_MAPPING) ? find_member(mapping, key) : NULL;

	return member != NULL ? member->value : NULL;
}

const char *
spec_text(const SpecNode *scalar)
{
	return spec_is(scalar, SPEC_SCALAR) ? scalar->text : NULL;
}

/* YAML 1.1 also spells true as "yes". */
bool
spec_is_true(const SpecNode *scalar)
{
	const char *text = spec_text(scalar);

	return text != NULL && (pg_strcasecmp(text, "true") == 0 || pg_strcasecmp(text, "yes") == 0);
}

int
spec_trimmed_length(const char *text)
{
	size_t length = strlen(text);

	while (length > 0 && strchr(" \t\r\n", text[length - 1]) != NULL)
		length--;
	return (int) length;
}

const char *
spec_excerpt(const char *text)
{
	return utf8_excerpt(text, strnlen(text, EXCERPT_BYTES + 1), EXCERPT_BYTES);
}
