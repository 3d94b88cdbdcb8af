/*
 * event_body.h
 *		Making the JSON of a lineage event small enough, and fit for jsonb.
 */
#ifndef CATALOG_EVENT_BODY_H
#define CATALOG_EVENT_BODY_H

#include "lib/stringinfo.h"

#define EVENT_TOO_LARGE "the event is larger than 256 MiB"

/* How far event_trim has come in a body.  It starts as zero. */
typedef struct EventTrimmer
{
	int depth;		   /* how many objects and arrays are open */
	int skipped_depth; /* the depth of the member that is being left out, or 0 */
	int string_start;  /* where in the output the last string begins, at its quote */
	bool is_in_string;
	bool is_escaped; /* the last byte was a backslash that begins an escape */
} EventTrimmer;

/*
 * Append the next piece of a Trino event to "out", with null for the large members that the catalog
 * does not read, such as plans.  The pieces may be cut anywhere, and need not be valid JSON.
 */
extern void event_trim(EventTrimmer *trimmer, StringInfo out, const char *piece, size_t size);

/*
 * Return JSON text in which U+FFFD replaces the escapes that jsonb refuses: \u0000, and half of a
 * surrogate pair.  The result is the text itself if it has none.
 */
extern const char *event_replace_bad_escapes(const char *text);

#endif
