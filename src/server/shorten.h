/*
 * shorten.h
 *		Shortening an MCP tool's result so that a language model can read it.
 */
#ifndef CATALOG_SHORTEN_H
#define CATALOG_SHORTEN_H

#include "utils/jsonb.h"

/* The part of a result that the client asked for. */
typedef struct ResultPart
{
	const char *part;		  /* a JSON Pointer; empty for the whole result */
	int offset;				  /* how many items, members or characters of that part to skip */
	const char *for_the_rest; /* tells the model how to get what was left out */
} ResultPart;

/*
 * Remove "part" and "part_offset" from a tool's arguments, and return what they ask for.
 *
 * A model normally gets the rest of a shortened result by calling the tool again with those two
 * arguments. A tool that must not be run twice does not take them. For it, "own_advice" is the text
 * that tells the model what to do instead; for other tools it is NULL.
 */
extern ResultPart shorten_take_arguments(Jsonb **arguments, const char *own_advice);

/* Return the wanted part of a result, as the text of a JSON object. */
extern const char *shorten_result(Jsonb *result, const ResultPart *wanted);

#endif
