/*
 * index_keys.c
 *		The keys of the indexes by which a move finds the insights, queries and rules that name a
 *		dataset or one of its columns.
 *
 * Indexes store these results, so what they are for a given argument must never change.  Anyone
 * may call the functions, so they accept any text and any JSON.
 */
#include "postgres.h"

#include "fmgr.h"
#include "miscadmin.h"
#include "utils/jsonb.h"

#include "db/arrays.h"
#include "ref/syntax.h"

/* Return the dataset of a column's reference, and any other text as it is. */
static char *
key_of(const char *text)
{
	CHECK_FOR_INTERRUPTS();
	return unconstify(char *, strchr(text, '(') != NULL ? ref_without_column(text) : text);
}

PG_FUNCTION_INFO_V1(catalog_keys_of_refs);
Datum
catalog_keys_of_refs(PG_FUNCTION_ARGS)
{
	int count;
	const char **refs = text_array_elements(PG_GETARG_DATUM(0), &count);
	List *keys = NIL;

	for (int i = 0; i < count; i++)
	{
		if (refs[i] != NULL)
			keys = lappend(keys, key_of(refs[i]));
	}
	return text_array_of_list(keys);
}

/* The argument is a JSON array.  Its elements that are not strings are skipped. */
PG_FUNCTION_INFO_V1(catalog_keys_of_json_refs);
Datum
catalog_keys_of_json_refs(PG_FUNCTION_ARGS)
{
	JsonbIterator *elements = JsonbIteratorInit(&PG_GETARG_JSONB_P(0)->root);
	JsonbIteratorToken token;
	JsonbValue value;
	List *keys = NIL;

	while ((token = JsonbIteratorNext(&elements, &value, true)) != WJB_DONE)
	{
		if (token == WJB_ELEM && value.type == jbvString)
			keys = lappend(keys, key_of(pnstrdup(value.val.string.val, value.val.string.len)));
	}
	return text_array_of_list(keys);
}
