/*
 * options.h
 *		Checking options and secrets, and merging them into a connection.
 */
#ifndef CATALOG_CONNECTION_OPTIONS_H
#define CATALOG_CONNECTION_OPTIONS_H

#include "sources/source.h"

/* The outcome of merging new options and secrets into a connection. */
typedef struct ConnectionChange
{
	Connection connection; /* after the change */
	bool needs_scan;	   /* the change can affect what a scan reads */
	bool secrets_changed;
	bool secrets_cleared; /* the address changed, so the old secrets were deleted */
} ConnectionChange;

/* Return a list of the SourceOptions that a kind of source takes: its own, then the common ones. */
extern List *connection_known_options(const Source *source);

/* Check what the caller gave and merge it, in memory only. A JSON null deletes a key. */
extern ConnectionChange connection_merge(const Connection *before, Jsonb *options, Jsonb *secrets);

/*
 * Raise an error, which does not quote the address, unless it is an http or https address without a
 * user name or a password.  The hint says what to use instead of those.
 */
extern void connection_check_url(const char *address, const char *what,
								 const char *credentials_hint);

#endif
