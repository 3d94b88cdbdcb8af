/*
 * checks.h
 *		Running the rules that are on a table, and keeping the results.
 */
#ifndef CATALOG_CHECKS_H
#define CATALOG_CHECKS_H

#include "profile/survey.h"

typedef struct CheckRun CheckRun;

/* The rules of every data product that has the dataset; there may be none. */
extern CheckRun *checks_load(Survey *survey);

/* It connects and disconnects, and raises no error but a cancel. */
extern void checks_evaluate(CheckRun *run);

/* Keep these runs, raise and resolve their incidents, and return their ids as a JSON array. */
extern Jsonb *checks_keep(const List *runs);

#endif
