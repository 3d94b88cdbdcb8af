/*
 * portal.h
 *		The portal's files, which need no token.
 */
#ifndef CATALOG_PORTAL_H
#define CATALOG_PORTAL_H

#include "server/message.h"
#include "server/target.h"

typedef struct PortalFile
{
	int descriptor; /* the caller's to close */
	off_t size;
	const char *type;
	bool is_gzip;
	bool is_immutable;
} PortalFile;

/* False if there is none, and then *refusal says so.  The header may be NULL. */
extern bool portal_open(const char *share_folder, const Target *target, const char *accept_encoding,
						PortalFile *file, Response *refusal);

#endif
