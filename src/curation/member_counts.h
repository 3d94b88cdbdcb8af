/*
 * member_counts.h
 *		The stored counts of how many entities use each tag, term, node and domain.
 *
 * A "member" of a definition is an entity that uses it.  Members are counted by the prefix of
 * their references, such as "mcp:column:(trino,lake,", so that a reader can add up the counts of
 * just the connections that it may see.  Members that are definitions have the prefix "".
 */
#ifndef CATALOG_MEMBER_COUNTS_H
#define CATALOG_MEMBER_COUNTS_H

#include "nodes/pg_list.h"

/* The members of one definition that have one prefix. */
typedef struct MemberCount
{
	const char *target; /* the definition */
	const char *prefix;
	const char *connection; /* NULL for the prefix "" */
	int64 members;

	/* Identifies this set of members among all definitions.  Every write changes it. */
	uint64 stamp;
} MemberCount;

/* Return a definition's counts, one for each prefix. */
extern List *member_counts_of(const char *target);

/* The changes to counts that one changeset makes. */
typedef struct MemberCountChanges MemberCountChanges;

/* Begin collecting changes in the current memory context. */
extern MemberCountChanges *member_counts_begin(void);

/* Note that a definition has gained (1) or lost (-1) a member. */
extern void member_counts_add(MemberCountChanges *changes, const char *target, const char *member,
							  int change);

/* Store the changes.  This never waits for another writer. */
extern void member_counts_write(const MemberCountChanges *changes);

#endif
