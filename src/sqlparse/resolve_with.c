/*
 * resolve_with.c
 *		Resolves CTEs.  Each is resolved once, however often it is read.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* Applies a CTE's column aliases, and appends the columns of SEARCH and CYCLE. */
static ResolvedRelation *
name_columns(SqlResolver *r, const SqlCte *cte, ResolvedRelation *body)
{
	ResolvedRelation *named = relation_renamed(r, body, &cte->column_aliases, cte->span);
	ResolvedRelation *extended;
	PointerVector keys = {0};
	TracedValue value;

	if (cte->added.count == 0)
		return named;
	for (int i = 0; i < cte->keys.count; i++)
	{
		const ResolvedColumn *key = relation_find(r, named, symbol_at(&cte->keys, i));

		provenance_add(r->work, &keys, key != NULL ? key->value.provenance : NULL);
	}
	value = derived_value(provenance_combine(r->work, &keys));
	extended = relation_new(r, named->count + cte->added.count);
	for (int i = 0; i < named->count; i++)
		relation_add(r, extended, named->columns[i]);
	for (int i = 0; i < cte->added.count; i++)
		relation_add_named(r, extended, symbol_at(&cte->added, i), value);
	return extended;
}

/*
 * Gives a recursive CTE provisional columns once its first branch is resolved, so that the
 * later branches can read it.  Each column gets a Provenance that is marked is_open, because
 * resolve_cte adds the values of the later branches to its inputs afterwards.
 */
void
cte_begin_recursion(SqlResolver *r, ResolvedCte *cte, ResolvedRelation *first_branch)
{
	const ResolvedRelation *named = name_columns(r, cte->syntax, first_branch);

	cte->relation = relation_new(r, named->count);
	for (int i = 0; i < named->count; i++)
	{
		ResolvedColumn column = named->columns[i];
		Provenance *open = NEW(r->work, Provenance);

		open->is_open = true;
		provenance_add(r->work, &open->inputs, column.value.provenance);
		column.value = derived_value(open);
		column.is_opaque = column.name == NULL;
		relation_add(r, cte->relation, column);
	}
}

/* Resolves a CTE's body, and sets cte->relation. */
static void
resolve_cte(SqlResolver *r, ResolvedCte *cte, bool may_be_recursive)
{
	const SqlStatement *body = cte->syntax->body;
	ResolvedRelation *result;

	Assert(!cte->is_started);
	cte->is_started = true;
	result = body->kind == STATEMENT_QUERY
				 ? resolve_query(r, cte->scope, body->query, may_be_recursive ? cte : NULL)
				 : resolve_statement(r, cte->scope, body);
	result = name_columns(r, cte->syntax, result);

	/* If cte_begin_recursion made provisional columns, close the cycle through them. */
	for (int i = 0; cte->relation != NULL && i < Min(result->count, cte->relation->count); i++)
		provenance_add(r->work, &cte->relation->columns[i].value.provenance->inputs,
					   result->columns[i].value.provenance);
	cte->relation = result;
}

/*
 * Resolves the CTEs of a WITH clause in order, and returns a scope that has them.  Under
 * RECURSIVE a name enters the scope before its body is resolved, and otherwise only after.
 */
const NameScope *
resolve_with(SqlResolver *r, const NameScope *outer, const SqlWith *with)
{
	NameScope *scope;
	ResolvedCte *ctes;

	if (with->ctes.count == 0)
		return outer;
	scope = NEW(r->work, NameScope);
	*scope = (NameScope){.parent = outer, .has_ctes = true};
	ctes = workspace_alloc(r->work, with->ctes.count * sizeof(ResolvedCte));
	for (int i = 0; i < with->ctes.count; i++)
	{
		ctes[i] = (ResolvedCte){.syntax = with->ctes.items[i], .scope = scope};

		/* In some dialects, RECURSIVE also lets a CTE read those that come after it. */
		if (with->is_recursive && r->dialect->has_forward_cte_references)
			*workspace_slot(r->work, scope, ctes[i].syntax->name) = &ctes[i];
	}
	for (int i = 0; i < with->ctes.count; i++)
	{
		if (with->is_recursive)
			*workspace_slot(r->work, scope, ctes[i].syntax->name) = &ctes[i];
		if (!ctes[i].is_started)
			resolve_cte(r, &ctes[i], with->is_recursive);
		*workspace_slot(r->work, scope, ctes[i].syntax->name) = &ctes[i];
	}
	return scope;
}

/* Returns the columns of the CTE that a table's name means, or NULL if it means none. */
ResolvedRelation *
find_cte(SqlResolver *r, const NameScope *scope, const SqlName *name)
{
	ResolvedCte *cte = NULL;

	for (; scope != NULL && cte == NULL && name->parts.count == 1; scope = scope->parent)
	{
		if (scope->has_ctes)
			cte = workspace_get(r->work, scope, symbol_at(&name->parts, 0));
	}
	if (cte == NULL)
		return NULL;
	if (!cte->is_started)
		resolve_cte(r, cte, true);
	if (cte->relation != NULL)
		return cte->relation;

	/* The CTE is read inside its own first branch, which no server allows. */
	report_unresolved(r, name->span);
	return table_relation(r, NULL);
}
