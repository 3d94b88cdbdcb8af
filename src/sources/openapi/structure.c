/*
 * structure.c
 *		Writes an operation's "structure": its method, path, parameters, tags and
 *		deprecation, as JSON.
 */
#include "postgres.h"

#include "json/jsonc.h"
#include "sources/openapi/spec.h"

/* Append the JSON text "before" and then a string or null, and count both as work. */
static void
write_string(OpenApiSpec *spec, StringInfo out, const char *before, const char *string)
{
	int start = out->len;

	appendStringInfoString(out, before);
	jsontext_stored_string(out, string);
	spec_count_work(spec, out->len - start);
}

/*
 * Follow the $ref of a parameter or a list of them.  If it has no target, warn once and
 * return NULL: the parameter's name is unknown, so it is left out.
 */
static const SpecNode *
resolve_or_warn(OpenApiSpec *spec, SpecNode *node)
{
	SpecRefTarget target = spec_resolve(spec, node);

	if (node != NULL && target.node == NULL &&
		spec_get(&spec->warned_references, target.reference) == NULL)
	{
		spec_put(&spec->tree, &spec->warned_references, target.reference, node);
		spec_warn(spec, psprintf("a parameter is left out: the $ref \"%s\"%s %s",
								 spec_excerpt(target.reference), document_at_line(node->line),
								 target.problem));
	}
	return target.node;
}

/*
 * Add a list of parameters to "collected", keyed by location and name.  An operation's
 * parameter thus overrides its path item's.
 */
static void
collect_parameters(OpenApiSpec *spec, SpecNode *collected, SpecNode *declared)
{
	const SpecNode *list = resolve_or_warn(spec, declared);

	for (int i = 0; i < spec_length(list); i++)
	{
		const SpecNode *parameter = resolve_or_warn(spec, list->items[i]);
		const char *name = spec_text(spec_get(parameter, "name"));
		const char *location = spec_text(spec_get(parameter, "in"));
		StringInfo key = &spec->token;

		resetStringInfo(key);
		if (name != NULL)
		{
			appendStringInfoString(key, location != NULL ? location : "");
			appendStringInfoChar(key, '\n');
			appendStringInfoString(key, name);
			spec_put(&spec->tree, collected, spec_copy(&spec->tree, key->data, key->len),
					 list->items[i]);
		}
		spec_count_work(spec, key->len);
	}
}

/*
 * Find a parameter's "type": in its schema, in the schema of its only media type, or, in
 * Swagger 2.0, in the parameter itself.
 */
static const SpecNode *
find_type(OpenApiSpec *spec, const SpecNode *parameter)
{
	const SpecNode *content = spec_get(parameter, "content");
	SpecNode *schema = spec_get(parameter, "schema");
	const SpecNode *type;

	if (schema == NULL && spec_is(content, SPEC_MAPPING) && content->count > 0)
		schema = spec_get(spec_resolve(spec, content->members[0].value).node, "schema");

	type = spec_get(schema, "type");
	if (type == NULL)
		type = spec_get(spec_resolve(spec, schema).node, "type");
	return type != NULL ? type : spec_get(parameter, "type");
}

/*
 * Return a type as text, or NULL.  A list of types (OpenAPI 3.1) is joined with bars.  The
 * result may be in spec->token, and is valid only until the next $ref is followed.
 */
static const char *
type_text(OpenApiSpec *spec, const SpecNode *type)
{
	StringInfo text = &spec->token;

	if (spec_length(type) == 0)
		return spec_text(type);

	resetStringInfo(text);
	for (int i = 0; i < type->count; i++)
	{
		const char *name = spec_is(type->items[i], SPEC_NULL) ? "null" : spec_text(type->items[i]);

		spec_count_work(spec, name != NULL ? strlen(name) : 0);
		if (name == NULL)
			continue;
		appendStringInfoString(text, text->len > 0 ? " | " : "");
		appendStringInfoString(text, name);
	}
	return text->len > 0 ? text->data : NULL;
}

static void
write_parameter(OpenApiSpec *spec, StringInfo out, SpecNode *declared)
{
	const SpecNode *parameter = spec_resolve(spec, declared).node;
	const char *location = spec_text(spec_get(parameter, "in"));
	bool required = spec_is_true(spec_get(parameter, "required")) ||
					(location != NULL && strcmp(location, "path") == 0);
	const char *description = NULL;

	/* From 3.1 on, a description beside a $ref replaces the target's. */
	if (spec->version >= OPENAPI_3_1)
		description = spec_text(spec_get(declared, "description"));
	if (description == NULL)
		description = spec_text(spec_get(parameter, "description"));

	write_string(spec, out, "{\"name\":", spec_text(spec_get(parameter, "name")));
	write_string(spec, out, ",\"in\":", location);
	write_string(spec, out,
				 required ? ",\"required\":true,\"type\":" : ",\"required\":false,\"type\":",
				 type_text(spec, find_type(spec, parameter)));
	write_string(spec, out, ",\"description\":", description);
	appendStringInfoChar(out, '}');
}

static void
write_tags(OpenApiSpec *spec, StringInfo out, const SpecNode *tags)
{
	const char *separator = "";

	/* A single tag is often written without a list around it. */
	if (spec_text(tags) != NULL)
		write_string(spec, out, "", spec_text(tags));

	for (int i = 0; i < spec_length(tags); i++)
	{
		spec_count_work(spec, 0);
		if (spec_text(tags->items[i]) == NULL)
			continue;
		write_string(spec, out, separator, spec_text(tags->items[i]));
		separator = ",";
	}
}

void
spec_write_structure(OpenApiSpec *spec, StringInfo out, const char *method, const char *path,
					 const SpecNode *operation, SpecNode *shared)
{
	SpecNode parameters = {.kind = SPEC_MAPPING};

	collect_parameters(spec, &parameters, shared);
	collect_parameters(spec, &parameters, spec_get(operation, "parameters"));

	write_string(spec, out, "{\"method\":", method);
	write_string(spec, out, ",\"path\":", path);
	appendStringInfoString(out, ",\"parameters\":[");
	for (int i = 0; i < parameters.count; i++)
	{
		appendStringInfoString(out, i > 0 ? "," : "");
		write_parameter(spec, out, parameters.members[i].value);
	}
	appendStringInfoString(out, "],\"tags\":[");
	write_tags(spec, out, spec_get(operation, "tags"));
	appendStringInfo(out, "],\"deprecated\":%s}",
					 spec_is_true(spec_get(operation, "deprecated")) ? "true" : "false");
}
