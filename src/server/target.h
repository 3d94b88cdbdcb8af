/*
 * target.h
 *		A request's path and query, taken apart and decoded.
 */
#ifndef CATALOG_TARGET_H
#define CATALOG_TARGET_H

#define MAX_SEGMENTS 64
#define MAX_PARAMETERS 64

typedef struct Parameter
{
	const char *name;
	const char *value;
} Parameter;

/* Every string is well-formed UTF-8. */
typedef struct Target
{
	int segment_count; /* empty ones are left out */
	const char *segments[MAX_SEGMENTS];
	int parameter_count;
	Parameter parameters[MAX_PARAMETERS];
} Target;

/* Returns NULL, or what is wrong with it. */
extern const char *target_parse(const char *text, Target *target);

#endif
