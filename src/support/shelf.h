/*
 * shelf.h
 *		Records put aside in order, on disk once they are many.
 */
#ifndef CATALOG_SHELF_H
#define CATALOG_SHELF_H

#include "support/record.h"

typedef struct Shelf Shelf;

/* It may be filled inside a later subtransaction, even one that is rolled back. */
extern Shelf *shelf_begin(void);
extern void shelf_put(Shelf *shelf, Datum record);

/* After the last put.  The record is valid until the next call. */
extern bool shelf_next(Shelf *shelf, Datum *record);
extern void shelf_end(Shelf *shelf);

#endif
