/*
 * upstream.h
 *		Plans the lineage edges that an import brings into one dataset.
 */
#ifndef CATALOG_UPSTREAM_H
#define CATALOG_UPSTREAM_H

#include "import/merge.h"

/*
 * Add to the batch the steps that replace this import's earlier edges into the dataset by the
 * incoming ones. "incoming" is NULL if there are none. Returns the number of incoming edges.
 */
extern int upstream_merge(ImportMerge *merge, const ImportTarget *dataset,
						  const TargetColumns *columns, const IncomingAspect *incoming);

#endif
