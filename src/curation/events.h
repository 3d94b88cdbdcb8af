/*
 * events.h
 *		The events of a changeset.
 */
#ifndef CATALOG_CURATION_EVENTS_H
#define CATALOG_CURATION_EVENTS_H

#include "curation/edit.h"

/* Append an event for each entity that these slots change, and for each incident among them. */
extern void curation_events_append(const CurationEdit *edit, int64 changeset, const List *slots);

#endif
