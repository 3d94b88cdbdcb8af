/*
 * coerce.c
 *		Converting a JSON value to an argument of an SQL function.
 *
 * A string is accepted for any type, because the parameters of a URL are all strings. A
 * single value is accepted for an array, as an array of one.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "server/coerce.h"

/* Return the text to pass to the type's input function. */
static char *
scalar_text(const JsonbValue *value, Oid type, const char *name)
{
	char category;
	bool preferred;

	if (value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);

	get_type_category_preferred(type, &category, &preferred);
	if (value->type == jbvBool && category == TYPCATEGORY_BOOLEAN)
		return pstrdup(value->val.boolean ? "true" : "false");
	if (value->type == jbvNumeric && category == TYPCATEGORY_NUMERIC)
		return numeric_normalize(value->val.numeric);
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("\"%s\" must be %s", name,
				   category == TYPCATEGORY_BOOLEAN	 ? "true or false"
				   : category == TYPCATEGORY_NUMERIC ? "a number"
													 : "a string"));
}

static Datum
coerce_scalar(JsonbValue *value, Oid type, const char *name)
{
	Oid input;
	Oid parameter;

	if (type == JSONBOID)
		return JsonbPGetDatum(JsonbValueToJsonb(value));
	getTypeInputInfo(type, &input, &parameter);
	return OidInputFunctionCall(input, scalar_text(value, type, name), parameter, -1);
}

Datum
coerce_argument(JsonbValue *value, Oid type, const char *name)
{
	Oid element = get_element_type(type);
	bool is_list = value->type == jbvBinary && JsonContainerIsArray(value->val.binary.data);
	ArrayBuildState *array;

	if (!OidIsValid(element))
		return coerce_scalar(value, type, name);

	array = initArrayResult(element, CurrentMemoryContext, false);
	for (uint32 i = 0; i < (is_list ? JsonContainerSize(value->val.binary.data) : 1); i++)
	{
		JsonbValue *item =
			is_list ? getIthJsonbValueFromContainer(value->val.binary.data, i) : value;

		accumArrayResult(array, coerce_scalar(item, element, name), false, element,
						 CurrentMemoryContext);
	}
	return makeMdArrayResult(array, array->nelems > 0, &array->nelems, (int[]){1},
							 CurrentMemoryContext, false);
}
