/*
 * jsonb_values.c
 *		Making and taking apart small jsonb values.
 */
#include "postgres.h"

#include "base/compat.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "json/jsonb_values.h"

/*
 * Finish a document and free the builder's stack. The stack is larger than most of the values
 * made here, and a caller may make many of them in one memory context.
 */
static Jsonb *
finish_and_free(JsonbBuilder *builder)
{
	Jsonb *result = build_finish(builder);

	pfree(builder->members);
	return result;
}

Jsonb *
jsonb_of_pairs(const char *const *pairs, int count)
{
	JsonbBuilder out = build_document();

	for (int i = 0; i < count; i++, pairs += 2)
		build_string(&out, pairs[0], pairs[1]);
	return finish_and_free(&out);
}

Jsonb *
jsonb_of_value(JsonbValue *value)
{
	Jsonb *result;

	if (value == NULL || value->type == jbvNull)
		return NULL;
	if (value->type == jbvBinary)
		return JsonbValueToJsonb(value);

	/* A scalar is stored as an array of one, with a flag. */
	result = layout_array(&(LayoutMember){.value = child_of_value(value)}, 1);
	result->root.header |= JB_FSCALAR;
	return result;
}

Jsonb *
jsonb_of_string(const char *string)
{
	JsonbValue value = {.type = jbvString};

	if (string == NULL)
		return NULL;
	value.val.string.val = unconstify(char *, string);
	value.val.string.len = (int) strlen(string);
	return jsonb_of_value(&value);
}

Jsonb *
jsonb_of_list(const List *elements)
{
	JsonbBuilder out = {0};

	if (elements == NIL)
		return NULL;
	build_array(&out, NULL);
	for (int i = 0; i < list_length(elements); i++)
		build_jsonb(&out, NULL, list_nth(elements, i));
	return finish_and_free(&out);
}

Jsonb *
jsonb_copy(const Jsonb *value)
{
	return value == NULL ? NULL : memcpy(palloc(VARSIZE(value)), value, VARSIZE(value));
}

/* Describe a datum as a JsonbValue, unwrapping a scalar. */
static JsonbValue
value_of_jsonb(Jsonb *jsonb)
{
	JsonbValue value;

	if (!JsonbExtractScalar(&jsonb->root, &value))
		JsonbToJsonbValue(jsonb, &value);
	return value;
}

char *
string_of_jsonb(Jsonb *string)
{
	JsonbValue value;

	if (string == NULL)
		return NULL;
	value = value_of_jsonb(string);
	return value_as_string(&value, "value");
}

List *
list_of_jsonb(Jsonb *array)
{
	JsonbIterator *iterator;
	JsonbIteratorToken token;
	JsonbValue value;
	List *elements = NIL;

	if (array == NULL)
		return NIL;
	value = value_of_jsonb(array);
	iterator = JsonbIteratorInit(value_as_array(&value, "value"));
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		if (token == WJB_ELEM && value.type != jbvNull)
			elements = lappend(elements, jsonb_of_value(&value));
	}
	return elements;
}

static JsonbContainer *
object_of_jsonb(Jsonb *object)
{
	JsonbValue value = value_of_jsonb(object);

	return value_as_object(&value, "value");
}

Jsonb *
member_of(Jsonb *object, const char *key)
{
	return object == NULL ? NULL : jsonb_of_value(object_get(object_of_jsonb(object), key));
}

char *
member_string(Jsonb *object, const char *key)
{
	return object == NULL ? NULL : object_get_string(object_of_jsonb(object), key);
}

Jsonb *
jsonb_with(Jsonb *object, const char *key, Jsonb *value)
{
	List *members = object == NULL ? NIL : object_members(object_of_jsonb(object));
	JsonbBuilder out = build_document();

	for (int i = 0; i < list_length(members); i++)
	{
		JsonbMember *member = list_nth(members, i);

		if (strcmp(member->key, key) != 0)
			build_value(&out, member->key, &member->value);
	}
	if (value != NULL)
		build_jsonb(&out, key, value);
	return finish_and_free(&out);
}

bool
jsonb_same(Jsonb *a, Jsonb *b)
{
	return a == b || (a != NULL && b != NULL && compareJsonbContainers(&a->root, &b->root) == 0);
}
