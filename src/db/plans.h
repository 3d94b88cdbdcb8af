/*
 * plans.h
 *		Discarding cached plans when our tables have outgrown them.
 */
#ifndef CATALOG_PLANS_H
#define CATALOG_PLANS_H

#include "storage/block.h"

/* Return whether a table has grown too much for the plans that were made at an earlier size. */
extern bool plans_are_outgrown(BlockNumber planned_pages, BlockNumber pages);

/*
 * Have this backend plan its statements again if one of our tables has doubled since they were
 * planned.  It is cheap enough to call for each row, and safe while statements are running.
 */
extern void plans_discard_outgrown(void);

#endif
