/*
 * type_changes.c
 *		Telling whether a column's new type is only a wider form of its old one.
 */
#include "postgres.h"

#include "scan/type_changes.h"
#include "text/utf8.h"

#define UNLIMITED PG_INT32_MAX

typedef enum TypeFamily
{
	FAMILY_OTHER,
	FAMILY_INTEGER,
	FAMILY_DECIMAL,
	FAMILY_FLOAT,
	FAMILY_TEXT
} TypeFamily;

typedef struct TypeSize
{
	const char *name; /* without its numbers in parentheses */
	TypeFamily family;
	int64 size;	 /* digits before the point, characters, or some other precision */
	int64 scale; /* digits after the point */
} TypeSize;

static const TypeSize known_types[] = {
	{"tinyint", FAMILY_INTEGER, 3, 0},
	{"smallint", FAMILY_INTEGER, 5, 0},
	{"int", FAMILY_INTEGER, 10, 0},
	{"integer", FAMILY_INTEGER, 10, 0},
	{"bigint", FAMILY_INTEGER, 19, 0},
	{"numeric", FAMILY_DECIMAL, UNLIMITED, UNLIMITED},
	{"decimal", FAMILY_DECIMAL, UNLIMITED, UNLIMITED},
	{"real", FAMILY_FLOAT, 24, 0},
	{"double", FAMILY_FLOAT, 53, 0},
	{"double precision", FAMILY_FLOAT, 53, 0},
	{"char", FAMILY_TEXT, 1, 0},
	{"character", FAMILY_TEXT, 1, 0},
	{"varchar", FAMILY_TEXT, UNLIMITED, 0},
	{"character varying", FAMILY_TEXT, UNLIMITED, 0},
	{"text", FAMILY_TEXT, UNLIMITED, 0},
	{"string", FAMILY_TEXT, UNLIMITED, 0},
};

/* Read up to nine digits, and the spaces after them.  Returns -1 if there is none. */
static int64
read_number(char **at)
{
	size_t digits = strspn(*at, "0123456789");
	int64 number = digits >= 1 && digits <= 9 ? strtol(*at, at, 10) : -1;

	*at += strspn(*at, " ");
	return number;
}

/* Take a type such as "numeric(12, 2)" or "timestamp(3) with time zone" apart. */
static TypeSize
size_of(const char *spelled)
{
	char *name = utf8_lower(spelled);
	char *opening = strchr(name, '(');
	TypeSize type = {name, FAMILY_OTHER, -1, 0};

	if (opening != NULL)
	{
		char *at = opening + 1;

		type.size = read_number(&at);
		if (*at == ',')
		{
			at += 1 + strspn(at + 1, " ");
			type.scale = read_number(&at);
		}
		if (*at != ')' || type.size < 0 || type.scale < 0)
			return (TypeSize){name, FAMILY_OTHER, -1, 0};
		memmove(opening, at + 1, strlen(at + 1) + 1);
	}
	for (size_t i = 0; i < lengthof(known_types); i++)
	{
		TypeFamily family = known_types[i].family;

		if (strcmp(name, known_types[i].name) != 0)
			continue;
		if (opening == NULL || family == FAMILY_INTEGER || family == FAMILY_FLOAT)
			return known_types[i];
		return (TypeSize){name, family, type.size - type.scale, type.scale};
	}
	return type;
}

bool
type_is_widened(const char *old, const char *new)
{
	TypeSize was;
	TypeSize is;

	if (old == NULL || new == NULL)
		return false;
	was = size_of(old);
	is = size_of(new);
	if (was.family == FAMILY_OTHER && (strcmp(was.name, is.name) != 0 || was.size < 0))
		return false;
	return (was.family == is.family ||
			(was.family == FAMILY_INTEGER && is.family == FAMILY_DECIMAL)) &&
		   is.size >= was.size && is.scale >= was.scale;
}
