/*
 * static_score.h
 *		The static score: the part of a hit's score that does not depend on the query.
 *
 * A score is a weighted sum of five factors, each between 0 and 1.  rank.c computes the text
 * factor, and the other four make up the static score.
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

/* The freshness factor is 0.5 this many days after a change. */
#define HALF_FRESH_DAYS 90.0F

/* A bound of the static score is stored as a byte, in units of one over this. */
#define SCORE_BOUND_STEPS 400

/*
 * Return the freshness factor.  It changes only from day to day, so that the order of hits stays
 * the same while a caller pages through them.
 */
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

/*
 * Return an upper bound of the static score that holds on every day: the score on the day of the
 * change, when freshness is highest. Adding 1.5 before truncating rounds it up, with a margin for
 * floating-point error.
 */
static inline uint8
static_score_bound(const EntryFeatures *features)
{
	float bound = static_score(features, features->changed_day) * SCORE_BOUND_STEPS + 1.5F;

	Assert(bound < PG_UINT8_MAX + 1);
	return (uint8) bound;
}

#endif
