/*
 * profile.h
 *		Measuring a table's columns at its source, and storing the result.
 */
#ifndef CATALOG_PROFILE_H
#define CATALOG_PROFILE_H

#include "profile/profile_target.h"

typedef struct ProfileOptions
{
	int64 timeout_ms;	  /* 0 for the connection's read_timeout */
	int64 exact_rows;	  /* a larger table is sampled; if negative, it depends on the columns */
	int64 sample_rows;	  /* the size of a sample */
	bool counts_progress; /* report the columns that are done as the job's progress */
} ProfileOptions;

/* Check and read a public function's options. NULL gives those of a connection's profile job. */
extern ProfileOptions profile_options(Jsonb *given);

/* Measure the columns, after profile_target_read_status(). Raises an error if none could be read.
 */
extern Jsonb *profile_measure(ProfileTarget *target, const ProfileOptions *options);

/*
 * Store what profile_target_read_status() found and, unless they are NULL, the measures. Returns
 * the job's result, or NULL if there are no measures or the dataset was purged meanwhile.
 */
extern Jsonb *profile_store(const ProfileTarget *target, Jsonb *measures);

#endif
