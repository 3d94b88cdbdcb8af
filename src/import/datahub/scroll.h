/*
 * scroll.h
 *		Reading DataHub's entities, page by page.
 */
#ifndef CATALOG_SCROLL_H
#define CATALOG_SCROLL_H

#include "json/jsonc.h"
#include "net/http.h"

typedef struct Server
{
	const char *address;
	HttpClient *client;
} Server;

typedef struct Scroll
{
	const char *type;

	/*
	 * With commas, and the key aspect is added; NULL for all.  The oldest servers fail on one that
	 * the type lacks, so only those may be listed that every version has.
	 */
	const char *aspects;
	bool is_optional; /* older servers lack the type */

	/* It runs in a memory context that is freed after each page. */
	void (*visit)(void *argument, const char *urn, JsonValue *entity);
} Scroll;

/* It checks the address and the token, which may be NULL, and sends nothing yet. */
extern Server server_open(const char *url, const char *token, const char *ca_file);

/* Removed entities too.  False if the server lacks an optional type. */
extern bool server_scroll(const Server *server, const Scroll *scroll, void *argument);

#endif
