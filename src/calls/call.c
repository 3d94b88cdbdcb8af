/*
 * call.c
 *		The record of statements that were run.
 */
#include "postgres.h"

#include "fmgr.h"

#include "authz/caller.h"

PG_FUNCTION_INFO_V1(catalog_caller_role_oid);
Datum
catalog_caller_role_oid(PG_FUNCTION_ARGS)
{
	PG_RETURN_OID(caller_role());
}
