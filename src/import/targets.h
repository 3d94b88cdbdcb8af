/*
 * targets.h
 *		The cataloged datasets that an import may write to, indexed by name.
 */
#ifndef CATALOG_IMPORT_TARGETS_H
#define CATALOG_IMPORT_TARGETS_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

#include "base/string_map.h"
#include "ref/path.h"

/* A target: one cataloged dataset that the import may write to. */
typedef struct ImportTarget
{
	int64 id;
	const char *ref;
	struct ImportTarget *same_name; /* the next target with this dotted name, in any letter case */
	int32 connection_id;
	int32 position;	   /* its index in the list of all targets */
	bool is_removed;   /* it is marked removed in the catalog */
	bool was_imported; /* an earlier import of this source and scope matched it */
} ImportTarget;

/* All the targets of an import. */
typedef struct ImportTargets
{
	List *all;			/* ordered by the name of their connection */
	StringMap *by_name; /* the first target for each dotted name in lower case */
	List *mapping;		/* catalog_mapping: our name for a catalog as key, the source's as value */
} ImportTargets;

/* Check the option catalog_mapping, and return its members. */
extern List *targets_read_mapping(const JsonbValue *option);

/* Load the datasets of one connection, or of all Trino connections if the id is 0. */
extern ImportTargets targets_load(int32 connection_id, List *mapping, const char *source,
								  const char *scope);

/*
 * Find the datasets that the source means by a path, after applying the mapping. Returns the
 * best match on each connection that has one.
 */
extern List *targets_find(const ImportTargets *targets, NamePath path);

/* Return the target that has this stored reference, or NULL. */
extern ImportTarget *targets_get(const ImportTargets *targets, const char *ref);

/*
 * Return those of the found targets that are on the dataset's own connection, or all of them
 * if none is. This picks one copy of a related table that several connections catalog.
 */
extern List *targets_prefer_same_connection(const ImportTarget *dataset, List *found);

/* The names of a dataset's columns. Both maps give a name as the catalog spells it. */
typedef struct TargetColumns
{
	StringMap *exact;
	StringMap *folded; /* keyed by the name in lower case */
} TargetColumns;

extern TargetColumns *target_columns_load(const ImportTarget *dataset);

/* Return the catalog's spelling of a column, or NULL. An exact match wins over another case. */
extern const char *target_columns_find(const TargetColumns *columns, const char *name);

#endif
