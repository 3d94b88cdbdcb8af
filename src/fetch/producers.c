/*
 * producers.c
 *		Fetching what lineage alone knows of.
 */
#include "postgres.h"

#include "fetch/fetch.h"
#include "lineage/neighbours.h"
#include "support/arguments.h"

static bool
shows_edges(Jsonb *lineage, const char *direction)
{
	return JsonContainerSize(object_get(&lineage->root, direction)->val.binary.data) > 0;
}

/* A file is visible only through a visible dataset next to it. */
bool
fetch_producer(const Fetch *fetch, Builder *out)
{
	Jsonb *lineage = neighbours_of(&fetch->caller, fetch->ref_text);

	build_string(out, "name", fetch->ref.name);
	build_jsonb(out, "lineage", lineage);
	return shows_edges(lineage, "upstream") || shows_edges(lineage, "downstream");
}
