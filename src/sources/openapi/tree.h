/*
 * tree.h
 *		The parsed form of an OpenAPI document, alike for JSON and YAML.
 *
 * A scalar keeps its spelling, so that an operationId of 007 stays 007.  A YAML
 * alias shares its anchor's node; there are no cycles, and no chain of nodes is
 * longer than MAX_NESTING.  All text is fit to store.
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

typedef struct SpecMember
{
	const char *key;
	SpecNode *value;
} SpecMember;

struct SpecNode
{
	uint8 kind;		   /* a SpecKind */
	bool at_end : 1;   /* YAML: the file ends in this node, and nothing marks it as whole */
	bool repeated : 1; /* it replaced an earlier value of its key; known where "line" is */
	uint16 height;	   /* YAML: levels of nesting, 0 for a scalar */
	uint32 weight;	   /* YAML: its size with every alias written out, 0 until it is parsed */
	int line;		   /* in JSON, known only at the top and down to the operations */
	int count;		   /* of bytes, items or members */
	union
	{
		const char *text;
		SpecNode **items;
		SpecMember *members; /* in the order in which the keys first came */
	};
};

/* Owns the nodes, which live as long as the current memory context.  Starts zeroed. */
typedef struct SpecTree
{
	char *free_space;
	size_t free_bytes;
	size_t total_bytes;
	int line; /* where the reading has come to, or 0 if that is not known */
} SpecTree;

extern SpecNode *spec_node(SpecTree *tree, SpecKind kind);
extern const char *spec_copy(SpecTree *tree, const char *bytes, size_t length);
extern void spec_append(SpecTree *tree, SpecNode *list, SpecNode *item);

/* A repeated key keeps its place, takes the new value and gives true.  The key is not copied. */
extern bool spec_put(SpecTree *tree, SpecNode *mapping, const char *key, SpecNode *value);

/* These take any node or NULL, and give NULL, 0 or false when it has another shape. */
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

/* Less its trailing white space: block text ends in a line break that is no part of it. */
extern int spec_trimmed_length(const char *text);

/* Outside text, short enough for a message. */
extern const char *spec_excerpt(const char *text);

/* The root of a JSON text. */
extern SpecNode *spec_parse_json(SpecTree *tree, DocumentText text);

/* A list of the roots of the documents in a YAML text. */
extern SpecNode *spec_parse_yaml(SpecTree *tree, DocumentText text);

#endif
