/*
 * prior.h
 *		The part of a score that does not depend on the query.
 */
#ifndef CATALOG_STATIC_SCORE_H
#define CATALOG_STATIC_SCORE_H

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
#define SCORE_BOUND_STEPS 400

/* By whole days, so that the order of hits holds from one page to the next. */
static inline float
freshness(const EntryFeatures *features, int day)
{
	if (features->changed_day == 0)
		return (float) NEUTRAL_FACTOR;
	return HALF_FRESH_DAYS / (HALF_FRESH_DAYS + (float) Max(day - features->changed_day, 0));
}

static inline float
static_score(const EntryFeatures *features, int day)
{
	return POPULARITY_WEIGHT / FACTOR_STEPS * (float) features->popularity +
		   QUALITY_WEIGHT / FACTOR_STEPS * (float) features->quality +
		   COMPLETENESS_WEIGHT / FACTOR_STEPS * (float) features->completeness +
		   FRESHNESS_WEIGHT * freshness(features, day);
}

/* More than the prior is on any day. */
static inline uint8
static_score_bound(const EntryFeatures *features)
{
	return (uint8) (static_score(features, features->changed_day) * SCORE_BOUND_STEPS + 1.5F);
}

#endif
