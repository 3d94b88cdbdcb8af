/*
 * operations.c
 *		Lists one dataset for each operation under "paths".
 *
 * If a path item or an operation cannot be understood, its path is reported as unread.
 * The scan then keeps the datasets that the path had before.
 */
#include "postgres.h"

#include "base/limits.h"
#include "sources/openapi/spec.h"

/*
 * What each dataset or unread path adds to spec_count_work(), so that the work limit also limits
 * their number.
 */
#define ROW_COST 128

/* The state of spec_list_operations.  The four buffers are reused for each operation. */
typedef struct OperationListing
{
	OpenApiSpec *spec;
	SpecNode *names; /* a set: the dataset names assigned so far */
	StringInfoData name;
	StringInfoData comment;
	StringInfoData structure;
	StringInfoData reason;

	/* The path item being listed. */
	const char *path;
	SpecNode *shared_parameters;
	bool reported; /* it was already reported as unread */
} OperationListing;

/* Report the current path as unread.  Only its first problem is reported. */
static void
report_path(OperationListing *listing, const char *reason)
{
	if (listing->reported)
		return;
	listing->reported = true;
	spec_count_work(listing->spec, ROW_COST + strlen(listing->path) + strlen(reason));
	sink_unread_where(listing->spec->sink, "path", listing->path, reason);
}

/* Report the current path because a part of it has a dangling $ref or is not a mapping. */
static void
report_unread(OperationListing *listing, const char *part, SpecRefTarget target)
{
	StringInfo reason = &listing->reason;

	if (listing->reported)
		return;
	resetStringInfo(reason);
	if (target.node == NULL)
		appendStringInfo(reason, "the $ref \"%s\" of %s %s", spec_excerpt(target.reference), part,
						 target.problem);
	else
		appendStringInfo(reason, "%s%s is not a mapping", part,
						 document_at_line(target.node->line));
	report_path(listing, reason->data);
}

/* Report the current path if this key was repeated: its earlier value may have had operations. */
static void
report_if_repeated(OperationListing *listing, const SpecMember *member)
{
	if (member->value->repeated && !listing->reported)
		report_path(listing,
					psprintf("\"%s\" is given again%s, and only the last is read",
							 spec_excerpt(member->key), document_at_line(member->value->line)));
}

/* Return an operation's field, or NULL if it is absent, blank or not a scalar. */
static const char *
field_text(OperationListing *listing, const SpecNode *operation, const char *key)
{
	const SpecNode *field = spec_get(operation, key);

	if (!spec_is(field, SPEC_SCALAR))
		return NULL;
	spec_count_work(listing->spec, field->count);
	return field->text[strspn(field->text, " \t\r\n")] != '\0' ? field->text : NULL;
}

/*
 * Name an operation with the first of these that is still unused: its operationId, "GET
 * /path", "GET /path (2)", and so on.
 */
static const char *
assign_name(OperationListing *listing, const char *method, const SpecNode *operation)
{
	SpecTree *tree = &listing->spec->tree;
	const char *id = field_text(listing, operation, "operationId");
	const char *name = id;

	for (int attempt = 1; name == NULL || spec_get(listing->names, name) != NULL; attempt++)
	{
		resetStringInfo(&listing->name);
		appendStringInfo(&listing->name, "%s %s", method, listing->path);
		if (attempt > 1)
			appendStringInfo(&listing->name, " (%d)", attempt);
		spec_count_work(listing->spec, listing->name.len);
		name = listing->name.data;
	}

	/*
	 * Warn about a repeated operationId. The first operation to use it gets it as its name, so
	 * reordering the document would move the name, and the descriptions and tags that people
	 * attached to it, to another operation.
	 */
	if (id != NULL && name != id)
		spec_warn(listing->spec,
				  psprintf("the operationId \"%s\" is used again, so that operation is named "
						   "\"%s\"",
						   spec_excerpt(id), spec_excerpt(name)));
	name = spec_copy(tree, name, strlen(name));

	/* The mapping serves as a set, so any node will do as the value. */
	spec_put(tree, listing->names, name, listing->names);
	return name;
}

/* Join the summary and the description, unless they are equal.  NULL if there is neither. */
static const char *
compose_comment(OperationListing *listing, const SpecNode *operation)
{
	const char *summary = field_text(listing, operation, "summary");
	const char *description = field_text(listing, operation, "description");
	StringInfo comment = &listing->comment;

	resetStringInfo(comment);
	if (summary != NULL)
		appendBinaryStringInfo(comment, summary, spec_trimmed_length(summary));
	if (description != NULL)
	{
		int length = spec_trimmed_length(description);

		if (length != comment->len || memcmp(description, comment->data, length) != 0)
		{
			appendStringInfoString(comment, summary != NULL ? "\n\n" : "");
			appendBinaryStringInfo(comment, description, length);
		}
	}
	return comment->len > 0 ? comment->data : NULL;
}

/*
 * List one operation.
 *
 * No version allows a $ref in place of an operation, but documents that are split into
 * files use one.  If it cannot be followed, the operation is listed only if an operationId
 * beside the $ref gives its name.
 */
static void
list_operation(OperationListing *listing, const char *method, SpecNode *declared)
{
	SpecRefTarget target = spec_resolve(listing->spec, declared);
	const SpecNode *operation = target.node != NULL ? target.node : declared;
	SourceDataset dataset = {.type = "operation"};
	const char *name;

	spec_count_work(listing->spec, ROW_COST);

	/* Some generators write null for each method that a path does not have. */
	if (operation->kind == SPEC_NULL)
		return;
	if (!spec_is(target.node, SPEC_MAPPING))
		report_unread(listing, "an operation", target);
	if (operation->kind != SPEC_MAPPING ||
		(target.node == NULL && field_text(listing, declared, "operationId") == NULL))
		return;

	resetStringInfo(&listing->structure);
	spec_write_structure(listing->spec, &listing->structure, method, listing->path, operation,
						 listing->shared_parameters);
	name = assign_name(listing, method, spec_get(declared, "operationId") ? declared : operation);
	dataset.path = (NamePath){.length = 1, .parts = &name};
	dataset.comment = compose_comment(listing, operation);
	dataset.structure = listing->structure.data;
	sink_dataset(listing->spec->sink, &dataset);
}

/* List OpenAPI 3.2's "additionalOperations", whose keys are the names of other methods. */
static void
list_additional_operations(OperationListing *listing, const SpecNode *operations)
{
	for (int i = 0; spec_is(operations, SPEC_MAPPING) && i < operations->count; i++)
	{
		const SpecMember *member = &operations->members[i];

		spec_count_work(listing->spec, 0);
		if (spec_is_extension(member->key))
			continue;
		report_if_repeated(listing, member);
		list_operation(listing, member->key, member->value);
	}
}

/*
 * Collect a path item's operations and parameters into the mapping "fields".  If the item
 * has a $ref, the target's fields come first, and the item's own override them.
 */
static void
gather_fields(OperationListing *listing, SpecNode *fields, SpecNode *item)
{
	OpenApiSpec *spec = listing->spec;
	const SpecNode *chain[MAX_NESTING + 1];
	SpecRefTarget end = spec_resolve(spec, item);
	int length = 0;

	if (end.node == NULL || end.node->kind == SPEC_SCALAR || item->kind == SPEC_LIST)
		report_unread(listing, "the path item", end);

	while (spec_is(item, SPEC_MAPPING) && length < (int) lengthof(chain))
	{
		const char *reference = spec_reference(item);

		chain[length++] = item;
		item = reference != NULL ? spec_locate(spec, reference).node : NULL;
	}

	while (length-- > 0)
	{
		for (int i = 0; i < chain[length]->count; i++)
		{
			const SpecMember *member = &chain[length]->members[i];

			spec_count_work(spec, 0);
			if (spec_is_method(spec, member->key) || strcmp(member->key, "parameters") == 0 ||
				(spec->version >= OPENAPI_3_2 && strcmp(member->key, "additionalOperations") == 0))
				spec_put(&spec->tree, fields, member->key, member->value);
		}
	}
}

static void
list_path_item(OperationListing *listing, const SpecMember *item)
{
	OpenApiSpec *spec = listing->spec;
	SpecNode fields = {.kind = SPEC_MAPPING};

	spec->tree.line = item->value->line;
	listing->path = item->key;
	listing->reported = false;
	report_if_repeated(listing, item);
	gather_fields(listing, &fields, item->value);
	listing->shared_parameters = spec_get(&fields, "parameters");

	for (int i = 0; i < fields.count; i++)
	{
		const SpecMember *field = &fields.members[i];
		const char *method = spec_method_name(spec, field->key);

		if (strcmp(field->key, "parameters") != 0)
			report_if_repeated(listing, field);
		if (method != NULL)
			list_operation(listing, method, field->value);
		else if (strcmp(field->key, "additionalOperations") == 0)
			list_additional_operations(listing, field->value);
	}
}

void
spec_list_operations(OpenApiSpec *spec)
{
	OperationListing listing = {.spec = spec, .names = spec_node(&spec->tree, SPEC_MAPPING)};

	initStringInfo(&listing.name);
	initStringInfo(&listing.comment);
	initStringInfo(&listing.structure);
	initStringInfo(&listing.reason);

	for (int i = 0; spec->paths != NULL && i < spec->paths->count; i++)
	{
		const SpecMember *member = &spec->paths->members[i];

		spec_count_work(spec, 0);
		if (!spec_is_extension(member->key))
			list_path_item(&listing, member);
	}
}
