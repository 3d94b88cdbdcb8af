/*
 * results.h
 *		Converting the rows that a source returns for a profile.
 */
#ifndef CATALOG_PROFILE_RESULTS_H
#define CATALOG_PROFILE_RESULTS_H

#include "utils/jsonb.h"

/* The number in a value of a row, or 0 for a null.  Raises an error if it is not a number. */
extern double result_number(const char *value);

/* A row of StatusColumn, as {"fingerprint", "modified_at", "size_bytes", "writes"}. */
extern Jsonb *result_status(const char *const *row);

/* A row of FigureColumn, as the object that catalog_store.column_figures() takes. */
extern Jsonb *result_figures(const char *const *row);

#endif
