/*
 * reading.h
 *		Reading the aspects of a dataset and its columns, or of a definition or page.
 */
#ifndef CATALOG_READING_H
#define CATALOG_READING_H

#include "curation/viewer.h"
#include "json/jsonb_build.h"

typedef struct Curation Curation;

typedef struct Written
{
	const Aspect *aspect;
	Jsonb *stored;
	Jsonb *value; /* as the caller sees it */
	int32 version;
	const char *by;
	TimestampTz at;
} Written;

/*
 * It is for the caller to check that the subject may be seen.  only_column is NULL
 * for all, and "" for the subject's own aspects alone.  as_of is DT_NOEND for now.
 */
extern Curation *curation_of(const Caller *caller, const char *subject_ref, const char *only_column,
							 TimestampTz as_of);

/* The same with one aspect replaced.  A curation may be NULL, here and below. */
extern Curation *curation_with(Curation *curation, const char *column, Written written);

/* NULL if it has no value.  The column is "" for the subject itself. */
extern const Written *curation_get(const Curation *curation, const char *column,
								   const Aspect *aspect);
extern Jsonb *curation_value(const Curation *curation, const char *column, const Aspect *aspect);

/* Add those that an apply may write in this scope, each with its version, author and time. */
extern void curation_build(const Curation *curation, const char *column, Scope scope, Builder *out,
						   const char *key);

#endif
