/*
 * changes.h
 *		The change types of catalog_apply.
 */
#ifndef CATALOG_CHANGES_H
#define CATALOG_CHANGES_H

#include "curation/operations.h"

/*
 * Check a change and the caller's right to make it, and append its operations to the list, in
 * the edit's memory context. "position" is the change's index in the call.  A change without a
 * "ref" applies to default_ref, which may be NULL.
 */
extern void change_plan(CurationEdit *edit, const JsonbValue *change, int position,
						const char *default_ref, List **operations);

/*
 * Check only the type and keys of a change that an insight suggests.  Returns its "ref", or
 * NULL.
 */
extern char *change_check_form(const JsonbValue *change);

#endif
