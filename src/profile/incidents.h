/*
 * incidents.h
 *		The incidents of critical rules.
 */
#ifndef CATALOG_INCIDENTS_H
#define CATALOG_INCIDENTS_H

#include "curation/edit.h"

/* Raise and resolve by the results of all of a dataset's rules.  Its incidents are loaded. */
extern void incidents_follow(Edit *edit, const char *dataset_ref, const List *results);

#endif
