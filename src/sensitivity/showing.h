/*
 * showing.h
 *		Showing a caller the labels of a dataset's columns.
 */
#ifndef CATALOG_SHOWING_H
#define CATALOG_SHOWING_H

#include "json/jsonb_build.h"
#include "sensitivity/labels.h"

/*
 * Return the LabeledColumns of a visible dataset that inherit something, by their names.  If
 * only_column is not NULL, the others are left out.  The result is NULL if there are none.
 */
extern StringMap *inheriting_columns(const Caller *caller, const char *dataset_ref,
									 const char *only_column);

/*
 * Add "effective_tags" and "effective_classification", given the values of a column's aspects and
 * its entry in inheriting_columns.  Any of those may be NULL.  If it inherits, also add
 * "sensitivity_from", which is null if the origin is hidden.
 */
extern void build_effective_label(JsonbBuilder *out, const Caller *caller, Jsonb *classification,
								  Jsonb *tags, const LabeledColumn *inheriting);

#endif
