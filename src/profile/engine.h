/*
 * engine.h
 *		How a profile is asked for in one dialect of SQL.
 *
 * Each engine groups a column by its values once, and takes every figure from
 * the groups.  catalog_store.column_figures() finishes what comes back.
 */
#ifndef CATALOG_ENGINE_H
#define CATALOG_ENGINE_H

#include "profile/survey.h"

#define HISTOGRAM_BUCKETS "20"
#define TOP_VALUES "10"
#define TOP_VALUE_CHARACTERS "200"

typedef enum ColumnKind
{
	KIND_INTEGER,
	KIND_FLOAT,
	KIND_DECIMAL,
	KIND_DATE,
	KIND_TIMESTAMP,
	KIND_INSTANT, /* a timestamp with a time zone */
	KIND_TEXT,
	KIND_BOOLEAN,
	KIND_CATEGORY, /* any other scalar, as its text */
	KIND_OPAQUE,   /* json, arrays, rows and bytes: only told apart */
	KIND_NULLS,	   /* what is left after a failure: only null or not */
	KIND_COUNT
} ColumnKind;

typedef struct Measured
{
	const SourceColumn *column;
	const char *type; /* as the engine needs it */
	ColumnKind kind;
	Jsonb *figures;
	const char *error;
} Measured;

typedef struct Sample
{
	const char *rows; /* what follows FROM; the table is called t */
	double row_count;
	double row_count_margin; /* 0 if it was counted */
	double pages;			 /* how many the rows come from, if whole pages were left out */
} Sample;

struct Engine
{
	/*
	 * What the source knows without reading the rows: "size_bytes", "modified_at",
	 * "fingerprint" and a count of "writes", each absent or null if unknown.
	 */
	Jsonb *(*look)(Survey *survey);

	/* Set each column's type and kind, or its error. */
	void (*classify)(Survey *survey, Measured *columns);

	/* Choose about so many rows of a large table.  NULL, or false: count it and take any rows. */
	bool (*sample_pages)(Survey *survey, int64 wanted, Sample *sample);
	const char *sample_rows; /* a format for the table and a percentage */

	/* Columns go in one query if this is the same for their kinds. */
	int passes[KIND_COUNT];
	bool floats_overflow; /* with an error, so that exact arithmetic is worth a second try */

	/* Each row is a JSON object with "i", the place of a column in the list, from 1. */
	char *(*query)(const List *columns, const Sample *sample);
};

extern const Engine postgres_engine;
extern const Engine trino_engine;

typedef struct TypeKind
{
	const char *types; /* with | between them */
	ColumnKind kind;
} TypeKind;

/* The list ends with NULL types, and the kind of all others. */
extern ColumnKind kind_of_type(const TypeKind *kinds, const char *type);

#endif
