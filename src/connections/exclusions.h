/*
 * exclusions.h
 *		The prefixes that a connection leaves out of the catalog.
 */
#ifndef CATALOG_EXCLUSIONS_H
#define CATALOG_EXCLUSIONS_H

#include "sources/source.h"

typedef struct Exclusions
{
	int count;
	NamePath *prefixes;
	bool *used; /* beside them: whether each has matched, or lies under a part that has */
} Exclusions;

/* Read a list such as "hive.tmp, legacy", or NULL, as this source spells its names. */
extern Exclusions exclusions_parse(const Source *source, const char *list);
extern bool exclusions_match(Exclusions exclusions, NamePath path);

#endif
