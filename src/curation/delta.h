/*
 * delta.h
 *		The difference between two jsonb values, in a form that can be stored and applied.
 *
 * A delta is a JSON array of steps, which change an array, an object or a string:
 *
 *		[position, count, inserted]	 replaces "count" members, from "position" on, by the members
 *									 of "inserted", which has the type of the changed value
 *		[position, delta]			 applies another delta to the member at "position"
 *
 * The members of an object are its keys with their values, in jsonb's order, and those of a
 * string are its bytes.  A position counts from 0, in the value as the earlier steps left it.
 * For example, [[1, 1, []], [2, 0, ["d"]]] turns ["a", "b", "c"] into ["a", "c", "d"].
 *
 * Deltas are stored in catalog_store.change, so every later release must read this format.
 */
#ifndef CATALOG_DELTA_H
#define CATALOG_DELTA_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

/* Return the delta from one value to another, or NULL if their types allow none. */
extern Jsonb *delta_between(Jsonb *before, Jsonb *after);

/*
 * Apply a list of deltas, first to last.  The value is laid out only once, at the end.  Raises an
 * error if a delta does not fit the value.
 */
extern Jsonb *deltas_apply(Jsonb *value, const List *deltas);

#endif
