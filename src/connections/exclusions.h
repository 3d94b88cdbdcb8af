/*
 * exclusions.h
 *		Matching paths against a connection's exclusions: the prefixes that scans leave out.
 */
#ifndef CATALOG_EXCLUSIONS_H
#define CATALOG_EXCLUSIONS_H

#include "sources/source.h"

typedef struct Exclusions
{
	int count;
	NamePath *prefixes;

	/*
	 * For each prefix, whether it has matched a path or lies under a path that was excluded.
	 * A scan warns about the others, which are probably mistyped.
	 */
	bool *used;
} Exclusions;

/*
 * Parse a list such as "hive.tmp, legacy", or NULL. The names are put in lower case if the
 * source's names ignore case (Source.folds_case).
 */
extern Exclusions exclusions_parse(const Source *source, const char *list);

/* True if the path is at or under an excluded prefix.  Updates "used". */
extern bool exclusions_match(Exclusions exclusions, NamePath path);

#endif
