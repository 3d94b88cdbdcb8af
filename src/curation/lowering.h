/*
 * lowering.h
 *		Checking the right to lower a classification that a column inherits.
 *
 * That takes the right to curate each origin of the level (see sensitivity/labels.h).  Otherwise
 * the curator of a view could show the values of a table that someone else has restricted.
 */
#ifndef CATALOG_LOWERING_H
#define CATALOG_LOWERING_H

#include "authz/caller.h"
#include "sensitivity/labels.h"

/* Check a column's new classification.  Call this before it is written. */
extern void lowering_check_level(LabelReader *labels, const Caller *caller, const char *column_ref,
								 Classification level);

/* Check the steps that catalog_store.rewire_edges() has taken, after their changeset is written. */
extern void lowering_check_edges(const Caller *caller, Jsonb *steps);

#endif
