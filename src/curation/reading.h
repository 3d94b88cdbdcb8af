/*
 * reading.h
 *		Reading the aspects of a dataset and its columns, or of a definition or page.
 *
 * An aspect is one named, versioned value, such as a description. The dataset, definition or
 * page that it is stored under is its subject.
 */
#ifndef CATALOG_READING_H
#define CATALOG_READING_H

#include "curation/viewer.h"
#include "json/jsonb_build.h"

/* The aspects of one subject.  Every function takes NULL for a subject that has none. */
typedef struct Curation Curation;

/* One version of an aspect, with its author and time. */
typedef struct AspectVersion
{
	const AspectKind *aspect;
	Jsonb *stored;
	Jsonb *value; /* the stored value as the caller sees it */
	int32 version;
	const char *by;
	TimestampTz at;
} AspectVersion;

/*
 * Read a subject's aspects as of a time, or DT_NOEND for the present.  only_column is a
 * column's name, "" for just the subject's own aspects, or NULL for all.  The calling code
 * must check that the subject is visible.
 */
extern Curation *curation_of(const Caller *caller, const char *subject_ref, const char *only_column,
							 TimestampTz as_of);

/* Add or replace one aspect in memory, or remove it if its value is NULL. */
extern Curation *curation_with(Curation *curation, const char *column, AspectVersion written);

/* These return NULL if the aspect has no value.  The column is "" for the subject itself. */
extern const AspectVersion *curation_get(const Curation *curation, const char *column,
										 const AspectKind *aspect);
extern Jsonb *curation_value(const Curation *curation, const char *column,
							 const AspectKind *aspect);

/*
 * Add an object of the aspects that catalog_apply can write in this scope, each with its
 * value, version, author and time.
 */
extern void curation_build(const Curation *curation, const char *column, AspectScope scope,
						   JsonbBuilder *out, const char *key);

#endif
