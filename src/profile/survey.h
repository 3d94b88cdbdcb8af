/*
 * survey.h
 *		One visit to a table at its source, for a profile or for checks.
 *
 * Loading and keeping use our tables.  What lies between uses only the source,
 * so it may run in another transaction, and without a snapshot.
 */
#ifndef CATALOG_SURVEY_H
#define CATALOG_SURVEY_H

#include "curation/edit.h"
#include "sources/source.h"

typedef struct Engine Engine;

typedef struct Survey
{
	int64 id;
	const char *ref;
	NamePath path;
	int32 version;
	const SourceColumn *columns;
	int column_count;
	const Connection *connection;
	const Engine *engine;
	const char *obstacle; /* why its rows cannot be read, or NULL */

	/* A fingerprint changes whenever the rows do.  NULL if there is none. */
	const char *last_fingerprint;
	const char *profiled_fingerprint; /* of a kept profile of these columns */

	/* From survey_connect on. */
	MemoryContext session;
	TableReader *reader;
	int64 timeout_ms;
	TimestampTz deadline;
	TimestampTz looked_at;
	Jsonb *look; /* see Engine */
} Survey;

/* NULL if there is no such dataset.  It asks for no right. */
extern Survey *survey_load(const char *dataset_ref);

/* The same for a public function, with its errors.  "action" completes "cannot ...". */
extern Survey *survey_require(const Caller *caller, Ref ref, const char *action);

/* Reach the source, or raise an error.  A timeout of 0 is the connection's read_timeout. */
extern void survey_connect(Survey *survey, int64 timeout_ms);
extern void survey_look(Survey *survey);
extern void survey_disconnect(Survey *survey);

/* As TableReader's run, in the time that is left.  Running out of it is an error. */
extern const char *survey_run(Survey *survey, TableQuery query);

/* The JSON value that a query gives.  If it fails, the first gives NULL and the second an error. */
extern Jsonb *survey_try(Survey *survey, const char *sql, const char **problem);
extern Jsonb *survey_ask(Survey *survey, const char *sql);

/* A member that the source gave as a number; 0 if it is absent. */
extern double survey_number(Jsonb *object, const char *key);

extern char *survey_column_sql(const SourceColumn *column);

/* An error as it may be stored. */
extern const char *survey_error_text(const Survey *survey, const ErrorData *error);

/*
 * Before what was found is kept: lock each dataset against curators and other
 * visits until the commit, and keep its look.  False if it was purged meanwhile.
 */
extern bool survey_claim(const Survey *survey, Edit *edit);
extern void survey_keep_look(const Survey *survey);

#endif
