/*
 * types.c
 *		Comparing types that are given as text, in any of their spellings.
 *
 * Only common types are known here.  Any others are the same if they are written alike.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "migration/types.h"
#include "sqlparse/lexer.h"
#include "text/utf8.h"

typedef struct KnownType
{
	const char *name;
	const char *synonyms; /* with | between them */
	const char *family;	  /* types of one family hold the same kind of values; or NULL */
	int rank;			  /* in its family, a type holds all values of those with a lower rank */
} KnownType;

static const KnownType known_types[] = {
	{"tinyint", "", "integer", 1},
	{"smallint", "int2|smallserial|serial2", "integer", 2},
	{"integer", "int|int4|serial|serial4", "integer", 3},
	{"bigint", "int8|bigserial|serial8", "integer", 4},
	{"real", "float4", "float", 1},
	{"double precision", "double|float|float8", "float", 2},
	{"character varying", "varchar|char varying", "text", 1},
	{"text", "", "text", 2},
	{"numeric", "decimal|dec", "numeric", 1},
	{"character", "char|bpchar", NULL, 0},
	{"boolean", "bool", NULL, 0},
	{"bit varying", "varbit", NULL, 0},
	{"timestamp without time zone", "timestamp", NULL, 0},
	{"timestamp with time zone", "timestamptz", NULL, 0},
	{"time without time zone", "time", NULL, 0},
	{"time with time zone", "timetz", NULL, 0},
};

typedef struct ParsedType
{
	const char *name;	   /* with "[]" for an array */
	const char *schema;	   /* "" if none is written */
	const char *modifiers; /* what stands in parentheses, without spaces */
	const KnownType *known;
} ParsedType;

static ParsedType
parse_type(const char *text)
{
	ParsedType type = {.schema = ""};
	StringInfo name = makeStringInfo();
	StringInfo modifiers = makeStringInfo();
	bool is_array = false;
	bool is_after_space = false;
	int depth = 0;

	for (const char *c = utf8_lower(text); *c != '\0' && !is_array; c++)
	{
		depth += (*c == '(') - (*c == ')');
		if (is_ascii_space(*c))
			is_after_space = true;
		else if (depth > 0)
			appendStringInfoChar(modifiers, *c);
		else if (*c == '[' || (is_after_space && strcmp(c, "array") == 0))
			is_array = true;
		else if (*c == '.')
		{
			type.schema = pstrdup(name->data);
			resetStringInfo(name);
		}
		else if (*c != ')' && *c != '"')
		{
			if (is_after_space && name->len > 0)
				appendStringInfoChar(name, ' ');
			appendStringInfoChar(name, *c);
			is_after_space = false;
		}
	}
	type.name = name->data;
	type.modifiers = modifiers->data;
	for (size_t i = 0; i < lengthof(known_types) && type.known == NULL && name->len > 0; i++)
	{
		if (strcmp(type.name, known_types[i].name) == 0 ||
			sql_word_in(type.name, known_types[i].synonyms))
			type.known = &known_types[i];
	}
	if (type.known != NULL)
		type.name = type.known->name;
	if (is_array)
		type = (ParsedType){psprintf("%s[]", type.name), type.schema, type.modifiers, NULL};
	return type;
}

const char *
type_plain_name(const char *type)
{
	return parse_type(type).name;
}

/* Whether a length, or a precision and a scale, allows all that the old ones did. */
static bool
has_wider_modifiers(const char *old_modifiers, const char *new_modifiers)
{
	char *old_scale;
	char *new_scale;

	if (*new_modifiers == '\0' || *old_modifiers == '\0')
		return *new_modifiers == '\0';
	return strtol(new_modifiers + 1, &new_scale, 10) >= strtol(old_modifiers + 1, &old_scale, 10) &&
		   strcmp(old_scale, new_scale) == 0;
}

TypeChange
type_change(const char *old_type, const char *new_type)
{
	ParsedType old;
	ParsedType new;

	if (old_type == NULL || new_type == NULL)
		return TYPE_OTHER;
	old = parse_type(old_type);
	new = parse_type(new_type);
	if (*old.schema != '\0' && *new.schema != '\0' && strcmp(old.schema, new.schema) != 0)
		return TYPE_OTHER;
	if (strcmp(old.name, new.name) == 0 && strcmp(old.modifiers, new.modifiers) == 0)
		return TYPE_SAME;
	if (old.known == NULL || new.known == NULL || old.known->family == NULL ||
		!same_text(old.known->family, new.known->family))
		return TYPE_OTHER;
	if (*new.modifiers == '\0' && strcmp(new.known->family, "text") == 0)
		return TYPE_WIDER;
	return new.known->rank >= old.known->rank &&has_wider_modifiers(old.modifiers, new.modifiers)
			   ? TYPE_WIDER
			   : TYPE_NARROWER;
}
