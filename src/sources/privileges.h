/*
 * privileges.h
 *		Writing down the privileges that a source reports on a dataset.
 *
 * They are the text of a JSON array, which catalog_grants() takes apart:
 * [[grantee, grantor, column, [privilege, ...], grantee's type], ...].  A
 * privilege that may be granted on ends with a star.
 */
#ifndef CATALOG_PRIVILEGES_H
#define CATALOG_PRIVILEGES_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

typedef struct SourceGrant
{
	const char *grantee;
	const char *grantee_type; /* user, role or public; or NULL */
	const char *grantor;	  /* or NULL */
	const char *column;		  /* NULL for the whole dataset */
	List *privileges;		  /* from privilege_name */
} SourceGrant;

extern char *privilege_name(const char *name, bool grantable);

/* The list starts as an empty string. */
extern void privileges_add(StringInfo list, const SourceGrant *grant);

/* For SourceDataset.privileges. */
extern const char *privileges_end(StringInfo list);

#endif
