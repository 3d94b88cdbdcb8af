/*
 * context.h
 *		The business context of a dataset: its curation, lineage and popularity.
 *
 * Reading it is separate from adding it to the JSON document that catalog_fetch returns, so
 * that degrade.c can catch a failure before the document is changed.
 */
#ifndef CATALOG_CONTEXT_H
#define CATALOG_CONTEXT_H

#include "fetch/fetch.h"

typedef struct BusinessContext BusinessContext;

/* Read the context of a dataset and its columns, or of the one column that is fetched. */
extern BusinessContext *context_load(const FetchRequest *fetch, const char *dataset_ref);

/*
 * Add "description", "aspects", "lineage" and "popularity" for the fetched entity.  The
 * description falls back to the source's comment.  A NULL context gives empty aspects and
 * lineage.
 */
extern void context_build(const BusinessContext *context, JsonbBuilder *out, const char *comment);

/* Add "aspects" for one of a dataset's columns. */
extern void context_build_column(const BusinessContext *context, JsonbBuilder *out,
								 const char *column);

/* Add a column's effective classification and tags.  A NULL context adds nothing. */
extern void context_build_label(const BusinessContext *context, JsonbBuilder *out,
								const char *column);

#endif
