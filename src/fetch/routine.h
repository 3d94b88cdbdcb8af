/*
 * routine.h
 *		The parts of a fetched dataset's structure that describe a routine, or a table's rules.
 */
#ifndef CATALOG_FETCH_ROUTINE_H
#define CATALOG_FETCH_ROUTINE_H

#include "fetch/fetch.h"

/*
 * Replace the keys "routine" and "rules" of the stored structure, leaving out what would name a
 * hidden dataset.  The structure may be NULL.
 */
extern void build_visible_routine_and_rules(JsonbBuilder *out, const FetchRequest *fetch,
											int64 dataset_id, Jsonb *structure);

#endif
