/*
 * privileges.h
 *		Encoding the privileges that a source reports on a dataset.
 *
 * They are stored as the text of a JSON array, which catalog_grants() decodes: [[grantee,
 * grantor, column, [privilege, ...], grantee's type], ...]. The name of a privilege that is
 * held WITH GRANT OPTION ends with "*".
 */
#ifndef CATALOG_PRIVILEGES_H
#define CATALOG_PRIVILEGES_H

#include "lib/stringinfo.h"
#include "nodes/pg_list.h"

/* The privileges that one grantee holds on a dataset or on one of its columns. */
typedef struct SourceGrant
{
	const char *grantee;
	const char *grantee_type; /* user, role or public; or NULL */
	const char *grantor;	  /* or NULL */
	const char *column;		  /* NULL for the whole dataset */
	List *privileges;		  /* of strings made by privilege_name() */
} SourceGrant;

extern char *privilege_name(const char *name, bool grantable);

/* Append a grant to a list. Start with an empty StringInfo. */
extern void privileges_add(StringInfo list, const SourceGrant *grant);

/* Finish the list, for SourceDataset.privileges. Returns NULL if it is empty. */
extern const char *privileges_end(StringInfo list);

#endif
