/*
 * introspection.c
 *		Reads the JSON result of an introspection query into the model.
 *
 * The model is the GqlSchema of schema.h. Names are validated, because the model is later printed
 * as SDL, GraphQL's schema definition language. A list that decides which datasets or columns
 * exist must be present: a server returns null for a part that failed, and reading that as an
 * empty list would remove datasets.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sources/document/parse_json.h"
#include "sources/graphql/lexer.h"
#include "text/utf8.h"

#define QUOTED_BYTES 300

static const char *
text_of(JsonValue *object, const char *key)
{
	return jsonc_text(jsonc_member(object, key));
}

static const char *
excerpt(const char *text)
{
	return text != NULL ? utf8_excerpt(text, strlen(text), QUOTED_BYTES) : "";
}

/* Return an object's validated "name".  "owner" says where the object is, for an error. */
static GqlName *
name_of(GqlSchema *schema, JsonValue *object, const char *owner)
{
	const char *name = text_of(object, "name");

	CHECK_FOR_INTERRUPTS();
	if (name == NULL)
		gql_fail(0, "a name is missing in " GQL_NAME, owner);
	if (!gql_is_name(name))
		gql_fail(0, "\"%s\" in " GQL_NAME " is not a GraphQL name", excerpt(name), owner);
	return gql_name(schema, name);
}

static JsonValue *
required_list(JsonValue *object, const char *key, const char *owner)
{
	JsonValue *list = jsonc_member(object, key);

	if (!json_object_is_type(list, json_type_array))
		gql_fail(0, GQL_NAME " has no list of \"%s\"", owner, key);
	return list;
}

/* Read a type, which introspection gives as nested LIST and NON_NULL wrappers around a name. */
static GqlTypeRef
read_type_ref(GqlSchema *schema, JsonValue *type, const char *owner)
{
	/*
	 * The text after the name, such as "!]!" for [Order!]!. It is filled from its end, because
	 * the outermost wrapper comes first. The limit on JSON nesting keeps it within the array.
	 */
	char suffix[MAX_NESTING + 1];
	int first = MAX_NESTING;

	suffix[first] = '\0';
	for (;; type = jsonc_member(type, "ofType"))
	{
		const char *kind = text_of(type, "kind");

		if (type == NULL)
			gql_fail(0, "the type of " GQL_NAME " is missing, or deeper than the query reached",
					 owner);
		Assert(first > 0);
		if (kind != NULL && strcmp(kind, "LIST") == 0)
			suffix[--first] = ']';
		else if (kind == NULL || strcmp(kind, "NON_NULL") != 0)
			break;
		else if (suffix[first] == '!')
			gql_fail(0, "the type of " GQL_NAME " is NON_NULL twice over", owner);
		else
			suffix[--first] = '!';
	}
	return gql_type_ref(schema, name_of(schema, type, owner), suffix + first, MAX_NESTING - first);
}

/*
 * Build a use of a built-in directive. Where introspection has a field such as isDeprecated, SDL
 * has a directive such as @deprecated. The use has one string argument named "key", or none if
 * "text" is NULL.
 */
static GqlDirectiveUse *
new_use(GqlSchema *schema, const char *directive, const char *key, const char *text)
{
	GqlDirectiveUse *use = gql_alloc(schema, sizeof(GqlDirectiveUse));

	use->name = gql_name(schema, directive);
	if (text != NULL)
	{
		use->arguments = gql_alloc(schema, sizeof(GqlValue));
		*use->arguments =
			(GqlValue){.key = gql_name(schema, key), .kind = GQL_VALUE_STRING, .text = text};
	}
	return use;
}

static void
read_default(GqlSchema *schema, GqlField *field, JsonValue *json, const char *owner)
{
	const char *text = text_of(json, "defaultValue");

	if (text == NULL)
		return;
	field->default_value = gql_value_from_text(schema, text);
	if (field->default_value == NULL)
		gql_warn(schema, 0,
				 "the default of " GQL_NAME " in " GQL_NAME " is no GraphQL value and is left out",
				 field->name->text, owner);
}

/*
 * Read the fields, arguments or enum values under a key.  Appends them at a list's end,
 * and returns its new end.
 */
static GqlField **
read_fields(GqlSchema *schema, GqlField **end, JsonValue *parent, const char *key,
			GqlLocation location, const char *owner)
{
	JsonValue *list = required_list(parent, key, owner);

	for (size_t i = 0; i < jsonc_length(list); i++)
	{
		JsonValue *json = jsonc_element(list, i);
		const char *name = text_of(json, "name");
		GqlField *field;

		if (location == GQL_ON_ENUM_VALUE && name != NULL && !gql_is_enum_value(name))
		{
			gql_warn(schema, 0,
					 "a value of " GQL_NAME " has a name that SDL forbids and is left out", owner);
			continue;
		}

		field = gql_alloc(schema, sizeof(GqlField));
		field->name = name_of(schema, json, owner);
		field->description = text_of(json, "description");
		if (location != GQL_ON_ENUM_VALUE)
			field->type = read_type_ref(schema, jsonc_member(json, "type"), field->name->text);
		if (location == GQL_ON_FIELD)
			read_fields(schema, &field->arguments, json, "args", GQL_ON_ARGUMENT,
						field->name->text);
		else if (location != GQL_ON_ENUM_VALUE)
			read_default(schema, field, json, owner);
		if (jsonc_is_true(jsonc_member(json, "isDeprecated")))
			field->uses =
				new_use(schema, "deprecated", "reason", text_of(json, "deprecationReason"));
		*end = field;
		end = &field->next;
	}
	return end;
}

static void
read_members(GqlSchema *schema, GqlDefinition *type, JsonValue *list)
{
	for (size_t i = 0; i < jsonc_length(list); i++)
		gql_add_member(schema, type, name_of(schema, jsonc_element(list, i), type->name->text), 0);
}

/* Read a type's kind.  Introspection spells kinds like the matching directive locations. */
static GqlKind
read_kind(JsonValue *json, const char *name)
{
	const char *text = text_of(json, "kind");

	for (GqlKind kind = GQL_SCALAR; text != NULL && kind <= GQL_INPUT; kind++)
	{
		if (strcmp(text, gql_locations[kind]) == 0)
			return kind;
	}
	gql_fail(0, "the type " GQL_NAME " is of the unknown kind \"%s\"", name, excerpt(text));
}

static void
read_type(GqlSchema *schema, JsonValue *json)
{
	GqlName *name = name_of(schema, json, "types");
	const char *url = text_of(json, "specifiedByURL");
	const char *fields_key = NULL;
	GqlDefinition *type;

	if (name->built_in != GQL_UNDEFINED)
		return;
	type = gql_define(schema, read_kind(json, name->text), name, 0, false);
	type->description = text_of(json, "description");
	switch (type->kind)
	{
		case GQL_SCALAR:
			/* graphql-js 15 calls this field specifiedByUrl. */
			if (url != NULL || (url = text_of(json, "specifiedByUrl")) != NULL)
				type->uses = new_use(schema, "specifiedBy", "url", url);
			break;
		case GQL_UNION:
			read_members(schema, type, jsonc_member(json, "possibleTypes"));
			break;
		case GQL_ENUM:
			fields_key = "enumValues";
			break;
		case GQL_INPUT:
			fields_key = "inputFields";
			if (jsonc_is_true(jsonc_member(json, "isOneOf")))
				type->uses = new_use(schema, "oneOf", NULL, NULL);
			break;
		default:
			fields_key = "fields";
			read_members(schema, type, jsonc_member(json, "interfaces"));
			break;
	}
	if (fields_key != NULL)
		type->fields_end = read_fields(schema, type->fields_end, json, fields_key,
									   gql_kinds[type->kind].field_location, name->text);
}

static void
read_directive(GqlSchema *schema, JsonValue *json)
{
	GqlName *name = name_of(schema, json, "directives");
	JsonValue *list = jsonc_member(json, "locations");
	uint32 locations = 0;
	GqlDefinition *directive;

	for (size_t i = 0; i < jsonc_length(list); i++)
	{
		const char *location = jsonc_text(jsonc_element(list, i));

		locations |= location != NULL ? gql_location_bit(location) : 0;
	}

	/* Skip a directive with no known location, which SDL cannot express, or one already defined. */
	if (locations == 0 || name->directive != NULL)
		return;
	directive = gql_define(schema, GQL_DIRECTIVE, name, 0, false);
	directive->description = text_of(json, "description");
	directive->locations = locations;
	directive->repeatable = jsonc_is_true(jsonc_member(json, "isRepeatable"));
	read_fields(schema, &directive->fields, json, "args", GQL_ON_ARGUMENT, name->text);
}

/* Return the error that a server, or a gateway in front of it, put in the reply, or NULL. */
static const char *
error_message_in(JsonValue *reply)
{
	JsonValue *errors = jsonc_member(reply, "errors");
	JsonValue *candidates[] = {jsonc_element(errors, 0), errors, jsonc_member(reply, "error"),
							   jsonc_member(reply, "message")};

	for (size_t i = 0; i < lengthof(candidates); i++)
	{
		const char *message = jsonc_text(candidates[i]);

		if (message != NULL || (message = text_of(candidates[i], "message")) != NULL)
			return excerpt(message);
	}
	return jsonc_length(errors) > 0 ? "no message given" : NULL;
}

/* Find the schema object: under "data" and "__schema", under "__schema" alone, or at the top. */
static JsonValue *
find_schema(GqlSchema *schema, JsonValue *reply)
{
	JsonValue *found = jsonc_member(jsonc_member(reply, "data"), "__schema");
	const char *server_error = error_message_in(reply);

	if (found == NULL)
		found = jsonc_member(reply, "__schema");
	if (found == NULL && jsonc_member(reply, "queryType") != NULL)
		found = reply;

	if (found == NULL && server_error != NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the GraphQL server answered with an error instead of its schema: %s",
					   server_error));
	if (found == NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document is JSON but no GraphQL introspection result: "
					   "it has no \"__schema\""));
	if (server_error != NULL)
		gql_warn(schema, 0, "the server also reported an error: %s", server_error);
	return found;
}

void
gql_parse_introspection(GqlSchema *schema, DocumentText text)
{
	static const char *const root_keys[] = {"queryType", "mutationType", "subscriptionType"};
	JsonValue *json = find_schema(schema, document_parse_json(text, NULL));
	JsonValue *list;

	schema->needs_printing = true;
	schema->has_block = true;
	schema->description = text_of(json, "description");
	for (int operation = 0; operation < GQL_OPERATION_COUNT; operation++)
	{
		JsonValue *root = jsonc_member(json, root_keys[operation]);

		if (root != NULL)
			schema->roots[operation].name = name_of(schema, root, root_keys[operation]);
	}

	list = jsonc_member(json, "directives");
	for (size_t i = 0; i < jsonc_length(list); i++)
		read_directive(schema, jsonc_element(list, i));
	list = required_list(json, "types", "__schema");
	for (size_t i = 0; i < jsonc_length(list); i++)
		read_type(schema, jsonc_element(list, i));
}
