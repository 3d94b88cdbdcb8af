/*
 * score.c
 *		Telling search of a new quality score, which SQL works out.
 */
#include "postgres.h"

#include "fmgr.h"

#include "search/queue.h"

PG_FUNCTION_INFO_V1(catalog_store_announce_score);
Datum
catalog_store_announce_score(PG_FUNCTION_ARGS)
{
	search_dataset_changed(PG_GETARG_INT64(0));
	PG_RETURN_VOID();
}
