/*
 * profile.h
 *		Measuring a table's columns at its source, and storing the result.
 */
#ifndef CATALOG_PROFILE_H
#define CATALOG_PROFILE_H

#include "profile/profile_target.h"

typedef struct ProfileOptions
{
	int64 timeout_ms; /* 0 for the connection's read_timeout */
	/*
	 * A table with more rows than this is sampled.  If it is negative, sample.c chooses a
	 * limit from the number of columns.
	 */
	int64 exact_rows;
	int64 sample_rows;	  /* the size of a sample */
	bool counts_progress; /* report the columns that are done as the job's progress */
} ProfileOptions;

/*
 * Check and read the options of catalog_profile() or catalog_request_profile().  NULL gives
 * the defaults without counts_progress, for the job that profiles all of a connection's
 * tables.
 */
extern ProfileOptions profile_options(Jsonb *given);

/*
 * Compute the columns' statistics, and return them as the "measures" that profile_store()
 * takes.  Call profile_target_read_status() first.  Raises an error if no column could be
 * read.
 */
extern Jsonb *profile_measure(ProfileTarget *target, const ProfileOptions *options);

/*
 * Store what profile_target_read_status() found and, unless they are NULL, the measures. Returns
 * the job's result, or NULL if there are no measures or the dataset was purged meanwhile.
 */
extern Jsonb *profile_store(const ProfileTarget *target, Jsonb *measures);

#endif
