/*
 * comparison.c
 *		Tells a truncated YAML document from an edited one, by comparing it with the stored
 *		version.
 *
 * The text ends inside a chain of nested nodes: the root, its last member, that one's last
 * member, and so on. Each is found in the stored version by its key, so edits earlier in the file
 * do not matter. An author's edit usually shortens just one of these nodes, or deletes whole
 * operations, paths or definitions. A truncation shortens several levels at once: for example,
 * the last operation loses half of its parameters and the paths after it are gone too.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/openapi/spec.h"

/* What a node represents in the document. */
typedef enum NodeRole
{
	IN_ROOT,
	IN_PATHS,
	IN_PATH_ITEM,
	IN_ADDITIONAL_OPERATIONS,
	IN_OPERATION,
	IN_COMPONENTS,
	IN_DEFINITIONS, /* "definitions", a section of "components", or another top-level key */
	IN_DETAIL		/* anything deeper */
} NodeRole;

/*
 * What the stored version has after the point where the text ends. It is collected from the
 * innermost node outwards.
 */
typedef struct MissingContent
{
	const OpenApiSpec *spec;
	const char *first; /* describes the first thing missing, or NULL if nothing is */
	bool partial;	   /* that thing is only a part of an operation, path item or definition */
	bool truncated;	   /* the verdict so far */
} MissingContent;

static NodeRole
role_of_member(const OpenApiSpec *spec, NodeRole parent, const char *key)
{
	switch (parent)
	{
		case IN_ROOT:
			if (strcmp(key, "paths") == 0)
				return IN_PATHS;
			return strcmp(key, "components") == 0 ? IN_COMPONENTS : IN_DEFINITIONS;
		case IN_PATHS:
			return IN_PATH_ITEM;
		case IN_PATH_ITEM:
			if (strcmp(key, "additionalOperations") == 0)
				return IN_ADDITIONAL_OPERATIONS;
			return spec_is_method(spec, key) ? IN_OPERATION : IN_DETAIL;
		case IN_ADDITIONAL_OPERATIONS:
			return IN_OPERATION;
		case IN_COMPONENTS:
			return IN_DEFINITIONS;
		default:
			return IN_DETAIL;
	}
}

/*
 * Record that a node lacks something.  If a node inside it already lacked a part, content
 * is missing at two levels, which means a truncation.
 */
static void
note_missing(MissingContent *missing, const char *phrase, bool partial)
{
	missing->truncated |= missing->partial;
	if (missing->first != NULL)
		return;
	missing->first = phrase;
	missing->partial = partial;
}

static bool
has_operation(const OpenApiSpec *spec, const SpecNode *item)
{
	for (int i = 0; i < item->count; i++)
	{
		if (spec_is_method(spec, item->members[i].key))
			return true;
	}
	return false;
}

/*
 * "key" is the first member that is missing from the end of a mapping. Return true if the mapping
 * is still complete without it, as "paths" is without its last path. Return false if the loss
 * leaves a partial operation, path item or definition.
 */
static bool
is_boundary(const OpenApiSpec *spec, NodeRole role, const SpecNode *mapping, const char *key)
{
	if (role == IN_PATH_ITEM)
		return role_of_member(spec, role, key) != IN_DETAIL && has_operation(spec, mapping);
	return role != IN_OPERATION && role != IN_DETAIL;
}

/* Whether the loss of this member suggests a truncation rather than an edit. */
static bool
is_essential(const MissingContent *missing, NodeRole role, const char *key)
{
	if (role == IN_OPERATION)
		return strcmp(key, "operationId") == 0 || strcmp(key, "responses") == 0;

	/*
	 * A top-level section counts if the section before it was shortened too.  Definitions are
	 * the exception, since an author may delete them with the paths that used them.  If they
	 * were cut off instead, truncation.c notices the dangling $refs.
	 */
	return role == IN_ROOT && missing->first != NULL && strcmp(key, "components") != 0 &&
		   strcmp(key, "definitions") != 0;
}

/* Record the members that follow the key "last" in the stored mapping, and are now missing. */
static void
compare_members(MissingContent *missing, NodeRole role, const SpecNode *mapping,
				const SpecNode *stored, const char *last)
{
	const char *next = NULL;

	Assert(spec_get(stored, last) != NULL);
	for (int i = stored->count - 1; strcmp(stored->members[i].key, last) != 0; i--)
	{
		CHECK_FOR_INTERRUPTS();
		if (spec_get(mapping, stored->members[i].key) != NULL)
			continue;
		next = stored->members[i].key;
		missing->truncated |= is_essential(missing, role, next);
	}
	if (next != NULL)
		note_missing(missing, psprintf("\"%s\"", spec_excerpt(next)),
					 !is_boundary(missing->spec, role, mapping, next));
}

/*
 * Do the work of compare() for a scalar. The stored node may be a list or a mapping, because a
 * cut can turn one into a scalar: of "name: id", only "na" may remain.
 */
static bool
compare_scalar(MissingContent *missing, const SpecNode *scalar, const SpecNode *stored)
{
	const SpecNode *first = stored;
	int length = spec_trimmed_length(scalar->text);
	const char *text;

	while (spec_length(first) > 0)
		first = first->items[0];
	if (first->count == 0)
		return length == 0;
	text = first->kind == SPEC_MAPPING ? first->members[0].key : first->text;
	if (text == NULL || strncmp(text, scalar->text, length) != 0)
		return false;

	if (stored->kind == SPEC_LIST || stored->kind == SPEC_MAPPING)
	{
		note_missing(missing, psprintf("\"%s\"", spec_excerpt(text)), true);
		missing->truncated |= length == 0;
	}
	else if (spec_trimmed_length(text) > length)
		note_missing(missing, "more of that text", true);
	return true;
}

/*
 * Record what the end of a node lacks of its stored version.  Returns false if it does not
 * end with a prefix of the stored content, in which case it was edited rather than
 * truncated.
 */
static bool
compare(MissingContent *missing, NodeRole role, const SpecNode *node, const SpecNode *stored)
{
	const SpecMember *last;

	check_stack_depth();
	if (stored == NULL)
		return false;
	if (node->height == 0)
		return compare_scalar(missing, node, stored);
	if (!node->at_end || node->count == 0)
		return true;

	if (node->kind == SPEC_LIST)
	{
		if (spec_length(stored) < node->count ||
			!compare(missing, IN_DETAIL, node->items[node->count - 1],
					 stored->items[node->count - 1]))
			return false;
		if (stored->count > node->count)
			note_missing(missing, "more of that list", true);
		return true;
	}

	last = &node->members[node->count - 1];
	if (!compare(missing, role_of_member(missing->spec, role, last->key), last->value,
				 spec_get(stored, last->key)))
		return false;
	compare_members(missing, role, node, stored, last->key);
	return true;
}

void
spec_compare_ends(const OpenApiSpec *spec, const SpecNode *stored)
{
	MissingContent missing = {.spec = spec};

	if (compare(&missing, IN_ROOT, spec->root, stored) && missing.truncated)
		document_refuse_truncated(spec->last_line,
								  psprintf("the stored version goes on with %s", missing.first));
}
