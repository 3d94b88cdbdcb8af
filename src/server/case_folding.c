/*
 * case_folding.c
 *		Gives SQL the rule by which C compares names without regard to case.
 *
 * SQL's own lower() follows the database's locale, so it could treat two names
 * as different that the C code treats as one.
 */
#include "postgres.h"

#include "fmgr.h"
#include "utils/builtins.h"

#include "text/utf8.h"

PG_FUNCTION_INFO_V1(catalog_fold_case);
Datum
catalog_fold_case(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(utf8_lower(text_to_cstring(PG_GETARG_TEXT_PP(0)))));
}
