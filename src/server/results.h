/*
 * results.h
 *		Printing a function's result as the JSON of a response.
 */
#ifndef CATALOG_RESULTS_H
#define CATALOG_RESULTS_H

#include "server/functions.h"

/* A NULL value is JSON's null. Raises an error if the value prints as too long a text. */
extern ServerResponse jsonb_response(int status, Jsonb *value);

/* Call a function for which function_reads_rows is true, and answer with an array of its rows. */
extern ServerResponse rows_response(HttpFunction *function, Jsonb *arguments);

#endif
