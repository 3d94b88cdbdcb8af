/*
 * schema.c
 *		Builds the model of a GraphQL schema: its memory, names, definitions and messages.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "base/limits.h"
#include "sources/graphql/schema.h"

/*
 * The model may use half of the memory allowed for one parsed document. The other half is left
 * for the text, its printed form and the datasets.
 */
#define MAX_MODEL_BYTES (MAX_PARSED_BYTES / 2)

/* To estimate real usage: palloc rounds small requests up to a power of two, and adds a header. */
#define LARGEST_ROUNDED_CHUNK 8192
#define CHUNK_HEADER_BYTES 16

#define FIRST_BUCKET_COUNT 256
#define MAX_WARNINGS 20
#define MESSAGE_BYTES 1024

const GqlKindInfo gql_kinds[] = {
	[GQL_SCALAR] = {.keyword = "scalar"},
	[GQL_OBJECT] = {"type", GQL_ON_FIELD},
	[GQL_INTERFACE] = {"interface", GQL_ON_FIELD},
	[GQL_UNION] = {.keyword = "union"},
	[GQL_ENUM] = {"enum", GQL_ON_ENUM_VALUE},
	[GQL_INPUT] = {"input", GQL_ON_INPUT_FIELD},
	[GQL_DIRECTIVE] = {"directive", GQL_ON_ARGUMENT},
};

const char *const gql_operations[] = {"query", "mutation", "subscription"};

const char *const gql_locations[] = {
	[GQL_ON_SCHEMA] = "SCHEMA",
	[GQL_SCALAR] = "SCALAR",
	[GQL_OBJECT] = "OBJECT",
	[GQL_INTERFACE] = "INTERFACE",
	[GQL_UNION] = "UNION",
	[GQL_ENUM] = "ENUM",
	[GQL_INPUT] = "INPUT_OBJECT",
	[GQL_ON_FIELD] = "FIELD_DEFINITION",
	[GQL_ON_ARGUMENT] = "ARGUMENT_DEFINITION",
	[GQL_ON_ENUM_VALUE] = "ENUM_VALUE",
	[GQL_ON_INPUT_FIELD] = "INPUT_FIELD_DEFINITION",
	"DIRECTIVE_DEFINITION",
	"QUERY",
	"MUTATION",
	"SUBSCRIPTION",
	"FIELD",
	"FRAGMENT_DEFINITION",
	"FRAGMENT_SPREAD",
	"INLINE_FRAGMENT",
	"VARIABLE_DEFINITION",
};

GqlSchema *
gql_new_schema(Sink *sink)
{
	GqlSchema *schema = palloc0(sizeof(GqlSchema));

	schema->sink = sink;
	schema->definitions_end = &schema->definitions;
	schema->uses_end = &schema->uses;
	schema->bucket_count = FIRST_BUCKET_COUNT;
	schema->buckets = gql_alloc(schema, FIRST_BUCKET_COUNT * sizeof(GqlName *));
	return schema;
}

void *
gql_alloc(GqlSchema *schema, size_t size)
{
	schema->allocated += CHUNK_HEADER_BYTES;
	schema->allocated += size > LARGEST_ROUNDED_CHUNK ? size : pg_nextpower2_32(Max(size, 8));
	if (schema->allocated > MAX_MODEL_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the GraphQL schema needs more than %d MiB of memory to read",
					   MAX_MODEL_BYTES / MEBIBYTE));
	return palloc0(size);
}

static void
link_name(GqlSchema *schema, GqlName *name)
{
	GqlName **bucket = &schema->buckets[name->hash & (schema->bucket_count - 1)];

	Assert((schema->bucket_count & (schema->bucket_count - 1)) == 0);
	name->same_bucket = *bucket;
	*bucket = name;
}

static void
grow_buckets(GqlSchema *schema)
{
	GqlName **old = schema->buckets;
	uint32 old_count = schema->bucket_count;

	schema->bucket_count *= 2;
	schema->buckets = gql_alloc(schema, schema->bucket_count * sizeof(GqlName *));
	for (uint32 i = 0; i < old_count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		while (old[i] != NULL)
		{
			GqlName *name = old[i];

			old[i] = name->same_bucket;
			link_name(schema, name);
		}
	}
	pfree(old);
}

GqlName *
gql_intern(GqlSchema *schema, const char *text, size_t length)
{
	/* Seed the hash with an address, so that a document's author cannot make names collide. */
	uint32 hash = hash_bytes_extended((const unsigned char *) text, length, (uintptr_t) schema);
	GqlName *name = schema->buckets[hash & (schema->bucket_count - 1)];

	for (; name != NULL; name = name->same_bucket)
	{
		if (name->hash == hash && strncmp(name->text, text, length) == 0 &&
			name->text[length] == '\0')
			return name;
	}

	if (++schema->name_count > schema->bucket_count)
		grow_buckets(schema);
	name = gql_alloc(schema, offsetof(GqlName, text) + length + 1);
	name->hash = hash;
	memcpy(name->text, text, length);
	link_name(schema, name);
	return name;
}

GqlName *
gql_name(GqlSchema *schema, const char *text)
{
	return gql_intern(schema, text, strlen(text));
}

uint32
gql_new_mark(GqlSchema *schema)
{
	return ++schema->last_mark;
}

/* Initialize a definition as empty, keeping its position in the schema's list. */
static void
reset_definition(GqlDefinition *definition, GqlKind kind, GqlName *name, int line)
{
	*definition = (GqlDefinition){.next = definition->next,
								  .kind = kind,
								  .name = name,
								  .line = line,
								  .fields_end = &definition->fields,
								  .members_end = &definition->members,
								  .uses_end = &definition->uses};
}

GqlDefinition *
gql_define(GqlSchema *schema, GqlKind kind, GqlName *name, int line, bool extension)
{
	GqlDefinition **slot = kind == GQL_DIRECTIVE ? &name->directive : &name->type;
	GqlDefinition *definition = *slot;

	Assert(kind != GQL_UNDEFINED);

	/* A document may replace a built-in directive, which is not in the list of definitions. */
	if (definition == NULL || (kind == GQL_DIRECTIVE && !definition->declared))
	{
		definition = *slot = gql_alloc(schema, sizeof(GqlDefinition));
		reset_definition(definition, kind, name, line);
		*schema->definitions_end = definition;
		schema->definitions_end = &definition->next;
	}
	else if (definition->kind != kind)
		gql_fail(line, GQL_NAME " is defined both with \"%s\" and with \"%s\"", name->text,
				 gql_kinds[definition->kind].keyword, gql_kinds[kind].keyword);
	else if (definition->declared && !extension)
	{
		schema->needs_printing = true;
		if (kind == GQL_DIRECTIVE)
			reset_definition(definition, kind, name, line);
	}
	definition->declared |= !extension;
	return definition;
}

void
gql_add_member(GqlSchema *schema, GqlDefinition *type, GqlName *name, int line)
{
	GqlMember *member = gql_alloc(schema, sizeof(GqlMember));

	member->name = name;
	member->line = line;
	*type->members_end = member;
	type->members_end = &member->next;
}

GqlTypeRef
gql_type_ref(GqlSchema *schema, GqlName *name, const char *suffix, int length)
{
	size_t lists = 0;
	char *text;

	if (length == 0)
		return (GqlTypeRef){name, name->text};

	for (int i = 0; i < length; i++)
		lists += suffix[i] == ']';
	text = gql_alloc(schema, lists + strlen(name->text) + length + 1);
	memset(text, '[', lists);
	memcpy(stpcpy(text + lists, name->text), suffix, length);
	return (GqlTypeRef){name, text};
}

bool
gql_is_non_null(GqlTypeRef type)
{
	return type.text[strlen(type.text) - 1] == '!';
}

GqlKind
gql_kind_of(const GqlName *name)
{
	return name->built_in != GQL_UNDEFINED || name->type == NULL ? name->built_in
																 : name->type->kind;
}

const GqlValue *
gql_argument(const GqlDirectiveUse *use, const char *name)
{
	const GqlValue *argument = use->arguments;

	while (argument != NULL && strcmp(argument->key->text, name) != 0)
		argument = argument->next;
	return argument;
}

uint32
gql_location_bit(const char *name)
{
	for (int location = 0; location < GQL_LOCATION_COUNT; location++)
	{
		if (strcmp(name, gql_locations[location]) == 0)
			return 1U << location;
	}
	return 0;
}

void
gql_fail(int line, const char *format, ...)
{
	char cause[MESSAGE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("invalid GraphQL schema%s: %s", document_at_line(line), cause));
}

void
gql_warn(GqlSchema *schema, int line, const char *format, ...)
{
	char cause[MESSAGE_BYTES];
	va_list arguments;

	if (++schema->warning_count > MAX_WARNINGS)
	{
		if (schema->warning_count == MAX_WARNINGS + 1)
			sink_warning(schema->sink, "GraphQL schema: further warnings are not shown");
		return;
	}
	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	sink_warning(schema->sink, psprintf("GraphQL schema%s: %s", document_at_line(line), cause));
}
