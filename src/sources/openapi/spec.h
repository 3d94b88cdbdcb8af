/*
 * spec.h
 *		The state of the OpenAPI reader, and the functions that its files share.
 *
 * openapi.c describes the steps of reading a document.
 */
#ifndef CATALOG_OPENAPI_SPEC_H
#define CATALOG_OPENAPI_SPEC_H

#include "sources/openapi/tree.h"

typedef enum SpecVersion
{
	SWAGGER_2_0,
	OPENAPI_3_0,
	OPENAPI_3_1,
	OPENAPI_3_2
} SpecVersion;

/* One document while it is checked and its operations are listed. */
typedef struct OpenApiSpec
{
	SpecTree tree;
	SpecNode *root;
	SpecNode *paths; /* a mapping, or NULL if the document has none (3.1 and later) */
	SpecVersion version;
	int last_line;
	size_t work_limit; /* in bytes; see spec_count_work */
	size_t work_done;
	StringInfoData token; /* a scratch buffer, for JSON pointer tokens and other short text */
	Sink *sink;
	int warning_count;
	SpecNode warned_references; /* a set: the parameter $refs already warned about */
} OpenApiSpec;

/* The result of following a $ref. */
typedef struct SpecRefTarget
{
	SpecNode *node;				/* the target, or NULL if there is none; the other fields say why */
	const char *reference;		/* the last $ref tried */
	const char *problem;		/* completes a sentence about the $ref: "has no target" */
	const SpecNode *last_found; /* the node that lacks the pointer's next token, or NULL */
} SpecRefTarget;

/* spec.c */

/* Return "GET" for the key "get", and so on, or NULL if this version has no such method. */
extern const char *spec_method_name(const OpenApiSpec *spec, const char *key);
extern bool spec_is_method(const OpenApiSpec *spec, const char *key);

/*
 * Count one step of work and the bytes that it reads or writes, and check for a cancel.
 * Raises an error past the work limit: with $refs and aliases, a small file can expand
 * enormously.
 */
extern void spec_count_work(OpenApiSpec *spec, size_t bytes);

/* Pass a warning to the sink, unless too many have been passed already. */
extern void spec_warn(OpenApiSpec *spec, const char *message);

/* references.c */

/* Return the text of a node's $ref, or NULL if it has none. */
extern const char *spec_reference(const SpecNode *node);

/* Find the node that a $ref points at, without following that node's own $ref. */
extern SpecRefTarget spec_locate(OpenApiSpec *spec, const char *reference);

/* Follow a node's chain of $refs to its end.  A node without a $ref resolves to itself. */
extern SpecRefTarget spec_resolve(OpenApiSpec *spec, SpecNode *node);

/* truncation.c */

/* Raise an error if the document itself shows signs of being truncated. */
extern void spec_check_truncation(OpenApiSpec *spec);

/* Warn if the file ends inside this node (which may be NULL) with a key that has no value. */
extern void spec_warn_of_last_key(OpenApiSpec *spec, const SpecNode *node);

/* comparison.c */

/* Raise an error if a comparison with the stored version's root shows a truncation. */
extern void spec_compare_ends(const OpenApiSpec *spec, const SpecNode *stored);

/* operations.c */

/* Pass one dataset for each operation to the sink. */
extern void spec_list_operations(OpenApiSpec *spec);

/* structure.c */

/*
 * Append an operation's structure as JSON.  "shared" is the list of parameters that its
 * path item declares for all its operations, or NULL.
 */
extern void spec_write_structure(OpenApiSpec *spec, StringInfo out, const char *method,
								 const char *path, const SpecNode *operation, SpecNode *shared);

/* Whether a key is a vendor extension, such as "x-internal". */
static inline bool
spec_is_extension(const char *key)
{
	return key[0] == 'x' && key[1] == '-';
}

#endif
