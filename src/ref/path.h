/*
 * path.h
 *		Dotted names, such as hive.sales."orders.v2".
 */
#ifndef CATALOG_PATH_H
#define CATALOG_PATH_H

#include "lib/stringinfo.h"

typedef struct NamePath
{
	int length;
	const char **parts;
} NamePath;

/* A path of the given parts that lasts until the end of the enclosing block. */
#define NAME_PATH(...)                                                                             \
	((NamePath){.length = sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *),                  \
				.parts = (const char *[]){__VA_ARGS__}})

#define EMPTY_PATH ((NamePath){0})

/* Append a part or a path in canonical form: quoted only where it must be. */
extern void path_append_part(StringInfo out, const char *part);
extern void path_append(StringInfo out, NamePath path);
extern char *path_text(NamePath path);

/* Append text between quotes, with each quote inside it doubled. */
extern void append_quoted(StringInfo out, const char *text, char quote);

/* The length that path_append_part would add. */
extern size_t path_part_length(const char *part);

/* Both copies are fit to store (see utf8_clean_copy). */
extern NamePath path_copy(NamePath path);
extern NamePath path_lower(NamePath path);

/* Whole parts are compared: hive.tmp is no prefix of hive.tmp2. */
extern bool path_has_prefix(NamePath path, NamePath prefix);

/* Part by part, as text[] sorts in the C collation. */
extern int path_compare(NamePath a, NamePath b);

#endif
