/*
 * options.h
 *		Checking options and secrets, and merging them into a connection.
 */
#ifndef CATALOG_CONNECTION_OPTIONS_H
#define CATALOG_CONNECTION_OPTIONS_H

#include "sources/source.h"

typedef struct Revision
{
	Connection connection; /* as it is to be */
	bool needs_scan;
	bool secrets_changed;
	bool secrets_cleared; /* by a change of address */
} Revision;

/* Apply what the caller gave, or refuse it.  A JSON null deletes a key. */
extern Revision connection_revise(const Connection *before, Jsonb *options, Jsonb *secrets);

#endif
