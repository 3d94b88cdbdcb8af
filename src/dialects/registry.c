/*
 * registry.c
 *		The list of SQL dialects, and lookup by name.
 */
#include "postgres.h"

#include "dialects/dialect.h"

const Dialect *const all_dialects[] = {
	&postgres_dialect,
	&trino_dialect,
	NULL,
};

const Dialect *
dialect_named(const char *name)
{
	for (const Dialect *const *dialect = all_dialects; *dialect != NULL; dialect++)
	{
		if (strcmp((*dialect)->name, name) == 0)
			return *dialect;
	}
	return NULL;
}
