/*
 * scroll.h
 *		Reads DataHub's entities over HTTP, page by page.
 */
#ifndef CATALOG_SCROLL_H
#define CATALOG_SCROLL_H

#include "json/jsonc.h"
#include "net/http.h"

typedef struct DataHubServer
{
	const char *address; /* the base URL, without a final slash */
	HttpClient *client;
} DataHubServer;

/* A request for all the entities of one type. DataHub calls such paging a scroll. */
typedef struct DataHubScroll
{
	const char *type; /* such as "dataset" */

	/*
	 * DataHub's names for the parts of an entity to return (its "aspects"), separated by
	 * commas, or NULL for all. The aspect that identifies the entity, such as datasetKey, is
	 * added. The oldest servers fail on an aspect that they do not know, so list only those
	 * that every version has.
	 */
	const char *aspects;
	bool is_optional; /* older servers lack the type */

	/* Called for each entity, in a memory context that is reset after each page. */
	void (*visit)(void *argument, const char *urn, JsonValue *entity);
} DataHubScroll;

/* Check the URL and the token, and prepare a client. The token and ca_file may be NULL. */
extern DataHubServer datahub_open(const char *url, const char *token, const char *ca_file);

/* Visit every entity, removed ones too. Returns false if the server lacks an optional type. */
extern bool datahub_scroll(const DataHubServer *server, const DataHubScroll *scroll,
						   void *argument);

#endif
