/*
 * resolve_with.c
 *		CTEs.  Each is resolved once, however often it is read.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* The columns of SEARCH and CYCLE are made of those that they go by. */
static Relation *
name_columns(Resolver *r, const SqlCte *cte, Relation *body)
{
	Relation *named = relation_renamed(r, body, &cte->column_aliases, cte->span);
	Relation *extended;
	Vector keys = {0};
	Value value;

	if (cte->added.count == 0)
		return named;
	for (int i = 0; i < cte->keys.count; i++)
	{
		const Column *key = relation_find(r, named, symbol_at(&cte->keys, i));

		origins_add(r->work, &keys, key != NULL ? key->value.origin : NULL);
	}
	value = derived(origins_join(r->work, &keys));
	extended = relation_new(r, named->count + cte->added.count);
	for (int i = 0; i < named->count; i++)
		relation_add(r, extended, named->columns[i]);
	for (int i = 0; i < cte->added.count; i++)
		relation_add_named(r, extended, symbol_at(&cte->added, i), value);
	return extended;
}

/* Later branches read open origins, which gain those branches' own once they are resolved. */
void
cte_begin_recursion(Resolver *r, Cte *cte, Relation *first_branch)
{
	const Relation *named = name_columns(r, cte->syntax, first_branch);

	cte->relation = relation_new(r, named->count);
	for (int i = 0; i < named->count; i++)
	{
		Column column = named->columns[i];
		Origin *open = NEW(r->work, Origin);

		open->is_open = true;
		origins_add(r->work, &open->inputs, column.value.origin);
		column.value = derived(open);
		column.is_opaque = column.name == NULL;
		relation_add(r, cte->relation, column);
	}
}

static void
resolve_cte(Resolver *r, Cte *cte, bool may_recur)
{
	const SqlStatement *body = cte->syntax->body;
	Relation *result;

	cte->is_started = true;
	result = body->kind == STATEMENT_QUERY
				 ? resolve_query(r, cte->scope, body->query, may_recur ? cte : NULL)
				 : resolve_statement(r, cte->scope, body);
	result = name_columns(r, cte->syntax, result);
	for (int i = 0; cte->relation != NULL && i < Min(result->count, cte->relation->count); i++)
		origins_add(r->work, &cte->relation->columns[i].value.origin->inputs,
					result->columns[i].value.origin);
	cte->relation = result;
}

const Scope *
resolve_with(Resolver *r, const Scope *outer, const SqlWith *with)
{
	Scope *scope;
	Cte *ctes;

	if (with->ctes.count == 0)
		return outer;
	scope = NEW(r->work, Scope);
	*scope = (Scope){.parent = outer, .has_ctes = true};
	ctes = workspace_alloc(r->work, with->ctes.count * sizeof(Cte));
	for (int i = 0; i < with->ctes.count; i++)
	{
		ctes[i] = (Cte){.syntax = with->ctes.items[i], .scope = scope};
		/* Only PostgreSQL's RECURSIVE lets one read those after it. */
		if (with->is_recursive && r->dialect->has_forward_cte_references)
			*index_slot(r->work, scope, ctes[i].syntax->name) = &ctes[i];
	}
	for (int i = 0; i < with->ctes.count; i++)
	{
		if (with->is_recursive)
			*index_slot(r->work, scope, ctes[i].syntax->name) = &ctes[i];
		if (!ctes[i].is_started)
			resolve_cte(r, &ctes[i], with->is_recursive);
		*index_slot(r->work, scope, ctes[i].syntax->name) = &ctes[i];
	}
	return scope;
}

Relation *
find_cte(Resolver *r, const Scope *scope, const SqlName *name)
{
	Cte *cte = NULL;

	for (; scope != NULL && cte == NULL && name->parts.count == 1; scope = scope->parent)
	{
		if (scope->has_ctes)
			cte = index_get(r->work, scope, symbol_at(&name->parts, 0));
	}
	if (cte == NULL)
		return NULL;
	if (!cte->is_started)
		resolve_cte(r, cte, true);
	if (cte->relation != NULL)
		return cte->relation;

	/* It is read before its first branch is done, which no server allows. */
	report_unresolved(r, name->span);
	return table_relation(r, NULL);
}
