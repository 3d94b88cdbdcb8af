/*
 * upstream.h
 *		Plans the lineage edges that an import brings into one dataset.
 */
#ifndef CATALOG_UPSTREAM_H
#define CATALOG_UPSTREAM_H

#include "import/merge.h"

/*
 * Plan to replace the edges into the dataset that earlier imports of this source and scope
 * wrote by the incoming ones. The additions and removals go into merge->edge_steps. "incoming"
 * is NULL if there are none. Returns the number of incoming edges.
 */
extern int upstream_merge(ImportMerge *merge, const ImportTarget *dataset,
						  const TargetColumns *columns, const IncomingAspect *incoming);

#endif
