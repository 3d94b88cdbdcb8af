/*
 * capability.c
 *		The names of the capabilities, for both C and SQL.
 */
#include "postgres.h"

#include "fmgr.h"

#include "authz/capability.h"
#include "db/arrays.h"
#include "json/arguments.h"

/* The name at index i belongs to the bit 1 << i. */
static const char *const names[] = {"admin", "curate",	"ingest", "profile",
									"query", "execute", NULL};

StaticAssertDecl(CAPABILITY_EXECUTE == 1U << (lengthof(names) - 2), "each capability needs a name");

bits32
capability_bit(const char *name)
{
	return name == NULL ? 0 : 1U << choose(name, names, "capability");
}

const char **
capability_names(bits32 capabilities, int *count)
{
	const char **found = palloc(sizeof(names));

	*count = 0;
	for (int i = 0; names[i] != NULL; i++)
	{
		if ((capabilities & (1U << i)) != 0)
			found[(*count)++] = names[i];
	}
	return found;
}

static Datum
names_as_array(bits32 capabilities)
{
	int count;
	const char **found = capability_names(capabilities, &count);

	return text_array(found, count);
}

PG_FUNCTION_INFO_V1(catalog_store_capabilities);
Datum
catalog_store_capabilities(PG_FUNCTION_ARGS)
{
	return names_as_array(PG_UINT32_MAX);
}

PG_FUNCTION_INFO_V1(catalog_store_entity_capabilities);
Datum
catalog_store_entity_capabilities(PG_FUNCTION_ARGS)
{
	return names_as_array(ENTITY_CAPABILITIES);
}
