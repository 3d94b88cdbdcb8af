/*
 * follow.h
 *		What writers call so that labels follow their changes (see spread.h).
 *
 * Each call takes effect at once, and is repeated when the transaction commits.
 */
#ifndef CATALOG_FOLLOW_H
#define CATALOG_FOLLOW_H

#include "search/keys.h"

/* A classification or a sensitive tag has changed on these datasets and columns. */
extern void labels_follow_curation(List *refs);

/* These datasets may have other columns, incoming edges, former names or profiled values. */
extern void labels_follow_datasets(List *dataset_refs);
extern void labels_follow_dataset_ids(const EntryKeys *ids);

#endif
