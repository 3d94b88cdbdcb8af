/*
 * truncation.c
 *		Finds signs that a YAML document is truncated, without using the stored version.
 *
 * Block-style YAML has no closing mark, so the first part of a file is often well-formed, and a
 * scan that accepted it would remove the datasets that the lost part defines. A truncation can
 * damage only the nodes in which the file ends (those with at_end set). A mistake anywhere else
 * is the author's, and is no reason to refuse the document.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/openapi/spec.h"
#include "text/utf8.h"

/*
 * A dangling $ref is one whose target is missing. Complete files have a few too, so a file counts
 * as truncated only if at least this many, and this percentage, of its distinct local $refs
 * dangle.
 */
#define MIN_DANGLING_REFS 5
#define MIN_DANGLING_PERCENT 10

/*
 * A last operation without "responses" is a sign of truncation only if at least this many
 * operations come before it and all of them have responses.
 */
#define MIN_OPERATIONS_WITH_RESPONSES 3

typedef struct RefCounts
{
	SpecNode *targets;				/* a set: the distinct local $refs */
	int dangling;					/* how many of them a truncation would explain */
	const SpecNode *first_dangling; /* the mapping that holds the first of those */
} RefCounts;

/* Whether a $ref's target is missing from a node in which the file ends. */
static bool
target_may_be_cut_off(SpecRefTarget target)
{
	return target.last_found != NULL && target.last_found->at_end;
}

/* Whether the file ends in this node, which should be a mapping but is null or a scalar. */
static bool
is_unfinished(const SpecNode *node)
{
	return node != NULL && node->at_end && (node->kind == SPEC_NULL || node->kind == SPEC_SCALAR);
}

static const char *
describe_dangling(const SpecNode *holder)
{
	return psprintf("the $ref \"%s\" at line %d has no target",
					spec_excerpt(spec_reference(holder)), spec_get(holder, "$ref")->line);
}

/*
 * Raise an error if the file ends in this operation and it is unfinished.  *with_responses
 * counts the operations so far, and is negative once one of them has lacked responses.
 */
static void
check_operation(OpenApiSpec *spec, const char *path, const SpecMember *operation,
				int *with_responses)
{
	const SpecNode *responses = spec_get(operation->value, "responses");
	bool has_responses = responses != NULL && !is_unfinished(responses);

	if (is_unfinished(operation->value))
		document_refuse_truncated(
			spec->last_line,
			psprintf("\"%s\" of path \"%s\" is not a mapping", operation->key, spec_excerpt(path)));
	if (operation->value->at_end && !has_responses &&
		*with_responses >= MIN_OPERATIONS_WITH_RESPONSES && spec->version <= OPENAPI_3_0 &&
		spec_reference(operation->value) == NULL)
		document_refuse_truncated(
			spec->last_line,
			psprintf("\"%s\" of path \"%s\" has no responses", operation->key, spec_excerpt(path)));
	*with_responses = has_responses && *with_responses >= 0 ? *with_responses + 1 : -1;
}

/* Raise an error if the file ends in an unfinished path item or operation. */
static void
check_paths(OpenApiSpec *spec)
{
	int with_responses = 0;

	for (int i = 0; spec->paths != NULL && i < spec->paths->count; i++)
	{
		const char *path = spec->paths->members[i].key;
		SpecNode *item = spec->paths->members[i].value;
		SpecRefTarget target;

		spec_count_work(spec, 0);
		if (spec_is_extension(path))
			continue;

		spec->tree.line = item->line;
		target = spec_resolve(spec, item);
		if (target_may_be_cut_off(target))
			document_refuse_truncated(spec->last_line,
									  psprintf("the $ref \"%s\" of path \"%s\" has no target",
											   spec_excerpt(target.reference), spec_excerpt(path)));
		if (is_unfinished(target.node))
			document_refuse_truncated(spec->last_line,
									  psprintf("path \"%s\" is not a mapping", spec_excerpt(path)));

		for (int j = 0; spec_is(target.node, SPEC_MAPPING) && j < target.node->count; j++)
		{
			spec_count_work(spec, 0);
			if (spec_is_method(spec, target.node->members[j].key))
				check_operation(spec, path, &target.node->members[j], &with_responses);
		}
	}
}

/* Whether authors commonly leave this key without a value. */
static bool
may_be_empty(const char *key)
{
	static const char *const keys[] = {"default",  "description", "example",
									   "examples", "summary",	  "value"};

	for (size_t i = 0; i < lengthof(keys); i++)
	{
		if (strcmp(keys[i], key) == 0)
			return true;
	}
	return spec_is_extension(key);
}

void
spec_warn_of_last_key(OpenApiSpec *spec, const SpecNode *node)
{
	check_stack_depth();
	if (spec_length(node) > 0 && node->items[node->count - 1]->at_end)
		spec_warn_of_last_key(spec, node->items[node->count - 1]);

	if (spec_is(node, SPEC_MAPPING) && node->count > 0)
	{
		const SpecMember *last = &node->members[node->count - 1];

		if (!last->value->at_end || may_be_empty(last->key))
			return;
		if (last->value->kind == SPEC_NULL && last->value->count == 0)
			spec_warn(spec,
					  psprintf("the document may be cut short at line %d: \"%s\" has no value",
							   spec->last_line, spec_excerpt(last->key)));
		spec_warn_of_last_key(spec, last->value);
	}
}

static bool
points_into(const char *reference, const char *section)
{
	size_t length = strlen(section);

	return starts_with(reference, "#/") && strncmp(reference + 2, section, length) == 0 &&
		   reference[2 + length] == '/';
}

/*
 * Count a mapping's $ref, if it is local and new.  Raises an error at once if it points
 * into "components" or "definitions" and that whole section is missing.
 */
static void
count_reference(OpenApiSpec *spec, RefCounts *counts, SpecNode *holder)
{
	const char *reference = spec_reference(holder);
	const char *section = spec->version == SWAGGER_2_0 ? "definitions" : "components";
	SpecRefTarget target;

	if (reference == NULL || reference[0] != '#' || spec_get(counts->targets, reference) != NULL)
		return;
	spec_put(&spec->tree, counts->targets, reference, holder);

	target = spec_locate(spec, reference);
	if (!target_may_be_cut_off(target))
		return;
	if (target.last_found == spec->root)
	{
		if (points_into(reference, section))
			document_refuse_truncated(
				spec->last_line,
				psprintf("%s, and there is no \"%s\"", describe_dangling(holder), section));

		/*
		 * A $ref into another missing section is usually left over from another OpenAPI version,
		 * or is relative to a schema's own $id.  Only Swagger 2.0's other two sections count.
		 */
		if (spec->version != SWAGGER_2_0 ||
			!(points_into(reference, "parameters") || points_into(reference, "responses")))
			return;
	}
	if (counts->dangling++ == 0)
		counts->first_dangling = holder;
}

/*
 * Count the $refs under a node.  Examples and extensions are skipped, since a $ref there
 * may be just data.  The limit on alias expansion bounds this walk.
 */
static void
count_references(OpenApiSpec *spec, RefCounts *counts, SpecNode *node)
{
	CHECK_FOR_INTERRUPTS();
	check_stack_depth();

	for (int i = 0; i < spec_length(node); i++)
		count_references(spec, counts, node->items[i]);
	if (node->kind != SPEC_MAPPING)
		return;

	count_reference(spec, counts, node);
	for (int i = 0; i < node->count; i++)
	{
		const char *key = node->members[i].key;

		if (!spec_is_extension(key) && strcmp(key, "example") != 0 && strcmp(key, "value") != 0 &&
			(spec->version != SWAGGER_2_0 || strcmp(key, "examples") != 0))
			count_references(spec, counts, node->members[i].value);
	}
}

void
spec_check_truncation(OpenApiSpec *spec)
{
	RefCounts counts = {0};

	if (!spec->root->at_end)
		return;

	check_paths(spec);

	counts.targets = spec_node(&spec->tree, SPEC_MAPPING);
	count_references(spec, &counts, spec->root);
	if (counts.dangling >= MIN_DANGLING_REFS &&
		(int64) counts.dangling * 100 >= (int64) counts.targets->count * MIN_DANGLING_PERCENT)
		document_refuse_truncated(spec->last_line,
								  psprintf("%s, nor have %d others",
										   describe_dangling(counts.first_dangling),
										   counts.dangling - 1));
}
