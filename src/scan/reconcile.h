/*
 * reconcile.h
 *		The one door for structure: making the stored datasets match declarations.
 */
#ifndef CATALOG_RECONCILE_H
#define CATALOG_RECONCILE_H

#include "db/sorter.h"
#include "scan/spool.h"

/* A whole connection: what the listing lacks is removed, unless it was left unread. */
extern void reconcile_listing(Sink *listing);

/* Only the declared datasets, whose references are given as a list of strings. */
extern void reconcile_registration(Report *report, Sorter *declarations, const List *refs,
								   const char *author);

#endif
