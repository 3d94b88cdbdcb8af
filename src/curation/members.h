/*
 * members.h
 *		Listing and counting the members of an entity, as far as the caller may see them.
 *
 * The members of an entity are those whose aspects refer to it or to a column of it and, for a
 * data product, its assets.  A dropped column is no member.
 */
#ifndef CATALOG_MEMBERS_H
#define CATALOG_MEMBERS_H

#include "authz/caller.h"

typedef struct Member
{
	const char *ref;
	const char *via; /* the name of the referring aspect, or "asset" */
	bool removed;	 /* its dataset is gone from the source */
} Member;

/* Whether it is a page that cites the entity.  A fetch does not count those as members. */
static inline bool
member_is_page(const Member *member)
{
	return strcmp(member->via, "page") == 0;
}

typedef struct MemberReader MemberReader;

/*
 * Begin reading the members that sort after a reference, or all of them if that is "".  They come
 * in the order of their references, which puts pages last.  The target must be visible, and in
 * its stored form.
 */
extern MemberReader *members_open(const Caller *caller, const char *target, const char *after);

/* Return the next member, which is valid until the next call, or NULL at the end. */
extern const Member *members_next(MemberReader *reader);

extern void members_close(MemberReader *reader);

/* Count the members of a tag, term, node or domain, without the pages that cite it. */
extern int64 members_count(const Caller *caller, const char *target);

#endif
