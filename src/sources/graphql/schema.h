/*
 * schema.h
 *		The model of a GraphQL schema, and the steps that work on it.
 *
 * SDL and introspection fill the same model, with extensions merged into their
 * types.  Names are interned, so they compare by address and lead straight to
 * what they name.  Lists keep the document's order.  A line number of 0 means
 * that there is none, as in introspection.
 */
#ifndef CATALOG_GRAPHQL_SCHEMA_H
#define CATALOG_GRAPHQL_SCHEMA_H

#include "sources/document/document.h"

/* How a message quotes a name, which is ASCII and may be of any length. */
#define GQL_NAME "\"%.100s\""

typedef enum GqlKind
{
	GQL_UNDEFINED,
	GQL_SCALAR,
	GQL_OBJECT,
	GQL_INTERFACE,
	GQL_UNION,
	GQL_ENUM,
	GQL_INPUT,
	GQL_DIRECTIVE,
} GqlKind;

typedef enum GqlOperation
{
	GQL_QUERY,
	GQL_MUTATION,
	GQL_SUBSCRIPTION,
	GQL_OPERATION_COUNT,
} GqlOperation;

/* Where a directive may stand.  A kind of type has the number of its GqlKind. */
typedef enum GqlLocation
{
	GQL_ON_SCHEMA,
	GQL_ON_FIELD = GQL_INPUT + 1,
	GQL_ON_ARGUMENT,
	GQL_ON_ENUM_VALUE,
	GQL_ON_INPUT_FIELD,
	GQL_LOCATION_COUNT = 20, /* the others stand in operations */
} GqlLocation;

typedef struct GqlKindInfo
{
	const char *keyword;
	GqlLocation field_location;
} GqlKindInfo;

extern const GqlKindInfo gql_kinds[GQL_DIRECTIVE + 1];
extern const char *const gql_operations[GQL_OPERATION_COUNT];
extern const char *const gql_locations[GQL_LOCATION_COUNT];

typedef struct GqlName
{
	struct GqlName *same_bucket;
	struct GqlDefinition *type;
	struct GqlDefinition *directive;
	struct GqlField *marked_field; /* what bore this name when it was marked */
	uint32 mark;				   /* see gql_new_mark */
	uint32 hash;
	GqlKind built_in; /* a built-in type stays what it is, even if the document defines it */
	char text[FLEXIBLE_ARRAY_MEMBER];
} GqlName;

typedef enum GqlValueKind
{
	GQL_VALUE_NULL,
	GQL_VALUE_WORD, /* a number, a boolean or an enum value */
	GQL_VALUE_STRING,
	GQL_VALUE_LIST,
	GQL_VALUE_OBJECT,
} GqlValueKind;

typedef struct GqlValue
{
	struct GqlValue *next;
	GqlName *key; /* in an object, or as a directive's argument */
	GqlValueKind kind;
	const char *text;
	struct GqlValue *items;
} GqlValue;

/* A directive applied to something. */
typedef struct GqlUse
{
	struct GqlUse *next;
	GqlName *name;
	GqlValue *arguments;
	bool rejected; /* graphql-js would refuse it, so it is printed as a comment */
} GqlUse;

typedef struct GqlTypeRef
{
	GqlName *name;
	const char *text; /* with its wrappers, as in [Order!]! */
} GqlTypeRef;

/* A field, an argument, an input field or an enum value (which has no type). */
typedef struct GqlField
{
	struct GqlField *next;
	GqlName *name;
	const char *description;
	GqlTypeRef type;
	struct GqlField *arguments;
	GqlValue *default_value;
	GqlUse *uses;
	int line;
	bool in_extension;
	bool required;					/* private to buildable.c */
	const char *deprecation_reason; /* private to datasets.c */
} GqlField;

/* An interface that a type implements, or a member of a union. */
typedef struct GqlMember
{
	struct GqlMember *next;
	GqlName *name;
	int line;
} GqlMember;

/* A type or a directive.  A directive's arguments are its fields. */
typedef struct GqlDefinition
{
	struct GqlDefinition *next;
	GqlKind kind;
	GqlName *name;
	const char *description;
	GqlField *fields;
	GqlField **fields_end;
	GqlMember *members;
	GqlMember **members_end;
	GqlUse *uses;
	GqlUse **uses_end;
	int line;
	bool declared;		/* rather than only extended, or built in */
	bool groups_fields; /* has the shape of a namespace */

	/* Of a directive. */
	bool repeatable;
	uint32 locations; /* a bit for each GqlLocation */

	struct GqlChecked *checked; /* private to buildable.c */
} GqlDefinition;

typedef struct GqlSchema
{
	GqlDefinition *definitions;
	GqlDefinition **definitions_end;

	/* The schema block and its extensions. */
	bool has_block;
	const char *description;
	GqlMember roots[GQL_OPERATION_COUNT]; /* one that is absent has no name */
	GqlUse *uses;
	GqlUse **uses_end;

	/* The document cannot be stored as it is, because graphql-js would not build it. */
	bool needs_printing;

	int last_line; /* of the last token */

	/* The definition that ends the SDL, unless a brace closes it. */
	GqlDefinition *open_definition;
	bool lacks_last_body; /* it is no scalar, directive or extension, yet has only a head */

	Sink *sink;
	int warning_count;
	size_t allocated;
	uint32 last_mark;
	GqlName **buckets;
	uint32 bucket_count;
	uint32 name_count;
} GqlSchema;

/* schema.c */
extern GqlSchema *gql_new_schema(Sink *sink);

/* Zeroed memory, counted against the limit of one schema. */
extern void *gql_alloc(GqlSchema *schema, size_t size);
extern GqlName *gql_intern(GqlSchema *schema, const char *text, size_t length);
extern GqlName *gql_name(GqlSchema *schema, const char *text);

/* A number that no name bears yet: marking names with it finds repeats in one pass. */
extern uint32 gql_new_mark(GqlSchema *schema);

/* The definition to add to.  A type is merged with its namesakes; a directive replaces them. */
extern GqlDefinition *gql_define(GqlSchema *schema, GqlKind kind, GqlName *name, int line,
								 bool extension);
extern void gql_add_member(GqlSchema *schema, GqlDefinition *type, GqlName *name, int line);

/* "closers" is what follows the name, as in "!]!". */
extern GqlTypeRef gql_type_ref(GqlSchema *schema, GqlName *name, const char *closers, int length);
extern bool gql_is_non_null(GqlTypeRef type);
extern GqlKind gql_kind_of(const GqlName *name);
extern const GqlValue *gql_argument(const GqlUse *use, const char *name);

/* A location's bit, or 0 if there is no such location. */
extern uint32 gql_location_bit(const char *name);

/* Not pg_attribute_printf: it names a format that clang rejects in a server built by gcc. */
extern void gql_fail(int line, const char *format, ...)
	__attribute__((format(__printf__, 2, 3), noreturn));
extern void gql_warn(GqlSchema *schema, int line, const char *format, ...)
	__attribute__((format(__printf__, 3, 4)));

/* The steps, in the order that reader.c takes them. */
extern void gql_parse_sdl(GqlSchema *schema, const char *text);
extern void gql_parse_introspection(GqlSchema *schema, DocumentText text);
extern void gql_resolve(GqlSchema *schema);
extern void gql_compare_ends(GqlSchema *schema, GqlSchema *stored);
extern void gql_make_buildable(GqlSchema *schema);
extern DocumentText gql_print(const GqlSchema *schema);
extern void gql_list_datasets(GqlSchema *schema);

#endif
