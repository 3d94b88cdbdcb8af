/*
 * incidents.h
 *		Raising and resolving the incidents of critical quality rules.
 *
 * An incident is a note on a dataset that something is wrong with it. A failing critical rule
 * opens one, and it is resolved when the rule passes or is removed.
 */
#ifndef CATALOG_INCIDENTS_H
#define CATALOG_INCIDENTS_H

#include "curation/edit.h"

/*
 * Update a dataset's incidents from the results of all its rules, a list of jsonb objects. The
 * edit must have loaded the dataset's incidents.
 */
extern void incidents_update(CurationEdit *edit, const char *dataset_ref, const List *results);

#endif
