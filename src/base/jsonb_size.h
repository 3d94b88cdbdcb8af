/*
 * jsonb_size.h
 *		Measuring how large a jsonb value would print, without printing it.
 *
 * The stored size says little about the printed one.  The number 1e131000 is stored in 8
 * bytes and prints as 131,001 digits, so 75 kB of such numbers print as more than the 1 GB that
 * PostgreSQL can hold in one text.  pg_dump fails on a table with such a value.
 */
#ifndef CATALOG_JSONB_SIZE_H
#define CATALOG_JSONB_SIZE_H

#include "utils/jsonb.h"

typedef struct JsonbSize
{
	/*
	 * The size that limits apply to: the printed size, or the stored size if that is larger.  A
	 * string counts as its own bytes, so that a text has the same limit in JSON as elsewhere.  But
	 * if escapes more than double the size, this is half of "printed".
	 */
	int64 bytes;

	int64 printed;	/* the length of the text that jsonb_out would return */
	int64 indented; /* the length of the text that jsonb_pretty would return */
	int32 depth;	/* levels of arrays and objects; 0 for a scalar */
} JsonbSize;

/* These take time in proportion to the stored size, and do not recurse. */
extern JsonbSize jsonb_size(const Jsonb *value);
extern JsonbSize jsonb_container_size(JsonbContainer *container, size_t stored_bytes);

/*
 * Return upper bounds of "bytes" and "depth", which is much quicker than measuring.  If
 * "depth" exceeds MAX_NESTING, the rest of the value was not read.
 */
extern JsonbSize jsonb_size_bound(const Jsonb *value);

/* Whether a value prints as more than "limit" bytes.  A value that cannot is not measured. */
extern bool jsonb_prints_longer(const Jsonb *value, int64 limit);

/*
 * Raise an error if a value is too large or too deep for any column of ours.  arg_jsonb calls
 * this, so it covers every jsonb that C code stores or passes to SQL.
 */
extern void jsonb_require_storable(const Jsonb *value);

#endif
