/*
 * stored_sizes.c
 *		Measuring stored values from SQL, to find the oversized ones without printing them.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "base/compat.h"
#include "base/jsonb_size.h"
#include "base/limits.h"
#include "json/arguments.h"

/* Return the fields of JsonbSize for a jsonb.  A text or an array has only "bytes". */
PG_FUNCTION_INFO_V1(catalog_store_size_of);
Datum
catalog_store_size_of(PG_FUNCTION_ARGS)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, 0);
	bool is_json = type == JSONBOID;
	JsonbSize size = {0};
	TupleDesc description;

	if (is_json)
		size = jsonb_size(PG_GETARG_JSONB_P(0));
	else if (type == TEXTOID || type == TEXTARRAYOID)
		size.bytes = (int64) (toast_raw_datum_size(PG_GETARG_DATUM(0)) - VARHDRSZ);
	else
		elog(ERROR, "cannot measure a value of type %u", type);

	if (get_call_result_type(fcinfo, NULL, &description) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "the result must be a row");
	return HeapTupleGetDatum(
		heap_form_tuple(BlessTupleDesc(description),
						(Datum[]){Int64GetDatum(size.bytes), Int32GetDatum(size.depth),
								  Int64GetDatum(size.printed), Int64GetDatum(size.indented)},
						(bool[]){false, false, !is_json, !is_json}));
}

/* Return a limit of base/limits.h by name, so that SQL need not repeat its value. */
PG_FUNCTION_INFO_V1(catalog_store_limit_named);
Datum
catalog_store_limit_named(PG_FUNCTION_ARGS)
{
	static const char *const names[] = {
		"aspect",	"capture",	"prose",	   "text argument", "array argument",	"option",
		"document", "ref list", "stored json", "nesting",		"curation nesting", NULL};
	static const int32 values[] = {
		MAX_ASPECT_BYTES,		  MAX_CAPTURE_BYTES, MAX_PROSE_BYTES,	  MAX_TEXT_ARGUMENT_BYTES,
		MAX_ARRAY_ARGUMENT_BYTES, MAX_OPTION_BYTES,	 MAX_DOCUMENT_BYTES,  MAX_REF_LIST_BYTES,
		MAX_STORED_JSON_BYTES,	  MAX_NESTING,		 MAX_CURATION_NESTING};

	StaticAssertStmt(lengthof(names) == lengthof(values) + 1, "each name has a value");
	PG_RETURN_INT32(values[choose(optional_text_argument(fcinfo, 0), names, "limit")]);
}
