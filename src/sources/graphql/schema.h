/*
 * schema.h
 *		The in-memory model of a GraphQL schema, and the steps that work on it.
 *
 * SDL (the schema definition language) and introspection JSON fill the same model.
 * Extensions are merged into their types.  Names are interned, so they can be compared by
 * address and point directly to their definitions.  Linked lists keep the document's
 * order, and a field named *_end points to where the next element goes.  A line number of
 * 0 means that the line is unknown, as in introspection.
 */
#ifndef CATALOG_GRAPHQL_SCHEMA_H
#define CATALOG_GRAPHQL_SCHEMA_H

#include "sources/document/document.h"

/* The format for quoting a name in a message.  Names are ASCII, but may be very long. */
#define GQL_NAME "\"%.100s\""

/* The kinds of definition. */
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

/*
 * Where a directive may be applied.  The locations for types have the values of their
 * GqlKind, and so are not listed.
 */
typedef enum GqlLocation
{
	GQL_ON_SCHEMA,
	GQL_ON_FIELD = GQL_INPUT + 1,
	GQL_ON_ARGUMENT,
	GQL_ON_ENUM_VALUE,
	GQL_ON_INPUT_FIELD,
	GQL_LOCATION_COUNT = 20, /* the rest are named only in gql_locations */
} GqlLocation;

typedef struct GqlKindInfo
{
	const char *keyword;		/* begins the definition in SDL */
	GqlLocation field_location; /* the directive location of its fields */
} GqlKindInfo;

extern const GqlKindInfo gql_kinds[GQL_DIRECTIVE + 1];
extern const char *const gql_operations[GQL_OPERATION_COUNT];
extern const char *const gql_locations[GQL_LOCATION_COUNT];

/* An interned name.  A type and a directive may have the same name. */
typedef struct GqlName
{
	struct GqlName *same_bucket;	 /* the next name in the hash bucket */
	struct GqlDefinition *type;		 /* the type of this name, or NULL */
	struct GqlDefinition *directive; /* the directive of this name, or NULL */
	struct GqlField *marked_field;	 /* the field that had this name when it was marked */
	uint32 mark;					 /* see gql_new_mark */
	uint32 hash;
	GqlKind built_in; /* set for a built-in type, and overrides the document's definition */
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

/* A constant: a default value, or an argument of a directive. */
typedef struct GqlValue
{
	struct GqlValue *next;
	GqlName *key; /* its name in an object or a list of arguments, or NULL */
	GqlValueKind kind;
	const char *text;		/* of a word or a string */
	struct GqlValue *items; /* of a list or an object */
} GqlValue;

/* A directive applied to something, such as @deprecated(reason: "old"). */
typedef struct GqlDirectiveUse
{
	struct GqlDirectiveUse *next;
	GqlName *name;
	GqlValue *arguments;
	bool rejected; /* graphql-js would refuse it, so it is printed as a comment */
} GqlDirectiveUse;

/* The type of a field or an argument. */
typedef struct GqlTypeRef
{
	GqlName *name;
	const char *text; /* with its list and non-null wrappers, as in [Order!]! */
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
	GqlDirectiveUse *uses;
	int line;
	bool in_extension;				/* it was added by "extend" */
	bool required;					/* set by buildable.c: non-null, with no default */
	const char *deprecation_reason; /* set by datasets.c; NULL if not deprecated */
} GqlField;

/* A mention of a type: an implemented interface, a union's member, or a root type. */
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
	GqlDirectiveUse *uses;
	GqlDirectiveUse **uses_end;
	int line;
	bool declared;		/* false if it is only extended, or is built in */
	bool groups_fields; /* set by datasets.c: the type can serve as a namespace */

	/* These two apply only to directives. */
	bool repeatable;
	uint32 locations; /* a bit for each GqlLocation */

	struct GqlInputInfo *checked; /* set by buildable.c */
} GqlDefinition;

/* A whole schema, and the state of reading it. */
typedef struct GqlSchema
{
	GqlDefinition *definitions;
	GqlDefinition **definitions_end;

	/* What "schema { ... }" and its extensions say. */
	bool has_block;
	const char *description;
	GqlMember roots[GQL_OPERATION_COUNT]; /* the name is NULL if there is no such root */
	GqlDirectiveUse *uses;
	GqlDirectiveUse **uses_end;

	/* Store printed SDL instead of the original text, which graphql-js could not build. */
	bool needs_printing;

	int last_line; /* the line of the last token */

	/*
	 * The SDL's last definition if it has no closing brace, as with a union; otherwise NULL.
	 * Nothing marks the end of this "open" definition, so it may have been truncated.
	 */
	GqlDefinition *open_definition;
	bool lacks_last_body; /* that definition is a type that should have a body, and has none */

	Sink *sink;
	int warning_count;
	size_t allocated; /* the bytes that gql_alloc has handed out */
	uint32 last_mark;
	GqlName **buckets; /* the hash table of interned names */
	uint32 bucket_count;
	uint32 name_count;
} GqlSchema;

/* Create an empty schema in the current memory context. */
extern GqlSchema *gql_new_schema(Sink *sink);

/* Allocate zeroed memory, and raise an error if the schema has used too much. */
extern void *gql_alloc(GqlSchema *schema, size_t size);

/* Return the one GqlName for a text.  gql_name does the same for a C string. */
extern GqlName *gql_intern(GqlSchema *schema, const char *text, size_t length);
extern GqlName *gql_name(GqlSchema *schema, const char *text);

/*
 * Return a number that no name's "mark" holds yet.  To find duplicates in a list in one
 * pass, store it in each name, and look for a name that has it already.
 */
extern uint32 gql_new_mark(GqlSchema *schema);

/*
 * Return the definition of this name, creating it if needed.  A type that is defined again
 * is merged with its earlier definitions, whereas a directive replaces them.
 */
extern GqlDefinition *gql_define(GqlSchema *schema, GqlKind kind, GqlName *name, int line,
								 bool extension);
extern void gql_add_member(GqlSchema *schema, GqlDefinition *type, GqlName *name, int line);

/* Build a type reference.  "suffix" is the text after the name, such as "!]!". */
extern GqlTypeRef gql_type_ref(GqlSchema *schema, GqlName *name, const char *suffix, int length);
extern bool gql_is_non_null(GqlTypeRef type);

/* Return the kind of the type with this name, or GQL_UNDEFINED. */
extern GqlKind gql_kind_of(const GqlName *name);

/* Return a directive's argument by name, or NULL. */
extern const GqlValue *gql_argument(const GqlDirectiveUse *use, const char *name);

/* Return the bit of the directive location with this name, or 0 if there is none. */
extern uint32 gql_location_bit(const char *name);

/*
 * Raise an error, or pass a warning to the sink.  These avoid pg_attribute_printf: in a
 * server built by gcc, it names a format that clang rejects.
 */
extern void gql_fail(int line, const char *format, ...)
	__attribute__((format(__printf__, 2, 3), noreturn));
extern void gql_warn(GqlSchema *schema, int line, const char *format, ...)
	__attribute__((format(__printf__, 3, 4)));

/* The steps of reading, in the order in which reader.c runs them.  Each has its own file. */
extern void gql_parse_sdl(GqlSchema *schema, const char *text);
extern void gql_parse_introspection(GqlSchema *schema, DocumentText text);
extern void gql_resolve(GqlSchema *schema);
extern void gql_compare_ends(GqlSchema *schema, GqlSchema *stored);
extern void gql_make_buildable(GqlSchema *schema);
extern DocumentText gql_print(const GqlSchema *schema);
extern void gql_list_datasets(GqlSchema *schema);

#endif
