/*
 * truncation.c
 *		Signs that a YAML document was cut short.
 *
 * YAML in block style has no closing mark, so the first part of a file is often
 * well-formed, and reading it would remove the datasets of the rest.  A cut can
 * take only from the nodes in which the file ends.  A fault anywhere else is
 * the author's, and is no reason to refuse the document.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/openapi/spec.h"
#include "text/utf8.h"

/* Whole files have the odd dangling $ref, so it takes this many, and this share of all. */
#define MIN_LOST_TARGETS 5
#define MIN_LOST_PERCENT 10

/* It takes this many operations with responses to show that the author always writes them. */
#define MIN_WHOLE_OPERATIONS 3

typedef struct Census
{
	SpecNode *targets; /* the distinct local $refs, as the keys of a mapping */
	int lost;		   /* those that a cut would explain */
	const SpecNode *first_lost;
} Census;

static bool
is_lost(SpecTarget target)
{
	return target.dead_end != NULL && target.dead_end->at_end;
}

static bool
is_stump(const SpecNode *node)
{
	return node != NULL && node->at_end && (node->kind == SPEC_NULL || node->kind == SPEC_SCALAR);
}

static const char *
describe_lost(const SpecNode *holder)
{
	return psprintf("the $ref \"%s\" at line %d has no target",
					spec_excerpt(spec_reference(holder)), spec_get(holder, "$ref")->line);
}

/* "*whole" counts the operations so far, and is negative once one lacked responses. */
static void
check_operation(Spec *spec, const char *path, const SpecMember *operation, int *whole)
{
	const SpecNode *responses = spec_get(operation->value, "responses");
	bool has_responses = responses != NULL && !is_stump(responses);

	if (is_stump(operation->value))
		document_refuse_cut(spec->last_line, psprintf("\"%s\" of path \"%s\" is not a mapping",
													  operation->key, spec_excerpt(path)));
	if (operation->value->at_end && !has_responses && *whole >= MIN_WHOLE_OPERATIONS &&
		spec->version <= OPENAPI_3_0 && spec_reference(operation->value) == NULL)
		document_refuse_cut(spec->last_line, psprintf("\"%s\" of path \"%s\" has no responses",
													  operation->key, spec_excerpt(path)));
	*whole = has_responses && *whole >= 0 ? *whole + 1 : -1;
}

static void
check_paths(Spec *spec)
{
	int whole = 0;

	for (int i = 0; spec->paths != NULL && i < spec->paths->count; i++)
	{
		const char *path = spec->paths->members[i].key;
		SpecNode *item = spec->paths->members[i].value;
		SpecTarget target;

		spec_spend(spec, 0);
		if (spec_is_extension(path))
			continue;

		spec->tree.line = item->line;
		target = spec_resolve(spec, item);
		if (is_lost(target))
			document_refuse_cut(spec->last_line,
								psprintf("the $ref \"%s\" of path \"%s\" has no target",
										 spec_excerpt(target.reference), spec_excerpt(path)));
		if (is_stump(target.node))
			document_refuse_cut(spec->last_line,
								psprintf("path \"%s\" is not a mapping", spec_excerpt(path)));

		for (int j = 0; spec_is(target.node, SPEC_MAPPING) && j < target.node->count; j++)
		{
			spec_spend(spec, 0);
			if (spec_is_method(spec, target.node->members[j].key))
				check_operation(spec, path, &target.node->members[j], &whole);
		}
	}
}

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
spec_warn_of_last_key(Spec *spec, const SpecNode *node)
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

static void
count_reference(Spec *spec, Census *census, SpecNode *holder)
{
	const char *reference = spec_reference(holder);
	const char *section = spec->version == SWAGGER_2_0 ? "definitions" : "components";
	SpecTarget target;

	if (reference == NULL || reference[0] != '#' || spec_get(census->targets, reference) != NULL)
		return;
	spec_put(&spec->tree, census->targets, reference, holder);

	target = spec_locate(spec, reference);
	if (!is_lost(target))
		return;
	if (target.dead_end == spec->root)
	{
		if (points_into(reference, section))
			document_refuse_cut(spec->last_line, psprintf("%s, and there is no \"%s\"",
														  describe_lost(holder), section));

		/* The rest are left from another version, or relative to a schema's own $id. */
		if (spec->version != SWAGGER_2_0 ||
			!(points_into(reference, "parameters") || points_into(reference, "responses")))
			return;
	}
	if (census->lost++ == 0)
		census->first_lost = holder;
}

/* The limit on aliases bounds this walk.  In examples and extensions, a $ref may be mere data. */
static void
count_references(Spec *spec, Census *census, SpecNode *node)
{
	CHECK_FOR_INTERRUPTS();
	check_stack_depth();

	for (int i = 0; i < spec_length(node); i++)
		count_references(spec, census, node->items[i]);
	if (node->kind != SPEC_MAPPING)
		return;

	count_reference(spec, census, node);
	for (int i = 0; i < node->count; i++)
	{
		const char *key = node->members[i].key;

		if (!spec_is_extension(key) && strcmp(key, "example") != 0 && strcmp(key, "value") != 0 &&
			(spec->version != SWAGGER_2_0 || strcmp(key, "examples") != 0))
			count_references(spec, census, node->members[i].value);
	}
}

void
spec_check_whole(Spec *spec)
{
	Census census = {0};

	if (!spec->root->at_end)
		return;

	check_paths(spec);

	census.targets = spec_node(&spec->tree, SPEC_MAPPING);
	count_references(spec, &census, spec->root);
	if (census.lost >= MIN_LOST_TARGETS &&
		(int64) census.lost * 100 >= (int64) census.targets->count * MIN_LOST_PERCENT)
		document_refuse_cut(
			spec->last_line,
			psprintf("%s, nor have %d others", describe_lost(census.first_lost), census.lost - 1));
}
