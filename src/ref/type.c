/*
 * type.c
 *		Input, output and comparison of the type mcp_ref.
 *
 * An mcp_ref names an entity of the catalog (see syntax.h). Only its canonical text is ever
 * stored, so equal references have equal bytes. Comparisons therefore raise no error that depends
 * on a value, and can be marked leakproof.
 */
#include "postgres.h"

#include "libpq/pqformat.h"

#include "base/compat.h"
#include "base/scratch.h"
#include "ref/type.h"

#define BINARY_VERSION 1

/*
 * Parse the input and return it as an mcp_ref. Parsing allocates over a kilobyte, which is
 * freed here because the cast of an array would accumulate it for each element.
 */
static Datum
canonical(const char *input)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext scratch = scratch_begin();
	Ref ref = ref_parse(input);
	const char *printed = ref_print_checked(&ref);
	text *value;

	MemoryContextSwitchTo(caller);
	value = cstring_to_text(printed);
	MemoryContextDelete(scratch);
	PG_RETURN_TEXT_P(value);
}

PG_FUNCTION_INFO_V1(mcp_ref_in);
Datum
mcp_ref_in(PG_FUNCTION_ARGS)
{
	return canonical(PG_GETARG_CSTRING(0));
}

PG_FUNCTION_INFO_V1(mcp_ref_out);
Datum
mcp_ref_out(PG_FUNCTION_ARGS)
{
	PG_RETURN_CSTRING(PG_GETARG_REF_TEXT(0));
}

PG_FUNCTION_INFO_V1(mcp_ref_from_text);
Datum
mcp_ref_from_text(PG_FUNCTION_ARGS)
{
	return canonical(text_to_cstring(PG_GETARG_TEXT_PP(0)));
}

PG_FUNCTION_INFO_V1(mcp_ref_recv);
Datum
mcp_ref_recv(PG_FUNCTION_ARGS)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int version = pq_getmsgbyte(message);
	int length;

	if (version != BINARY_VERSION)
		ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("unsupported mcp_ref version number %d", version));
	return canonical(pq_getmsgtext(message, message->len - message->cursor, &length));
}

PG_FUNCTION_INFO_V1(mcp_ref_send);
Datum
mcp_ref_send(PG_FUNCTION_ARGS)
{
	const char *ref = PG_GETARG_REF_TEXT(0);
	StringInfoData message;

	pq_begintypsend(&message);
	pq_sendbyte(&message, BINARY_VERSION);
	pq_sendtext(&message, ref, (int) strlen(ref));
	PG_RETURN_BYTEA_P(pq_endtypsend(&message));
}

static int
compare_arguments(FunctionCallInfo fcinfo)
{
	text *left = PG_GETARG_TEXT_PP(0);
	text *right = PG_GETARG_TEXT_PP(1);
	int left_length = VARSIZE_ANY_EXHDR(left);
	int right_length = VARSIZE_ANY_EXHDR(right);
	int order = memcmp(VARDATA_ANY(left), VARDATA_ANY(right), Min(left_length, right_length));

	PG_FREE_IF_COPY(left, 0);
	PG_FREE_IF_COPY(right, 1);
	return order != 0 ? order : left_length - right_length;
}

PG_FUNCTION_INFO_V1(mcp_ref_cmp);
Datum
mcp_ref_cmp(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(compare_arguments(fcinfo));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): an operator cannot stand in parentheses */
#define COMPARISON(name, sign)                                                                     \
	PG_FUNCTION_INFO_V1(name);                                                                     \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		PG_RETURN_BOOL(compare_arguments(fcinfo) sign 0);                                          \
	}                                                                                              \
	extern int no_such_variable
/* NOLINTEND(bugprone-macro-parentheses) */

COMPARISON(mcp_ref_eq, ==);
COMPARISON(mcp_ref_ne, !=);
COMPARISON(mcp_ref_lt, <);
COMPARISON(mcp_ref_le, <=);
COMPARISON(mcp_ref_gt, >);
COMPARISON(mcp_ref_ge, >=);

PG_FUNCTION_INFO_V1(mcp_ref_hash);
Datum
mcp_ref_hash(PG_FUNCTION_ARGS)
{
	return hashvarlena(fcinfo);
}

PG_FUNCTION_INFO_V1(mcp_ref_hash_extended);
Datum
mcp_ref_hash_extended(PG_FUNCTION_ARGS)
{
	return hashvarlenaextended(fcinfo);
}
