/*
 * profile.h
 *		Measuring a table's columns at its source, and keeping the result.
 */
#ifndef CATALOG_PROFILE_H
#define CATALOG_PROFILE_H

#include "profile/survey.h"

typedef struct ProfileOptions
{
	int64 timeout_ms; /* 0: the connection's read_timeout */
	int64 exact_rows; /* negative: by the table's width */
	int64 sample_rows;
	bool counts_progress; /* in columns, as the job's */
} ProfileOptions;

/* From a public function's argument, or NULL. */
extern ProfileOptions profile_options(Jsonb *given);

/* After survey_look.  Raises an error unless some column could be read. */
extern Jsonb *profile_measure(Survey *survey, const ProfileOptions *options);

/* With NULL, only the look is kept.  Returns what a job says of it, or NULL. */
extern Jsonb *profile_store(const Survey *survey, Jsonb *measures);

#endif
