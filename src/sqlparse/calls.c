/*
 * calls.c
 *		Records what a statement calls, and asks the session which routines those are.
 *
 * A routine that the session knows counts as a table, whose columns are what it returns.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

static bool
is_same_call(const SqlCall *call, const SqlUse *use)
{
	if (call->argument_count != use->argument_count || call->name.length != use->name.parts.count)
		return false;

	/* The parts are the texts of symbols, so equal parts have the same address. */
	for (int i = 0; i < call->name.length; i++)
	{
		if (call->name.parts[i] != symbol_at(&use->name.parts, i)->text)
			return false;
	}
	return true;
}

static ResolvedCall *
new_call(SqlResolver *r, const SqlUse *use)
{
	ResolvedCall *resolved = NEW(r->work, ResolvedCall);
	int length = use->name.parts.count;
	NamePath name = {length, workspace_alloc(r->work, length * sizeof(char *))};
	NamePath *routines = NULL;
	int count = 0;

	for (int i = 0; i < length; i++)
		name.parts[i] = symbol_at(&use->name.parts, i)->text;
	resolved->call = (SqlCall){name, use->argument_count};
	if (r->session->find_routines != NULL)
		count = r->session->find_routines(r->session->argument, resolved->call, &routines);
	for (int i = 0; i < count; i++)
		vector_add(r->work, &resolved->routines, table_at_path(r, routines[i]));
	return resolved;
}

/*
 * Records a call, and that the statement reads the routines which it may mean.  The workspace's map
 * has the calls by the last part of their names, with the session as the owner.
 */
const ResolvedCall *
call_resolve(SqlResolver *r, const SqlUse *use)
{
	const SqlSymbol *name = symbol_at(&use->name.parts, use->name.parts.count - 1);
	ResolvedCall *latest = workspace_get(r->work, r->session, name);
	ResolvedCall *resolved = latest;

	for (; resolved != NULL && !is_same_call(&resolved->call, use); resolved = resolved->same_name)
		workspace_step(r->work);
	if (resolved == NULL)
	{
		resolved = new_call(r, use);
		resolved->same_name = latest;
		*workspace_slot(r->work, r->session, name) = resolved;
	}
	vector_add(r->work, &r->calls, resolved);
	for (int i = 0; i < resolved->routines.count; i++)
	{
		vector_add(r->work, &r->tables, resolved->routines.items[i]);
		table_read(r, resolved->routines.items[i]);
	}
	return resolved;
}

/* Returns the provenance of all the known columns that the call's routines return. */
Provenance *
call_result(SqlResolver *r, const ResolvedCall *call)
{
	PointerVector provenances = {0};

	for (int i = 0; i < call->routines.count; i++)
	{
		ResolvedRelation *returned = table_relation(r, call->routines.items[i]);

		if (returned->placeholder_count == 0)
			provenance_add(r->work, &provenances, relation_row_provenance(r, returned));
	}
	return provenance_combine(r->work, &provenances);
}
