/*
 * operations.c
 *		One dataset for each operation under "paths".
 *
 * A path item or an operation that cannot be understood is reported unread, so
 * that the datasets which it gave before are kept.
 */
#include "postgres.h"

#include "base/limits.h"
#include "sources/openapi/spec.h"

/* What a dataset or a report costs beside its text, so that their number is bounded too. */
#define ROW_COST 128

typedef struct Method
{
	const char *key;
	const char *name;
	SpecVersion since;
} Method;

/* Swagger 2.0 has no "trace", but its generators write one. */
static const Method methods[] = {
	{"get", "GET", SWAGGER_2_0},		 {"put", "PUT", SWAGGER_2_0},
	{"post", "POST", SWAGGER_2_0},		 {"delete", "DELETE", SWAGGER_2_0},
	{"options", "OPTIONS", SWAGGER_2_0}, {"head", "HEAD", SWAGGER_2_0},
	{"patch", "PATCH", SWAGGER_2_0},	 {"trace", "TRACE", SWAGGER_2_0},
	{"query", "QUERY", OPENAPI_3_2},
};

typedef struct Listing
{
	Spec *spec;
	SpecNode *names; /* those taken, as the keys of a mapping */
	StringInfoData name;
	StringInfoData comment;
	StringInfoData structure;
	StringInfoData reason;

	/* The path item being listed. */
	const char *path;
	SpecNode *shared_parameters;
	bool reported;
} Listing;

static const char *
method_name(const Spec *spec, const char *key)
{
	for (size_t i = 0; i < lengthof(methods); i++)
	{
		if (spec->version >= methods[i].since && strcmp(methods[i].key, key) == 0)
			return methods[i].name;
	}
	return NULL;
}

bool
spec_is_method(const Spec *spec, const char *key)
{
	return method_name(spec, key) != NULL;
}

/* Report the current path, if this is its first fault. */
static void
report_path(Listing *listing, const char *reason)
{
	if (listing->reported)
		return;
	listing->reported = true;
	spec_spend(listing->spec, ROW_COST + strlen(listing->path) + strlen(reason));
	sink_unread_where(listing->spec->sink, "path", listing->path, reason);
}

/* For a part whose $ref leads nowhere or that is no mapping. */
static void
report_unread(Listing *listing, const char *part, SpecTarget target)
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

/* What the key held before is lost, and may have been operations. */
static void
report_if_repeated(Listing *listing, const SpecMember *member)
{
	if (member->value->repeated && !listing->reported)
		report_path(listing,
					psprintf("\"%s\" is given again%s, and only the last is read",
							 spec_excerpt(member->key), document_at_line(member->value->line)));
}

/* NULL for a field that is absent, blank or not text. */
static const char *
field_text(Listing *listing, const SpecNode *operation, const char *key)
{
	const SpecNode *field = spec_get(operation, key);

	if (!spec_is(field, SPEC_SCALAR))
		return NULL;
	spec_spend(listing->spec, field->count);
	return field->text[strspn(field->text, " \t\r\n")] != '\0' ? field->text : NULL;
}

/* The first that is free of: the operationId, "GET /path", "GET /path (2)", and so on. */
static const char *
take_name(Listing *listing, const char *method, const SpecNode *operation)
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
		spec_spend(listing->spec, listing->name.len);
		name = listing->name.data;
	}

	/* Reordering the document would hand the name, and its curation, to this operation. */
	if (id != NULL && name != id)
		spec_warn(listing->spec,
				  psprintf("the operationId \"%s\" is used again, so that operation is named "
						   "\"%s\"",
						   spec_excerpt(id), spec_excerpt(name)));
	name = spec_copy(tree, name, strlen(name));
	spec_put(tree, listing->names, name, listing->names);
	return name;
}

static const char *
compose_comment(Listing *listing, const SpecNode *operation)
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
 * No version allows a $ref in place of an operation, yet documents split over
 * many files use one.  Where it cannot be followed, the operation's name is
 * unknown, unless an operationId stands beside it.
 */
static void
list_operation(Listing *listing, const char *method, SpecNode *declared)
{
	SpecTarget target = spec_resolve(listing->spec, declared);
	const SpecNode *operation = target.node != NULL ? target.node : declared;
	SourceDataset dataset = {.type = "operation"};
	const char *name;

	spec_spend(listing->spec, ROW_COST);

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
	name = take_name(listing, method, spec_get(declared, "operationId") ? declared : operation);
	dataset.path = (NamePath){.length = 1, .parts = &name};
	dataset.comment = compose_comment(listing, operation);
	dataset.structure = listing->structure.data;
	sink_dataset(listing->spec->sink, &dataset);
}

static void
list_additional_operations(Listing *listing, const SpecNode *operations)
{
	for (int i = 0; spec_is(operations, SPEC_MAPPING) && i < operations->count; i++)
	{
		const SpecMember *member = &operations->members[i];

		spec_spend(listing->spec, 0);
		if (spec_is_extension(member->key))
			continue;
		report_if_repeated(listing, member);
		list_operation(listing, member->key, member->value);
	}
}

/* Put into "fields" what a path item says: its $ref's target first, then its own over that. */
static void
gather_fields(Listing *listing, SpecNode *fields, SpecNode *item)
{
	Spec *spec = listing->spec;
	const SpecNode *chain[MAX_NESTING + 1];
	SpecTarget end = spec_resolve(spec, item);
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

			spec_spend(spec, 0);
			if (spec_is_method(spec, member->key) || strcmp(member->key, "parameters") == 0 ||
				(spec->version >= OPENAPI_3_2 && strcmp(member->key, "additionalOperations") == 0))
				spec_put(&spec->tree, fields, member->key, member->value);
		}
	}
}

static void
list_path_item(Listing *listing, const SpecMember *item)
{
	Spec *spec = listing->spec;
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
		const char *method = method_name(spec, field->key);

		if (strcmp(field->key, "parameters") != 0)
			report_if_repeated(listing, field);
		if (method != NULL)
			list_operation(listing, method, field->value);
		else if (strcmp(field->key, "additionalOperations") == 0)
			list_additional_operations(listing, field->value);
	}
}

void
spec_list_operations(Spec *spec)
{
	Listing listing = {.spec = spec, .names = spec_node(&spec->tree, SPEC_MAPPING)};

	initStringInfo(&listing.name);
	initStringInfo(&listing.comment);
	initStringInfo(&listing.structure);
	initStringInfo(&listing.reason);

	for (int i = 0; spec->paths != NULL && i < spec->paths->count; i++)
	{
		const SpecMember *member = &spec->paths->members[i];

		spec_spend(spec, 0);
		if (!spec_is_extension(member->key))
			list_path_item(&listing, member);
	}
}
