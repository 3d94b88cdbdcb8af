/*
 * names.h
 *		Cleans up the names and titles that come from other systems.
 */
#ifndef CATALOG_IMPORT_NAMES_H
#define CATALOG_IMPORT_NAMES_H

#include "ref/path.h"

/* Whether a string is neither NULL nor empty. */
static inline bool
is_nonempty(const char *text)
{
	return text != NULL && *text != '\0';
}

/*
 * Return a trimmed copy with each control character replaced by a space, or NULL if it would be
 * empty. The text may be NULL.
 */
extern char *one_line(const char *text);

/* Like one_line, but also truncate to MAX_LABEL_BYTES. */
extern char *title_of(const char *text);

/* The parts of a table's name in DataHub: catalog, schema and table. */
#define TABLE_NAME_PARTS 3

/*
 * Split a dotted name into at most most_parts parts. Other systems do not quote the parts, so
 * any further dots stay in the last one.
 */
extern NamePath split_name(const char *name, int most_parts);

/* The same for a name whose parts may be in "", `` or [].  The quotes are removed. */
extern NamePath split_quoted_name(const char *name, int most_parts);

/* Returns a single name without such quotes. */
extern const char *without_quotes(const char *text);

#endif
