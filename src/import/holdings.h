/*
 * holdings.h
 *		The datasets that an import may land on, by the names that a source has for them.
 */
#ifndef CATALOG_HOLDINGS_H
#define CATALOG_HOLDINGS_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

#include "base/string_map.h"
#include "ref/path.h"

typedef struct Holding
{
	int64 id;
	const char *ref;
	struct Holding *namesake; /* the next with this dotted name, in any letter case */
	int32 connection_id;
	int32 position; /* in Holdings.all */
	bool is_removed;
	bool is_target; /* an import of this source and scope has been here */
} Holding;

typedef struct Holdings
{
	List *all;
	StringMap *by_name;
	List *mapping; /* Members: the connection's name for a catalog, and the source's */
} Holdings;

/* The option catalog_mapping, checked. */
extern List *holdings_read_mapping(const JsonbValue *option);

/* Of one connection, or (0) of all Trino connections. */
extern Holdings holdings_load(int32 connection_id, List *mapping, const char *source,
							  const char *scope);

/* For each connection the one that fits best, in the order of the connections' names. */
extern List *holdings_find(const Holdings *holdings, NamePath path);

/* By its stored reference, or NULL. */
extern Holding *holdings_get(const Holdings *holdings, const char *ref);

/* What a dataset's neighbour is among these: those on its own connection, or else all. */
extern List *holdings_near(const Holding *dataset, List *found);

typedef struct Columns
{
	StringMap *exact;
	StringMap *folded;
} Columns;

extern Columns *columns_of(const Holding *dataset);

/* The column's own spelling, or NULL. */
extern const char *columns_find(const Columns *columns, const char *name);

#endif
