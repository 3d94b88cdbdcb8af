/*
 * tree.h
 *		The parsed form of an OpenAPI document, which is the same for JSON and YAML.
 *
 * A scalar keeps its spelling, so that an operationId of 007 stays 007.  A YAML alias
 * shares its anchor's node.  There are no cycles, and nesting is at most MAX_NESTING deep.
 * All text is valid UTF-8 without NUL.
 */
#ifndef CATALOG_OPENAPI_TREE_H
#define CATALOG_OPENAPI_TREE_H

#include "sources/document/document.h"

typedef enum SpecKind
{
	SPEC_NULL,
	SPEC_SCALAR,
	SPEC_LIST,
	SPEC_MAPPING
} SpecKind;

typedef struct SpecNode SpecNode;

/* One key and value of a mapping. */
typedef struct SpecMember
{
	const char *key;
	SpecNode *value;
} SpecMember;

struct SpecNode
{
	uint8 kind;			  /* a SpecKind */
	bool at_end : 1;	  /* YAML: the file ends in this node, with no closing bracket or quote */
	bool repeated : 1;	  /* its key occurred twice; known only for nodes that have a line */
	uint16 height;		  /* YAML: levels of nesting in it, 0 for a scalar */
	uint32 expanded_size; /* YAML: its size with aliases written out; 0 while parsing it */
	int line;			  /* 0 if unknown; JSON has lines only down to the operations */
	int count;			  /* bytes of a scalar, items of a list or members of a mapping */
	union
	{
		const char *text;
		SpecNode **items;
		SpecMember *members; /* in the order in which the keys first appeared */
	};
};

/*
 * Allocates nodes and limits their total size.  They live as long as the current memory
 * context.  Initialize this to zeros.
 */
typedef struct SpecTree
{
	char *free_space; /* the current block; its first free_bytes are unused */
	size_t free_bytes;
	size_t total_bytes;
	int line; /* the line being read, for new nodes and messages; 0 if unknown */
} SpecTree;

/* Allocate an empty node, copy text into the tree, or append to a list. */
extern SpecNode *spec_node(SpecTree *tree, SpecKind kind);
extern const char *spec_copy(SpecTree *tree, const char *bytes, size_t length);
extern void spec_append(SpecTree *tree, SpecNode *list, SpecNode *item);

/*
 * Set a mapping's member, without copying the key.  If the key exists already, it keeps
 * its position and takes the new value, and the result is true.
 */
extern bool spec_put(SpecTree *tree, SpecNode *mapping, const char *key, SpecNode *value);

/* These accept any node or NULL, and return NULL, 0 or false for a node of the wrong kind. */
extern SpecNode *spec_get(const SpecNode *mapping, const char *key);
extern const char *spec_text(const SpecNode *scalar);
extern bool spec_is_true(const SpecNode *scalar);

static inline bool
spec_is(const SpecNode *node, SpecKind kind)
{
	return node != NULL && node->kind == kind;
}

static inline int
spec_length(const SpecNode *list)
{
	return spec_is(list, SPEC_LIST) ? list->count : 0;
}

/* Return the length without trailing white space, such as a YAML block scalar's line break. */
extern int spec_trimmed_length(const char *text);

/* Shorten text from the document for quoting in a message. */
extern const char *spec_excerpt(const char *text);

/* Parse JSON and return its root (from_json.c). */
extern SpecNode *spec_parse_json(SpecTree *tree, DocumentText text);

/* Parse YAML and return a list with the root of each document in it (from_yaml.c). */
extern SpecNode *spec_parse_yaml(SpecTree *tree, DocumentText text);

#endif
