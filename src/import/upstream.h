/*
 * upstream.h
 *		The edges that an import brings into one dataset.
 */
#ifndef CATALOG_UPSTREAM_H
#define CATALOG_UPSTREAM_H

#include "import/merge.h"

/* They take the place of the import's earlier ones.  The wish may be NULL.  Returns how many. */
extern int upstream_merge(Merge *merge, const Holding *dataset, const Columns *columns,
						  const Wish *wish);

#endif
