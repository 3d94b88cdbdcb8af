/*
 * role_grants.c
 *		The grants that apply to one role, read only as far as they are needed.
 *
 * A call about one dataset should not cost as much as reading thousands of grants. So the first
 * look-ups "probe": they read only the grants on the entity and on the spaces above it. Once the
 * probes have cost about as much as reading everything would, everything is read into a tree.
 */
#include "postgres.h"

#include "utils/snapmgr.h"

#include "authz/generation.h"
#include "authz/role_grants.h"
#include "base/scratch.h"

/* This many probes are always allowed.  A probe costs about as much as reading GRANTS_PER_PROBE. */
#define MIN_PROBES 32
#define GRANTS_PER_PROBE 8

RoleGrants *
role_grants_create(const List *principals, uint64 stamp, int expected_count)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog grants", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	RoleGrants *grants = palloc(sizeof(RoleGrants));

	*grants = (RoleGrants){.context = context,
						   .principals = list_copy(principals),
						   .stamp = stamp,
						   .count = expected_count};
	MemoryContextSwitchTo(caller);
	return grants;
}

static void
release(void *argument)
{
	RoleGrants *grants = argument;

	Assert(grants->references > 0);
	if (--grants->references == 0)
		MemoryContextDelete(grants->context);
}

void
role_grants_keep(RoleGrants *grants)
{
	MemoryContextCallback *at_reset = palloc(sizeof(MemoryContextCallback));

	*at_reset = (MemoryContextCallback){.func = release, .arg = grants};
	grants->references++;
	MemoryContextSetParent(grants->context, TopMemoryContext);
	MemoryContextRegisterResetCallback(CurrentMemoryContext, at_reset);
}

GrantTree *
role_grants_tree(RoleGrants *grants)
{
	MemoryContext scratch;
	List *rows = NIL;

	if (grants->tree != NULL)
		return grants->tree;
	scratch = scratch_begin();
	rights_push_snapshot();
	for (int i = 0; i < list_length(grants->principals); i++)
		rows = list_concat(rows, grant_rows_of(list_nth_int(grants->principals, i)));
	PopActiveSnapshot();
	grants->tree = grant_tree_build(rows, grants->context);
	grants->count = list_length(rows);
	scratch_end(scratch);
	return grants->tree;
}

/* Look up an entity in a tree of only the grants on it and above it. */
static GrantedAccess
probe(const RoleGrants *grants, const char *kind, RefKey first)
{
	MemoryContext scratch = scratch_begin();
	List *rows = NIL;
	GrantedAccess access;

	rights_push_snapshot();
	for (RefKey key = first; ref_key_has_next(&key);)
	{
		const char *ref;

		ref_key_advance(&key);
		ref = ref_of_key(key.is_space || ref_key_has_next(&key), kind, key.text, key.length);
		for (int i = 0; i < list_length(grants->principals); i++)
			rows = list_concat(rows, grant_rows_of_on(list_nth_int(grants->principals, i), ref));
	}
	PopActiveSnapshot();
	access = grant_tree_lookup(grant_tree_build(rows, scratch), first);
	scratch_end(scratch);
	return access;
}

GrantedAccess
role_grants_lookup(RoleGrants *grants, const char *kind, RefKey key)
{
	if (grants->tree == NULL && grants->probe_count < MIN_PROBES + grants->count / GRANTS_PER_PROBE)
	{
		GrantedAccess access = probe(grants, kind, key);

		/* A space without a level is visible if anything in it is granted, which takes the tree. */
		grants->probe_count++;
		if (access.level != LEVEL_NONE || !key.is_space)
			return access;
	}
	return grant_tree_lookup(role_grants_tree(grants), key);
}
