/*
 * degrade.h
 *		Fetching without the business context when it is switched off, or fails.
 */
#ifndef CATALOG_DEGRADE_H
#define CATALOG_DEGRADE_H

#include "fetch/context.h"

/* As context_load, or NULL.  After a failure it adds "enrichment_error" to the document. */
extern const Context *context_or_none(const Fetch *fetch, const char *dataset_ref, Builder *out);

#endif
