/*
 * portal.h
 *		Finding the static files of the portal (the web interface), which are served without a
 *		token.
 */
#ifndef CATALOG_PORTAL_H
#define CATALOG_PORTAL_H

#include "server/message.h"
#include "server/target.h"

typedef struct PortalFile
{
	int descriptor; /* the caller must close it */
	off_t size;
	const char *type;
	bool is_gzip;	   /* it is the precompressed copy */
	bool is_immutable; /* its name has a hash of its content, so it can be cached for ever */
} PortalFile;

/* Open the file for a path, or return false and set *refusal. accept_encoding may be NULL. */
extern bool portal_open(const char *share_folder, const RequestTarget *target,
						const char *accept_encoding, PortalFile *file, ServerResponse *refusal);

#endif
