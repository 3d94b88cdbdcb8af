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
	double pages;			 /* after page sampling, the effective number of pages; else 0 */
} ProfileSample;

/* Call this after profile_target_read_status(). */
extern ProfileSample sample_choose(ProfileTarget *target, const ProfileOptions *options);

#endif
