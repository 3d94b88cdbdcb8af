/*
 * type.h
 *		The mcp_ref type.
 *
 * A value is a varlena that holds the canonical text, laid out as text is.
 */
#ifndef CATALOG_REF_TYPE_H
#define CATALOG_REF_TYPE_H

#include "fmgr.h"
#include "utils/builtins.h"

#include "ref/syntax.h"

#define PG_GETARG_REF_TEXT(n) text_to_cstring(PG_GETARG_TEXT_PP(n))
#define PG_GETARG_REF(n) ref_parse(PG_GETARG_REF_TEXT(n))
#define PG_RETURN_REF(ref) PG_RETURN_TEXT_P(cstring_to_text(ref_print_checked(ref)))

/* Convert a text[] to a path. A null or empty part is an error. */
extern NamePath path_from_array(Datum array);

#endif
