/*
 * path.h
 *		Paths: dotted names such as hive.sales."orders.v2".
 */
#ifndef CATALOG_PATH_H
#define CATALOG_PATH_H

#include "lib/stringinfo.h"

typedef struct NamePath
{
	int length;
	const char **parts; /* without quotes */
} NamePath;

/* A path of the given parts that lasts until the end of the enclosing block. */
#define NAME_PATH(...)                                                                             \
	((NamePath){.length = sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *),                  \
				.parts = (const char *[]){__VA_ARGS__}})

#define EMPTY_PATH ((NamePath){0})

/* Print a part or a path in canonical form, with quotes only where they are needed. */
extern void path_append_part(StringInfo out, const char *part);
extern void path_append(StringInfo out, NamePath path);
extern char *path_text(NamePath path);

/* Append text between quotes, with each quote inside it doubled. */
extern void append_quoted(StringInfo out, const char *text, char quote);

/* Return the number of bytes that path_append_part would add. */
extern size_t path_part_length(const char *part);

/* Copy a path, as it is or in lower case. Invalid UTF-8 is replaced, so it can be stored. */
extern NamePath path_copy(NamePath path);
extern NamePath path_lower(NamePath path);

/* Whether it has parts, and none is empty or NULL. The parser leaves NULL for a missing default. */
extern bool path_is_complete(NamePath path);

/* This compares whole parts: hive.tmp is not a prefix of hive.tmp2. */
extern bool path_has_prefix(NamePath path, NamePath prefix);

/* Compare part by part, in the order of text[] under the C collation. */
extern int path_compare(NamePath a, NamePath b);

#endif
