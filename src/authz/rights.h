/*
 * rights.h
 *		All that one role holds, gathered for quick look-ups.  Only authz/ includes this.
 */
#ifndef CATALOG_RIGHTS_H
#define CATALOG_RIGHTS_H

#include "authz/caller.h"

typedef struct Names
{
	const char **items;
	int count;
} Names;

typedef struct Persona
{
	const char *name;
	Names allow;
	Names deny;
	bits32 capabilities; /* a bit for each of capability_names */
} Persona;

/* A connection that the role reaches. */
typedef struct Reach
{
	int32 id;
	const char *name;
	bool governed;
	bool dropped;
	bits32 capabilities;
} Reach;

typedef struct Bookmark Bookmark;

struct Rights
{
	uint64 version; /* no other reading of rights in this backend has it */
	Oid role;
	bool admin;
	List *personas; /* empty for a superuser and the extension's owner, who need none */
	List *reaches;
	struct places_hash *connections; /* each with a tree of what is granted in it */
	Bookmark *bookmark;
};

/* Where a role stands with one reference. */
typedef struct Standing
{
	const Reach *reach; /* NULL if it does not reach the connection, or there is none */
	Level level;		/* the highest of its grants there and above */
	bool leads_down;	/* a space in which something is granted to it */
} Standing;

/* Ends with NULL. */
extern const char *const capability_names[];

/* Zero for NULL, which asks for no capability. */
extern bits32 capability_bit(const char *name);

/* Read with the active snapshot, into the current memory context. */
extern Rights *rights_read(Oid role);

/* Whether a persona reaches the connection, which need not exist, and what such ones may do. */
extern bool rights_reach(const Rights *rights, const char *connection, bits32 *capabilities);

/* For the canonical text of a reference that has a connection.  It allocates nothing. */
extern Standing rights_standing(const Rights *rights, const char *ref, size_t length);

#endif
