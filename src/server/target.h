/*
 * target.h
 *		Splitting and decoding a request's path and query.
 */
#ifndef CATALOG_TARGET_H
#define CATALOG_TARGET_H

#define MAX_SEGMENTS 64
#define MAX_PARAMETERS 64

typedef struct RequestParameter
{
	const char *name;
	const char *value;
} RequestParameter;

/* A decoded path and query. Every string is well-formed UTF-8. */
typedef struct RequestTarget
{
	int segment_count; /* the parts between slashes, without empty ones */
	const char *segments[MAX_SEGMENTS];
	int parameter_count;
	RequestParameter parameters[MAX_PARAMETERS];
} RequestTarget;

/* Fill *target and return NULL, or return a message that says what is wrong. */
extern const char *target_parse(const char *text, RequestTarget *target);

#endif
