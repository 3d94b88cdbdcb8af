/*
 * fetch.h
 *		The fetchers of each entity.
 */
#ifndef CATALOG_FETCH_H
#define CATALOG_FETCH_H

#include "authz/caller.h"
#include "json/jsonb_build.h"
#include "ref/syntax.h"

typedef struct Fetch
{
	Caller caller;
	Ref ref; /* in the letter case that is stored */
	const char *ref_text;
	TimestampTz as_of; /* DT_NOEND for now */
} Fetch;

/*
 * Each adds to a document that has "ref" and "entity", and for a connection's
 * entity also "kind" and "connection"; the caller is then known to see its name.
 * False: absent, or hidden from the caller.
 */
extern bool fetch_dataset(const Fetch *fetch, Builder *out);
extern bool fetch_column(const Fetch *fetch, Builder *out);
extern bool fetch_producer(const Fetch *fetch, Builder *out);  /* a call, script or file */
extern bool fetch_knowledge(const Fetch *fetch, Builder *out); /* what curators and users write */

#endif
