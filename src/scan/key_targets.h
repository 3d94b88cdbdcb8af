/*
 * key_targets.h
 *		Keeping the table key_target, by which the foreign keys that point at a dataset are found.
 */
#ifndef CATALOG_KEY_TARGETS_H
#define CATALOG_KEY_TARGETS_H

#include "utils/jsonb.h"

typedef struct KeyTargetWriter KeyTargetWriter;

extern KeyTargetWriter *key_targets_begin(void);

/* Note that a dataset's structure changes.  Either structure may be NULL. */
extern void key_targets_update(KeyTargetWriter *writer, int64 dataset_id, Jsonb *old_structure,
							   Jsonb *new_structure);

/* Write the remaining rows. */
extern void key_targets_end(KeyTargetWriter *writer);

#endif
