/*
 * origins.c
 *		Joining origins, and finding their leaves.
 */
#include "postgres.h"

#include "sqlparse/origins.h"

/* Taking over so few inputs keeps a long chain of CTEs from becoming a long path. */
#define MAX_ABSORBED 16

/* The count of steps only grows, so it gives each walk a number of its own. */
static int64
begin_walk(Workspace *work)
{
	workspace_step(work);
	return work->steps;
}

static void
add_unvisited(Workspace *work, Vector *into, Origin *origin, int64 walk)
{
	workspace_step(work);
	if (origin->visit == walk)
		return;
	origin->visit = walk;
	vector_add(work, into, origin);
}

Origin *
origins_join(Workspace *work, const Vector *origins)
{
	Origin *joined;
	int64 walk;

	if (origins->count <= 1)
		return origins->count == 1 ? origins->items[0] : NULL;
	joined = NEW(work, Origin);
	walk = begin_walk(work);
	for (int i = 0; i < origins->count; i++)
	{
		Origin *origin = origins->items[i];

		if (origin->table != NULL || origin->is_open || origin->inputs.count > MAX_ABSORBED)
			add_unvisited(work, &joined->inputs, origin, walk);
		else
		{
			for (int j = 0; j < origin->inputs.count; j++)
				add_unvisited(work, &joined->inputs, origin->inputs.items[j], walk);
		}
	}
	return joined->inputs.count == 1 ? joined->inputs.items[0] : joined;
}

void
origins_leaves(Workspace *work, const Vector *origins, Vector *leaves)
{
	int64 walk = begin_walk(work);
	int count = 0;

	/* The vector is the queue too: the leaves are packed into the part already read. */
	leaves->count = 0;
	for (int i = 0; i < origins->count; i++)
		add_unvisited(work, leaves, origins->items[i], walk);
	for (int i = 0; i < leaves->count; i++)
	{
		Origin *origin = leaves->items[i];

		if (origin->table != NULL)
			leaves->items[count++] = origin;
		for (int j = 0; j < origin->inputs.count; j++)
			add_unvisited(work, leaves, origin->inputs.items[j], walk);
	}
	leaves->count = count;
}

void
blend_add(Workspace *work, Blend *blend, Value value)
{
	workspace_step(work);
	origins_add(work, &blend->origins, value.origin);
	blend->is_changed |= !value.is_copy;
}

Value
blend_value(Workspace *work, const Blend *blend)
{
	Origin *origin = origins_join(work, &blend->origins);

	return (Value){origin, !blend->is_changed && origin != NULL && origin->table != NULL};
}
