/*
 * fetch.h
 *		The functions that fetch each kind of entity for catalog_fetch.
 */
#ifndef CATALOG_FETCH_H
#define CATALOG_FETCH_H

#include "authz/caller.h"
#include "json/jsonb_build.h"
#include "ref/syntax.h"

/* The arguments of one fetch. */
typedef struct FetchRequest
{
	Caller caller;
	Ref ref; /* in the letter case in which the catalog stores it */
	const char *ref_text;
	TimestampTz as_of; /* DT_NOEND for the present */
} FetchRequest;

/*
 * Each of these adds members to a document that already has "ref" and "entity".  For an
 * entity of a connection it also has "kind" and "connection", and the reference has passed
 * the access check.  They return false if the entity does not exist or is hidden from the
 * caller.
 */
extern bool fetch_dataset(const FetchRequest *fetch, JsonbBuilder *out);
extern bool fetch_column(const FetchRequest *fetch, JsonbBuilder *out);

/* The same for a recorded statement (a call), a script, or a file (a resource or an asset). */
extern bool fetch_producer(const FetchRequest *fetch, JsonbBuilder *out);

/* The same for what people write: a definition, page, insight or memory. */
extern bool fetch_knowledge(const FetchRequest *fetch, JsonbBuilder *out);

#endif
