/*
 * foreign_keys.h
 *		Finding the foreign keys that point at a dataset, whether scanned or registered.
 */
#ifndef CATALOG_FOREIGN_KEYS_H
#define CATALOG_FOREIGN_KEYS_H

#include "nodes/pg_list.h"
#include "utils/jsonb.h"

typedef struct ReferencingKey
{
	const char *dataset; /* the reference of the dataset that has the key */
	Jsonb *key;			 /* an element of foreign_keys in that dataset's structure */
} ReferencingKey;

/*
 * Return the ReferencingKeys of live datasets that point at this one, without any access check.
 * At most max_datasets are read; *is_truncated is set if there are more.
 */
extern List *foreign_keys_to(const char *dataset, int max_datasets, bool *is_truncated);

#endif
