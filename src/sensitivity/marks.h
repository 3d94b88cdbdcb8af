/*
 * marks.h
 *		Reading and writing the rows of catalog_store.label_mark.
 *
 * A "mark" says that a column or a dataset may have a label (see labels.h), and so is worth asking
 * about.  One that is left over is harmless, but none may be missing.  Only spread.c writes them.
 */
#ifndef CATALOG_MARKS_H
#define CATALOG_MARKS_H

#include "nodes/pg_list.h"

typedef struct MarkTable MarkTable;

/* Reads use the snapshot that is active at the first of them, and miss the marks written since. */
extern MarkTable *marks_open(void);
extern void marks_close(MarkTable *marks);

/* Return whether there is any mark at all. */
extern bool marks_exist(void);

/* Return whether a lineage node has a mark, given its id. */
extern bool marks_have_node(MarkTable *marks, int64 node_id);

/* Return the references that have a mark, among a dataset and its columns. */
extern List *marks_in_dataset(MarkTable *marks, const char *dataset_ref);

/* Return the references of all datasets that have a mark, or a column with one. */
extern List *marks_datasets(void);

/* What a mark says. */
typedef enum MarkState
{
	MARK_NONE,
	MARK_LABELED,
	MARK_LISTED /* it has a label, and catalog.sensitive_columns shows it */
} MarkState;

/*
 * Make sure that a reference has a mark that says at least this, and return whether it had any.  If
 * "prunes", also delete its marks that are not needed, which requires LOCK_LABELS.
 */
extern bool marks_set(MarkTable *marks, const char *ref, MarkState state, bool prunes);

#endif
