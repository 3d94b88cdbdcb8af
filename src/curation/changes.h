/*
 * changes.h
 *		The change types of catalog_apply.
 */
#ifndef CATALOG_CHANGES_H
#define CATALOG_CHANGES_H

#include "curation/operations.h"

/*
 * Check a change, and append its operations to the list, in the edit's context.
 * It is aimed at "aim" unless it has a "ref"; that may be NULL.
 */
extern void change_plan(Edit *edit, const JsonbValue *change, int position, const char *aim,
						List **operations);

/* Check only that it has the form of a change, and return its "ref" or NULL. */
extern char *change_check_form(const JsonbValue *change);

#endif
