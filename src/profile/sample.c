/*
 * sample.c
 *		Choosing the rows that a profile reads: all of a table, or a sample.
 */
#include "postgres.h"

#include <math.h>

#include "dialects/profile_sql.h"
#include "profile/query.h"
#include "profile/results.h"
#include "profile/sample.h"

/* By default, a table is sampled if it has more rows or more cells than these. */
#define EXACT_ROWS 1000000
#define EXACT_CELLS 50000000

#define SAMPLED_ROWS_PER_PAGE 2
#define FEWEST_SAMPLED_PAGES 2000

/* A 95% confidence interval extends this many standard errors to each side. */
#define Z_95 1.96

static double
query_count(ProfileTarget *target, const char *sql)
{
	return result_number(profile_require_row(target, sql, 1)[0]);
}

/*
 * Sample as ANALYZE does: many pages and a few rows of each, because the rows of one page are
 * often alike.  The row count is estimated from those pages.  Returns false if the table is too
 * small for this, or if the pages were empty.
 */
static bool
sample_pages(ProfileTarget *target, int64 wanted, ProfileSample *sample)
{
	const PageSampleSql *sql = target->sql->page_sample;
	double fraction = Max((double) wanted / SAMPLED_ROWS_PER_PAGE, FEWEST_SAMPLED_PAGES) /
					  Max(target->page_count, 1);
	const char *pages;
	const char **counts;
	double rows;
	double squares;

	if (fraction >= 1)
		return false;
	pages = psprintf(sql->pages_format, target->reader->table, 100 * fraction);

	/*
	 * Read the same pages in every profile, so that a change in the estimated row count shows
	 * real growth and not sampling noise.  A partitioned table is the exception, because one
	 * seed would pick the same page numbers in all of them.
	 */
	if (!target->has_partitions)
		pages = psprintf("%s%s", pages, sql->repeatable_clause);

	counts = profile_require_row(target, psprintf(sql->counts_format, pages), 2);
	rows = result_number(counts[0]);
	squares = result_number(counts[1]);
	if (rows == 0)
		return false;
	sample->rows = psprintf(sql->rows_format, pages, (double) wanted / rows);
	/*
	 * Each page was taken with the probability "fraction".  "rows" and "squares" are the sums
	 * of n and n * n, where n is a sampled page's rows.  These are the Horvitz-Thompson
	 * estimate of the total with its standard error, and Kish's effective sample size.
	 */
	sample->row_count = rows / fraction;
	sample->row_count_margin = Z_95 * sqrt((1 - fraction) * squares) / fraction;
	sample->pages = rows * rows / squares;
	return true;
}

ProfileSample
sample_choose(ProfileTarget *target, const ProfileOptions *options)
{
	const char *table = target->reader->table;
	ProfileSample sample = {.rows = psprintf("%s AS t", table)};
	int64 wanted = options->sample_rows;
	int64 limit = options->exact_rows;

	Assert(target->status != NULL);
	if (limit < 0)
		limit = Min(EXACT_ROWS, EXACT_CELLS / Max(target->column_count, 1));
	limit = Max(limit, wanted);

	/* Count up to the limit, since the source's own estimate can be missing or far off. */
	sample.row_count =
		query_count(target, psprintf(target->sql->count_up_to_format, table, limit + 1));
	sample.is_sampled = sample.row_count > (double) limit;
	if (!sample.is_sampled ||
		(target->sql->page_sample != NULL && sample_pages(target, wanted, &sample)))
		return sample;

	sample.row_count = query_count(target, psprintf("SELECT count(*) FROM %s", table));
	sample.rows = psprintf(target->sql->row_sample_format, table,
						   100 * (double) wanted / Max(sample.row_count, (double) wanted));
	return sample;
}
