/*
 * versions.h
 *		How the versions of an aspect are stored in catalog_store.change.
 */
#ifndef CATALOG_VERSIONS_H
#define CATALOG_VERSIONS_H

#include "db/sql.h"

/* The columns of a change's row that hold its values. */
typedef struct StoredValues
{
	SqlArg previous;
	SqlArg value;
	SqlArg delta;
	SqlArg chain_bytes;
} StoredValues;

/*
 * Decide how to store the change that follows last_version, whose value must be "previous".  The
 * caller must hold the lock on the aspect's subject.
 */
extern StoredValues version_to_store(int64 aspect_id, int32 last_version, Jsonb *previous,
									 Jsonb *value);

#endif
