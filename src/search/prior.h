/*
 * prior.h
 *		The part of a score that does not depend on the query.
 */
#ifndef CATALOG_PRIOR_H
#define CATALOG_PRIOR_H

#include "search/entry.h"
#include "search/format.h"

#define TEXT_WEIGHT 0.40F
#define POPULARITY_WEIGHT 0.25F
#define QUALITY_WEIGHT 0.15F
#define FRESHNESS_WEIGHT 0.10F
#define COMPLETENESS_WEIGHT 0.10F

/* Freshness is a half at this age. */
#define HALF_FRESH_DAYS 90.0F

/* A prior's ceiling is stored as so many parts of this. */
#define CEILING_STEPS 400

/* By whole days, so that the order of hits holds from one page to the next. */
static inline float
freshness(const Traits *traits, int day)
{
	if (traits->changed_day == 0)
		return (float) NEUTRAL;
	return HALF_FRESH_DAYS / (HALF_FRESH_DAYS + (float) Max(day - traits->changed_day, 0));
}

static inline float
prior(const Traits *traits, int day)
{
	return POPULARITY_WEIGHT / FACTOR_STEPS * (float) traits->popularity +
		   QUALITY_WEIGHT / FACTOR_STEPS * (float) traits->quality +
		   COMPLETENESS_WEIGHT / FACTOR_STEPS * (float) traits->completeness +
		   FRESHNESS_WEIGHT * freshness(traits, day);
}

/* More than the prior is on any day. */
static inline uint8
prior_ceiling(const Traits *traits)
{
	return (uint8) (prior(traits, traits->changed_day) * CEILING_STEPS + 1.5F);
}

#endif
