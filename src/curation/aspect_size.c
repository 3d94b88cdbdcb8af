/*
 * aspect_size.c
 *		The limit on the size and the depth of an aspect's value.
 */
#include "postgres.h"

#include "base/jsonb_size.h"
#include "base/limits.h"
#include "curation/aspect_size.h"

static bool
is_over_limit(JsonbSize size)
{
	return size.bytes > MAX_ASPECT_BYTES || size.depth > MAX_CURATION_NESTING;
}

bool
aspect_is_oversized(const Jsonb *value)
{
	return value != NULL && is_over_limit(jsonb_size(value));
}

void
aspect_refuse_size(const char *aspect, const char *ref, const Jsonb *value)
{
	JsonbSize size = jsonb_size(value);

	Assert(is_over_limit(size));
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("aspect %s of \"%s\" is too large", aspect, ref),
			size.bytes > MAX_ASPECT_BYTES
				? errdetail("It would have %lld bytes, and the limit is %d.",
							(long long) size.bytes, MAX_ASPECT_BYTES)
				: errdetail("It would have %d levels of nesting, and the limit is %d.", size.depth,
							MAX_CURATION_NESTING));
}

bool
aspect_shrinks(const Jsonb *previous, const Jsonb *value)
{
	JsonbSize before;
	JsonbSize after;

	if (previous == NULL)
		return false;
	before = jsonb_size(previous);
	after = jsonb_size(value);
	return after.bytes < before.bytes && after.depth <= before.depth;
}
