/*
 * offers.h
 *		A source's records, gathered by the dataset that they land on.
 */
#ifndef CATALOG_OFFERS_H
#define CATALOG_OFFERS_H

#include "import/facts.h"
#include "import/import.h"

/* From this rank on, a record is one that its source has marked removed. */
#define RANK_REMOVED 100

typedef struct Offers Offers;

extern Offers *offers_begin(Import *import);

/* Each aspect comes from the record of lowest rank that has it.  A record may come in parts. */
extern void offers_add(Offers *offers, const List *holdings, const char *origin, int rank,
					   Record facts);

/* Write them, and take back what earlier imports brought to any dataset and this one does not. */
extern void offers_write(Offers *offers);

#endif
