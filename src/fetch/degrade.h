/*
 * degrade.h
 *		Letting a fetch succeed without the business context, if that is switched off or
 *		fails.
 *
 * The business context is a dataset's curation, lineage and popularity (context.h). Without it,
 * catalog_fetch still returns the dataset's columns and structure.
 */
#ifndef CATALOG_DEGRADE_H
#define CATALOG_DEGRADE_H

#include "fetch/context.h"

/*
 * Like context_load, but returns NULL if catalog.semantic_provider is "noop" or reading fails.
 * After a failure it adds "enrichment_error" to the document.
 */
extern const BusinessContext *context_or_none(const FetchRequest *fetch, const char *dataset_ref,
											  JsonbBuilder *out);

#endif
