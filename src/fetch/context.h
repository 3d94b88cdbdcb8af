/*
 * context.h
 *		The business context of a dataset: its curation and its lineage.
 */
#ifndef CATALOG_CONTEXT_H
#define CATALOG_CONTEXT_H

#include "fetch/fetch.h"

typedef struct Context Context;

/* Of a dataset and its columns, or of the one column that is fetched.  It does all the reading. */
extern Context *context_load(const Fetch *fetch, const char *dataset_ref);

/* Add "aspects" and the other members of the fetched entity.  A NULL context gives empty ones. */
extern void context_build(const Context *context, Builder *out, const char *comment);

/* Add "aspects" to one of a dataset's columns. */
extern void context_build_column(const Context *context, Builder *out, const char *column);

#endif
