/*
 * rights.h
 *		All that one role holds, gathered for quick look-ups.  Only authz/ includes this.
 */
#ifndef CATALOG_RIGHTS_H
#define CATALOG_RIGHTS_H

#include "authz/grant_tree.h"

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

struct Rights
{
	uint64 version; /* no other reading of rights in this backend has it */
	Oid role;
	bool admin;
	List *personas; /* empty for a superuser and the extension's owner, who need none */
	List *reaches;
	GrantTree *grants;
};

/* Ends with NULL. */
extern const char *const capability_names[];

/* Zero for NULL, which asks for no capability. */
extern bits32 capability_bit(const char *name);

/* Read with the active snapshot, into the current memory context. */
extern Rights *rights_read(Oid role);

/* Whether a persona reaches the connection, which need not exist, and what such ones may do. */
extern bool rights_reach(const Rights *rights, const char *connection, bits32 *capabilities);

#endif
