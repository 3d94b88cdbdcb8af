/*
 * asset_index.h
 *		Finding the assets of a data product that a quality rule may apply to, without trying
 *		every asset for every rule.
 */
#ifndef CATALOG_ASSET_INDEX_H
#define CATALOG_ASSET_INDEX_H

#include "nodes/pg_list.h"

#include "sources/sink.h"

typedef struct AssetIndex AssetIndex;

/*
 * Index these datasets for rules that name only the given columns (of RuleColumn).  The index
 * keeps the list of datasets, and allocates in the memory context that is current here.
 */
extern AssetIndex *assets_index(List *datasets, const List *named);

/* Return all the datasets. */
extern const List *assets_all(const AssetIndex *assets);

/* Return, in their order, a few datasets that include all those that a rule's columns fit. */
extern const List *assets_candidates(AssetIndex *assets, const List *named);

/* Return a dataset's columns.  They are valid until the next call with this index. */
extern const SourceColumn *assets_columns(AssetIndex *assets, const char *dataset_ref, int *count);

/* Read a dataset's columns.  One that does not exist has none. */
extern const SourceColumn *columns_of_dataset(const char *dataset_ref, int *count);

/* Return a name as rules compare it: truncated as their parser does it, and in lower case. */
extern char *rule_name_key(const char *name);

#endif
