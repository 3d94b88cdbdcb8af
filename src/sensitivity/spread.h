/*
 * spread.h
 *		Following a change downstream, to the columns whose labels it may have changed.
 *
 * Each such column gets its mark (marks.h), loses the profiled values that it may not have, and is
 * proposed for review if it is computed from a sensitive one.
 */
#ifndef CATALOG_SPREAD_H
#define CATALOG_SPREAD_H

#include "nodes/pg_list.h"

/* Where to start.  The lists have references, and may repeat them. */
typedef struct LabelChanges
{
	List *curated;	 /* datasets and columns whose classification or sensitive tags have changed */
	List *changed;	 /* datasets with other columns, incoming edges, former names or profiles */
	bool all_marked; /* start from every dataset that has a mark too, which covers any "changed" */
} LabelChanges;

/*
 * This reads with the active snapshot.  "is_final" says that the caller is a commit that holds
 * LOCK_LABELS.  It then also deletes outdated marks, and notes in label_backlog what it cannot
 * erase.
 */
extern void spread_labels(const LabelChanges *changes, bool is_final);

#endif
