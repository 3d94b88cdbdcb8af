/*
 * abridge.h
 *		A tool's result, made small enough for a model to read.
 */
#ifndef CATALOG_ABRIDGE_H
#define CATALOG_ABRIDGE_H

#include "utils/jsonb.h"

typedef struct Portion
{
	const char *part;		  /* a JSON Pointer; empty for the whole */
	int offset;				  /* in that part: items, members or characters */
	const char *for_the_rest; /* what to tell of anything that is left out */
} Portion;

/*
 * Take "part" and "part_offset" out of a tool's arguments.  A tool that must not
 * be run again has its own advice, and takes neither.
 */
extern Portion abridge_take_portion(Jsonb **arguments, const char *own_advice);

/* A JSON object. */
extern const char *abridge(Jsonb *result, const Portion *portion);

#endif
