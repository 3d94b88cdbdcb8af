/*
 * sample.h
 *		Choosing the rows that a profile reads: all of a table, or a sample.
 */
#ifndef CATALOG_PROFILE_SAMPLE_H
#define CATALOG_PROFILE_SAMPLE_H

#include "profile/profile.h"

typedef struct ProfileSample
{
	const char *rows;		 /* the SQL that follows FROM, in which the table is called t */
	bool is_sampled;		 /* false if that is the whole table */
	double row_count;		 /* of the whole table */
	double row_count_margin; /* its error at 95% confidence; 0 if the rows were counted */
	/*
	 * If whole pages were sampled, their effective number; else 0.  It is below the real
	 * number if a few pages hold most of the rows.  Since the rows of a page are often alike,
	 * it limits the precision of the profile.
	 */
	double pages;
} ProfileSample;

/* Call this after profile_target_read_status(). */
extern ProfileSample sample_choose(ProfileTarget *target, const ProfileOptions *options);

#endif
