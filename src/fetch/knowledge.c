/*
 * knowledge.c
 *		Fetching definitions, pages, insights and memories.
 */
#include "postgres.h"

#include "fetch/fetch.h"

bool
fetch_knowledge(const Fetch *fetch, Builder *out)
{
	return false;
}
