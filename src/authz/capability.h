/*
 * capability.h
 *		The capabilities that a persona can give its members.
 *
 * A capability is a kind of action, such as "curate". A persona is a named set of connections
 * and capabilities that is given to roles.
 */
#ifndef CATALOG_CAPABILITY_H
#define CATALOG_CAPABILITY_H

#include "authz/access_level.h"

/* Each is one bit, so that a bits32 holds a set of them. */
#define CAPABILITY_ADMIN (1U << 0)
#define CAPABILITY_CURATE (1U << 1)
#define CAPABILITY_INGEST (1U << 2)
#define CAPABILITY_PROFILE (1U << 3)
#define CAPABILITY_QUERY (1U << 4)
#define CAPABILITY_EXECUTE (1U << 5)

/* These act on one entity at a time, so a grant can limit them to some entities. */
#define ENTITY_CAPABILITIES (CAPABILITY_CURATE | CAPABILITY_INGEST | CAPABILITY_PROFILE)

/*
 * These run SQL at the source, logged in as the connection's account, which no grant of the
 * catalog can limit.
 */
#define SQL_CAPABILITIES (CAPABILITY_QUERY | CAPABILITY_EXECUTE)

/* Return the bit of a capability, or the empty set for NULL.  An unknown name is an error. */
extern bits32 capability_bit(const char *name);

/* Return the names of a set of capabilities, in the order of their bits. */
extern const char **capability_names(bits32 capabilities, int *count);

/* Return the access level on an entity that a caller needs to use the capability on it. */
static inline AccessLevel
capability_required_level(bits32 capability)
{
	return capability == CAPABILITY_PROFILE ? LEVEL_READ : LEVEL_CURATE;
}

#endif
