/*
 * provenance.c
 *		Builds the provenance graph, and finds the leaves that a value leads to.
 */
#include "postgres.h"

#include "sqlparse/provenance.h"

/*
 * When values are combined, an input that has at most this many inputs of its own is replaced
 * by those.  That keeps paths short in a long chain of CTEs, while the limit bounds the
 * copying.
 */
#define MAX_FLATTENED_INPUTS 16

/* Returns a number that no earlier walk has had.  The step count serves, as it only grows. */
static int64
begin_walk(SqlWorkspace *work)
{
	workspace_step(work);
	return work->steps;
}

/* Appends the node to "into", unless this walk has reached it before. */
static void
add_unvisited(SqlWorkspace *work, PointerVector *into, Provenance *provenance, int64 walk)
{
	workspace_step(work);
	if (provenance->visit == walk)
		return;
	provenance->visit = walk;
	vector_add(work, into, provenance);
}

Provenance *
provenance_combine(SqlWorkspace *work, const PointerVector *provenances)
{
	Provenance *joined;
	int64 walk;

	if (provenances->count <= 1)
		return provenances->count == 1 ? provenances->items[0] : NULL;
	joined = NEW(work, Provenance);
	walk = begin_walk(work);
	for (int i = 0; i < provenances->count; i++)
	{
		Provenance *provenance = provenances->items[i];

		if (provenance->table != NULL || provenance->is_open ||
			provenance->inputs.count > MAX_FLATTENED_INPUTS)
			add_unvisited(work, &joined->inputs, provenance, walk);
		else
		{
			for (int j = 0; j < provenance->inputs.count; j++)
				add_unvisited(work, &joined->inputs, provenance->inputs.items[j], walk);
		}
	}
	return joined->inputs.count == 1 ? joined->inputs.items[0] : joined;
}

void
provenance_leaves(SqlWorkspace *work, const PointerVector *provenances, PointerVector *leaves)
{
	int64 walk = begin_walk(work);
	int count = 0;

	/* Search breadth first with "leaves" as the queue.  Results overwrite the part already read. */
	Assert(leaves != provenances);
	leaves->count = 0;
	for (int i = 0; i < provenances->count; i++)
		add_unvisited(work, leaves, provenances->items[i], walk);
	for (int i = 0; i < leaves->count; i++)
	{
		Provenance *provenance = leaves->items[i];

		if (provenance->table != NULL)
			leaves->items[count++] = provenance;
		for (int j = 0; j < provenance->inputs.count; j++)
			add_unvisited(work, leaves, provenance->inputs.items[j], walk);
	}
	leaves->count = count;
}

void
alternatives_add(SqlWorkspace *work, ValueAlternatives *alternatives, TracedValue value)
{
	workspace_step(work);
	Assert(!value.is_copy || (value.provenance != NULL && value.provenance->table != NULL));
	provenance_add(work, &alternatives->provenances, value.provenance);
	alternatives->has_non_copy |= !value.is_copy;
}

TracedValue
alternatives_value(SqlWorkspace *work, const ValueAlternatives *alternatives)
{
	Provenance *provenance = provenance_combine(work, &alternatives->provenances);

	return (TracedValue){.provenance = provenance,
						 .is_copy = !alternatives->has_non_copy && provenance != NULL &&
									provenance->table != NULL};
}
