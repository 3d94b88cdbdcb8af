/*
 * from_json.c
 *		Parses a JSON document into the tree of tree.h.
 *
 * Strings are not copied: nodes point into json-c's tree, which lives in the same memory
 * context.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sources/document/parse_json.h"
#include "sources/openapi/tree.h"
#include "text/utf8.h"

/*
 * Line numbers are needed only down to the operations, so they are found for the members of four
 * levels: the root, "paths", a path item and its "additionalOperations".
 */
#define LOCATED_DEPTH 4

/* Replace each \u0000 by \uFFFD.  json-c would end a key there, and so might merge two keys. */
static const char *
without_nul_escapes(DocumentText text)
{
	static const char replacement[] = {'u', 'F', 'F', 'F', 'D'};
	char *copy;

	if (strstr(text.data, "\\u0000") == NULL)
		return text.data;

	copy = pstrdup(text.data);
	for (char *c = copy; *c != '\0'; c++)
	{
		if (*c != '\\' || c[1] == '\0')
			continue;
		c++;
		if (starts_with(c, "u0000"))
			memcpy(c, replacement, sizeof(replacement));
	}
	return copy;
}

static const char *
scalar_text(SpecTree *tree, JsonValue *value)
{
	char digits[32];

	switch (json_object_get_type(value))
	{
		case json_type_boolean:
			return jsonc_is_true(value) ? "true" : "false";
		case json_type_int:
			/* json_object_get_string would allocate a buffer for each number. */
			snprintf(digits, sizeof(digits), INT64_FORMAT, jsonc_integer(value, 0));
			return spec_copy(tree, digits, strlen(digits));
		case json_type_double:
			/* json-c keeps a number's spelling as user data, except for NaN and Infinity. */
			return json_object_get_userdata(value) != NULL ? json_object_get_userdata(value) : "";
		default:
			return jsonc_text(value);
	}
}

static SpecNode *
convert(SpecTree *tree, JsonValue *value)
{
	SpecNode *node;

	CHECK_FOR_INTERRUPTS();
	check_stack_depth();

	if (value == NULL)
		return spec_node(tree, SPEC_NULL);

	if (json_object_is_type(value, json_type_object))
	{
		struct json_object_iterator at = json_object_iter_begin(value);
		struct json_object_iterator end = json_object_iter_end(value);

		node = spec_node(tree, SPEC_MAPPING);
		for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
			spec_put(tree, node, utf8_clean(json_object_iter_peek_name(&at)),
					 convert(tree, json_object_iter_peek_value(&at)));
	}
	else if (json_object_is_type(value, json_type_array))
	{
		node = spec_node(tree, SPEC_LIST);
		for (size_t i = 0; i < jsonc_length(value); i++)
			spec_append(tree, node, convert(tree, jsonc_element(value, i)));
	}
	else
	{
		node = spec_node(tree, SPEC_SCALAR);
		node->text = scalar_text(tree, value);
		node->count = (int) strlen(node->text);
	}
	return node;
}

/*
 * Set the line of the member whose key is the JSON string "quoted", and mark the member as
 * repeated if it had one.  Returns the member if its own members need lines too, or else
 * NULL.
 */
static SpecNode *
locate_member(const SpecNode *mapping, int depth, DocumentText quoted, int line)
{
	char *spelling = pnstrdup(quoted.data + 1, quoted.length - 2);
	const char *key = spelling;
	SpecNode *member;
	JsonValue *value;
	JsonProblem problem;

	CHECK_FOR_INTERRUPTS();
	if (strchr(spelling, '\\') != NULL && jsonc_parse(quoted.data, quoted.length, &value, &problem))
		key = jsonc_text(value);
	member = spec_get(mapping, key);
	if (member != NULL)
	{
		member->repeated = member->line != 0;
		member->line = line;
	}

	/* Stop here, unless this is "paths" at depth 1, any path at depth 2, or "additionalOperations"
	 * below that. */
	if (depth != 2 && strcmp(key, depth == 1 ? "paths" : "additionalOperations") != 0)
		member = NULL;
	pfree(spelling);
	return member;
}

/*
 * Scan the text for the lines of members and for repeated keys, neither of which json-c
 * reports.  The text has been parsed already, so it is known to be valid.
 */
static void
locate_members(SpecNode *root, DocumentText text)
{
	/* The open mapping at each depth, if its members need lines. */
	SpecNode *open[LOCATED_DEPTH + 2] = {NULL, root};
	size_t string_start = 0;
	size_t string_end = 0;
	int depth = 0;
	int line = 1;

	for (size_t i = 0; i < text.length; i++)
	{
		switch (text.data[i])
		{
			case '"':
				for (string_start = i++; i < text.length && text.data[i] != '"'; i++)
					i += text.data[i] == '\\';
				string_end = i + 1;
				break;
			case ':':
				if (depth <= LOCATED_DEPTH && open[depth] != NULL)
					open[depth + 1] = locate_member(
						open[depth], depth,
						(DocumentText){text.data + string_start, string_end - string_start}, line);
				break;
			case '{':
			case '[':
				if (depth++ == 0)
					root->line = line;
				break;
			case '}':
			case ']':
				if (depth <= LOCATED_DEPTH)
					open[depth + 1] = NULL;
				depth--;
				break;
			case '\n':
				line++;
				break;
			default:
				break;
		}
	}
}

SpecNode *
spec_parse_json(SpecTree *tree, DocumentText text)
{
	JsonValue *value;
	SpecNode *root;

	text.data = without_nul_escapes(text);
	value = document_parse_json(text, "If the document is YAML, begin it with a line of \"---\".");
	root = convert(tree, value);
	locate_members(root, text);
	return root;
}
