/*
 * integrity.h
 *		Checks that edits leave definitions, and the links to them, consistent.
 */
#ifndef CATALOG_CURATION_INTEGRITY_H
#define CATALOG_CURATION_INTEGRITY_H

#include "curation/edit.h"

/* Raise an error if these slots, which have just been written, break a constraint. */
extern void edit_check_definitions(CurationEdit *edit, List *changed);

/* Return the slots that use a definition, and so prevent its deletion. */
extern List *edit_uses_of(CurationEdit *edit, const char *definition_ref);

/* Raise the error for deleting a definition that has these uses. */
extern COMPAT_NORETURN void edit_refuse_in_use(const CurationEdit *edit, const char *definition_ref,
											   const List *uses, const char *hint);

#endif
