/*
 * exclusions.c
 *		Matching paths against a connection's exclusions: the prefixes that scans leave out.
 */
#include "postgres.h"

#include "connections/exclusions.h"

Exclusions
exclusions_parse(const Source *source, const char *list)
{
	Exclusions exclusions = {0};

	if (list != NULL)
		exclusions.count = ref_parse_path_list(list, &exclusions.prefixes);
	for (int i = 0; i < exclusions.count && source->folds_case; i++)
		exclusions.prefixes[i] = path_lower(exclusions.prefixes[i]);
	exclusions.used = palloc0(exclusions.count * sizeof(bool));
	return exclusions;
}

bool
exclusions_match(Exclusions exclusions, NamePath path)
{
	bool matched = false;

	for (int i = 0; i < exclusions.count && !matched; i++)
		matched = path_has_prefix(path, exclusions.prefixes[i]);

	/* A prefix below an excluded path counts as used too, since the scan never gets down to it. */
	for (int i = 0; i < exclusions.count && matched; i++)
		exclusions.used[i] = exclusions.used[i] || path_has_prefix(path, exclusions.prefixes[i]) ||
							 path_has_prefix(exclusions.prefixes[i], path);
	return matched;
}
