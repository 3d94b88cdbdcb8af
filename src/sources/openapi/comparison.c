/*
 * comparison.c
 *		Telling a cut YAML document from an edited one, by the stored version.
 *
 * The nodes in which the text ends are found in the stored version by their
 * keys, so edits earlier in the file do not matter.  An author deletes the end
 * of one node, or whole operations, paths and definitions.  A cut takes the end
 * of every node that is open.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/openapi/spec.h"

typedef enum Place
{
	IN_ROOT,
	IN_PATHS,
	IN_PATH_ITEM,
	IN_ADDITIONAL_OPERATIONS,
	IN_OPERATION,
	IN_COMPONENTS,
	IN_DEFINITIONS, /* or in another section at their depth */
	IN_DETAIL
} Place;

/* What the open nodes lack of their stored versions, gathered from the innermost outwards. */
typedef struct Loss
{
	const Spec *spec;
	const char *first; /* a phrase for what would have come next, or NULL if nothing */
	bool partial;	   /* that is part of an operation, a path item or a definition */
	bool cut;
} Loss;

static Place
place_of(const Spec *spec, Place parent, const char *key)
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

static void
note_loss(Loss *loss, const char *phrase, bool partial)
{
	loss->cut |= loss->partial;
	if (loss->first != NULL)
		return;
	loss->first = phrase;
	loss->partial = partial;
}

static bool
has_operation(const Spec *spec, const SpecNode *item)
{
	for (int i = 0; i < item->count; i++)
	{
		if (spec_is_method(spec, item->members[i].key))
			return true;
	}
	return false;
}

/* True if a mapping that stops before this key stops between two things that are whole. */
static bool
is_boundary(const Spec *spec, Place place, const SpecNode *mapping, const char *key)
{
	if (place == IN_PATH_ITEM)
		return place_of(spec, place, key) != IN_DETAIL && has_operation(spec, mapping);
	return place != IN_OPERATION && place != IN_DETAIL;
}

/* True if an author would have kept this member. */
static bool
is_missed(const Loss *loss, Place place, const char *key)
{
	if (place == IN_OPERATION)
		return strcmp(key, "operationId") == 0 || strcmp(key, "responses") == 0;

	/* Definitions may go with the paths that used them.  If not, $refs dangle and tell. */
	return place == IN_ROOT && loss->first != NULL && strcmp(key, "components") != 0 &&
		   strcmp(key, "definitions") != 0;
}

/* Note the stored members that come after "last" and that the mapping lacks. */
static void
compare_members(Loss *loss, Place place, const SpecNode *mapping, const SpecNode *stored,
				const char *last)
{
	const char *next = NULL;

	for (int i = stored->count - 1; strcmp(stored->members[i].key, last) != 0; i--)
	{
		CHECK_FOR_INTERRUPTS();
		if (spec_get(mapping, stored->members[i].key) != NULL)
			continue;
		next = stored->members[i].key;
		loss->cut |= is_missed(loss, place, next);
	}
	if (next != NULL)
		note_loss(loss, psprintf("\"%s\"", spec_excerpt(next)),
				  !is_boundary(loss->spec, place, mapping, next));
}

/* What is left of a collection can read as a scalar: the start of its first key or item. */
static bool
compare_scalar(Loss *loss, const SpecNode *scalar, const SpecNode *stored)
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
		note_loss(loss, psprintf("\"%s\"", spec_excerpt(text)), true);
		loss->cut |= length == 0;
	}
	else if (spec_trimmed_length(text) > length)
		note_loss(loss, "more of that text", true);
	return true;
}

/* False if the node does not end as some part of the stored one does. */
static bool
compare(Loss *loss, Place place, const SpecNode *node, const SpecNode *stored)
{
	const SpecMember *last;

	check_stack_depth();
	if (stored == NULL)
		return false;
	if (node->height == 0)
		return compare_scalar(loss, node, stored);
	if (!node->at_end || node->count == 0)
		return true;

	if (node->kind == SPEC_LIST)
	{
		if (spec_length(stored) < node->count ||
			!compare(loss, IN_DETAIL, node->items[node->count - 1], stored->items[node->count - 1]))
			return false;
		if (stored->count > node->count)
			note_loss(loss, "more of that list", true);
		return true;
	}

	last = &node->members[node->count - 1];
	if (!compare(loss, place_of(loss->spec, place, last->key), last->value,
				 spec_get(stored, last->key)))
		return false;
	compare_members(loss, place, node, stored, last->key);
	return true;
}

void
spec_compare_ends(const Spec *spec, const SpecNode *stored)
{
	Loss loss = {.spec = spec};

	if (compare(&loss, IN_ROOT, spec->root, stored) && loss.cut)
		document_refuse_cut(spec->last_line,
							psprintf("the stored version goes on with %s", loss.first));
}
