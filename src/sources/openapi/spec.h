/*
 * spec.h
 *		An OpenAPI document while its operations are listed.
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

typedef struct Spec
{
	SpecTree tree;
	SpecNode *root;
	SpecNode *paths; /* a mapping, or NULL where the version allows none */
	SpecVersion version;
	int last_line;
	size_t allowance; /* see spec_spend */
	size_t spent;
	StringInfoData token; /* scratch space for JSON pointers */
	Sink *sink;
	int warning_count;
	SpecNode lost_parameters; /* the $refs that were warned of, as the keys of a mapping */
} Spec;

/* Where a chain of $refs, or a JSON pointer, leads. */
typedef struct SpecTarget
{
	SpecNode *node;			  /* NULL if nowhere; then the rest say why */
	const char *reference;	  /* the last $ref tried */
	const char *problem;	  /* a phrase that goes on from the $ref, such as "has no target" */
	const SpecNode *dead_end; /* the node that lacks the pointer's next step, or NULL */
} SpecTarget;

/* openapi.c */

/* Only the first few reach the sink. */
extern void spec_warn(Spec *spec, const char *message);

/* references.c */

/*
 * Account for one step of work and the bytes that it reads or writes.  A $ref
 * or an alias lets a small file say a great deal, so past the allowance this
 * raises an error.  It also checks for a cancel.
 */
extern void spec_spend(Spec *spec, size_t bytes);

/* A node's $ref, or NULL. */
extern const char *spec_reference(const SpecNode *node);

/* What one $ref points at. */
extern SpecTarget spec_locate(Spec *spec, const char *reference);

/* The node itself or, if it has a $ref, the end of that chain. */
extern SpecTarget spec_resolve(Spec *spec, SpecNode *node);

/* truncation.c */

/* Raise an error if the document shows that it was cut short. */
extern void spec_check_whole(Spec *spec);

/* Warn if the file ends in this node, which may be NULL, on a key that lacks its value. */
extern void spec_warn_of_last_key(Spec *spec, const SpecNode *node);

/* comparison.c */

/* Raise an error if the stored version, given by its root, shows that the document was cut. */
extern void spec_compare_ends(const Spec *spec, const SpecNode *stored);

/* operations.c */

extern bool spec_is_method(const Spec *spec, const char *key);
extern void spec_list_operations(Spec *spec);

/* structure.c */

/* Append an operation's structure as JSON.  "shared" is its path item's parameters, or NULL. */
extern void spec_write_structure(Spec *spec, StringInfo out, const char *method, const char *path,
								 const SpecNode *operation, SpecNode *shared);

static inline bool
spec_is_extension(const char *key)
{
	return key[0] == 'x' && key[1] == '-';
}

#endif
