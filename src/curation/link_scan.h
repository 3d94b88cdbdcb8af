/*
 * link_scan.h
 *		Reading the links to one entity in the order of their members (see links.c).
 */
#ifndef CATALOG_LINK_SCAN_H
#define CATALOG_LINK_SCAN_H

#include "authz/caller.h"
#include "db/lookup.h"

typedef struct LinkScan
{
	/* The current link.  "member" is allocated in the context that is current at each call. */
	const char *member;
	int64 aspect_id;

	/* The rest is private to link_scan.c. */
	const Caller *caller;
	Datum target;
	Lookup links;
	StringInfoData position; /* the index key from which "links" reads, as a text */
	const char *prefix;
	bool is_finished;
} LinkScan;

/* Prepare to read the links to a target.  The scan allocates in the current memory context. */
extern void link_scan_init(LinkScan *scan, const Caller *caller, const char *target);

/* Return the ids of the aspects whose links have no member, as pointers to int64. */
extern List *link_scan_without_member(LinkScan *scan);

/* Begin reading at the first member that is not before "from", and stop at the end of a prefix. */
extern void link_scan_start(LinkScan *scan, const char *from, const char *prefix);

/* Move to the next link whose member the caller may see.  Returns false at the end. */
extern bool link_scan_next(LinkScan *scan);

extern void link_scan_close(LinkScan *scan);

#endif
