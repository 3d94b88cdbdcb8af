/*
 * print.c
 *		Prints the model as SDL.
 *
 * The model is the GqlSchema of schema.h. Definitions come in the document's order, each with its
 * extensions merged in. A directive that graphql-js would refuse (see buildable.c), such as
 * Apollo Federation's undeclared @key, is still useful to people, so it is printed as a comment.
 *
 * The output is stored, and compared at each scan.  Any change to its layout gives a new
 * version to every document that is printed.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "json/jsonc.h"
#include "sources/graphql/schema.h"

#define INDENT 2

/*
 * Check the size limit, and for a cancel.  This is called for each item printed, and no
 * single item can overflow a StringInfo.
 */
static void
check_size(StringInfo out)
{
	CHECK_FOR_INTERRUPTS();
	if (out->len > MAX_DOCUMENT_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the GraphQL schema is larger than %d MiB when printed as SDL",
					   MAX_DOCUMENT_BYTES / MEBIBYTE));
}

static void
new_line(StringInfo out, int indent)
{
	check_size(out);
	appendStringInfoChar(out, '\n');
	appendStringInfoSpaces(out, indent);
}

static void print_value(StringInfo out, const GqlValue *value);

static void
print_items(StringInfo out, const GqlValue *items, const char *brackets)
{
	check_stack_depth();
	appendStringInfoChar(out, brackets[0]);
	for (const GqlValue *item = items; item != NULL; item = item->next)
	{
		if (item != items)
			appendStringInfoString(out, ", ");
		if (item->key != NULL)
			appendStringInfo(out, "%s: ", item->key->text);
		print_value(out, item);
	}
	appendStringInfoChar(out, brackets[1]);
}

/* Print a value on one line.  A JSON string is also a valid GraphQL string. */
static void
print_value(StringInfo out, const GqlValue *value)
{
	check_size(out);
	if (value->kind == GQL_VALUE_LIST || value->kind == GQL_VALUE_OBJECT)
		print_items(out, value->items, value->kind == GQL_VALUE_LIST ? "[]" : "{}");
	else if (value->kind == GQL_VALUE_STRING)
		jsontext_stored_string(out, value->text);
	else
		appendStringInfoString(out, value->text);
}

static void
print_use(StringInfo out, const GqlDirectiveUse *use)
{
	check_size(out);
	appendStringInfo(out, " @%s", use->name->text);
	if (use->arguments != NULL)
		print_items(out, use->arguments, "()");
}

static void
print_uses(StringInfo out, const GqlDirectiveUse *uses)
{
	for (const GqlDirectiveUse *use = uses; use != NULL; use = use->next)
	{
		if (!use->rejected)
			print_use(out, use);
	}
}

/* Whether the text has several lines, and would read back unchanged from a block string. */
static bool
suits_block_string(const char *text)
{
	const char *last_line = strrchr(text, '\n');

	if (last_line == NULL || strchr(" \t\n", text[0]) != NULL ||
		last_line[strspn(last_line, "\n \t")] == '\0')
		return false;
	for (const char *c = text; *c != '\0'; c++)
	{
		if ((unsigned char) *c < ' ' && *c != '\n' && *c != '\t')
			return false;
	}
	return true;
}

static void
print_block_string(StringInfo out, const char *text, int indent)
{
	appendStringInfoString(out, "\"\"\"");
	new_line(out, indent);
	for (const char *c = text; *c != '\0'; c++)
	{
		if (*c == '\n')
			new_line(out, c[1] == '\n' ? 0 : indent);
		else if (*c == '"' && c[1] == '"' && c[2] == '"')
		{
			appendStringInfoString(out, "\\\"\"\"");
			c += 2;
		}
		else
			appendStringInfoCharMacro(out, *c);
	}
	new_line(out, indent);
	appendStringInfoString(out, "\"\"\"");
}

/* Print the lines above a definition or a field: rejected directives, then the description. */
static void
print_preamble(StringInfo out, const char *description, const GqlDirectiveUse *uses, int indent)
{
	for (const GqlDirectiveUse *use = uses; use != NULL; use = use->next)
	{
		if (!use->rejected)
			continue;
		appendStringInfoChar(out, '#');
		print_use(out, use);
		new_line(out, indent);
	}
	if (description == NULL)
		return;
	if (suits_block_string(description))
		print_block_string(out, description, indent);
	else
		jsontext_stored_string(out, description);
	new_line(out, indent);
}

static void print_field(StringInfo out, const GqlField *field, int indent);

static void
print_field_lines(StringInfo out, const GqlField *fields, const char *brackets, int indent)
{
	appendStringInfoChar(out, brackets[0]);
	for (const GqlField *field = fields; field != NULL; field = field->next)
	{
		new_line(out, indent + INDENT);
		print_field(out, field, indent + INDENT);
	}
	new_line(out, indent);
	appendStringInfoChar(out, brackets[1]);
}

/* Print arguments on one line, or on a line each if any has a description or a directive. */
static void
print_arguments(StringInfo out, const GqlField *arguments, int indent)
{
	const GqlField *argument;

	for (argument = arguments; argument != NULL; argument = argument->next)
	{
		if (argument->description != NULL || argument->uses != NULL)
		{
			print_field_lines(out, arguments, "()", indent);
			return;
		}
	}
	for (argument = arguments; argument != NULL; argument = argument->next)
	{
		appendStringInfoString(out, argument == arguments ? "(" : ", ");
		print_field(out, argument, indent);
	}
	if (arguments != NULL)
		appendStringInfoChar(out, ')');
}

static void
print_field(StringInfo out, const GqlField *field, int indent)
{
	check_size(out);
	print_preamble(out, field->description, field->uses, indent);
	appendStringInfoString(out, field->name->text);
	print_arguments(out, field->arguments, indent);
	if (field->type.name != NULL)
		appendStringInfo(out, ": %s", field->type.text);
	if (field->default_value != NULL)
	{
		appendStringInfoString(out, " = ");
		print_value(out, field->default_value);
	}
	print_uses(out, field->uses);
}

static void
print_members(StringInfo out, const GqlMember *members, const char *opening, const char *separator)
{
	for (const GqlMember *member = members; member != NULL; member = member->next)
	{
		check_size(out);
		appendStringInfo(out, " %s %s", member == members ? opening : separator,
						 member->name->text);
	}
}

static void
print_type(StringInfo out, const GqlDefinition *type)
{
	appendStringInfo(out, "%s %s", gql_kinds[type->kind].keyword, type->name->text);
	if (type->kind != GQL_UNION)
		print_members(out, type->members, "implements", "&");
	print_uses(out, type->uses);
	if (type->kind == GQL_UNION)
		print_members(out, type->members, "=", "|");
	if (type->fields != NULL)
	{
		appendStringInfoChar(out, ' ');
		print_field_lines(out, type->fields, "{}", 0);
	}
}

static void
print_directive(StringInfo out, const GqlDefinition *directive)
{
	const char *separator = directive->repeatable ? "repeatable on" : "on";

	appendStringInfo(out, "directive @%s", directive->name->text);
	print_arguments(out, directive->fields, 0);
	for (int location = 0; location < GQL_LOCATION_COUNT; location++)
	{
		if ((directive->locations & (1U << location)) == 0)
			continue;
		appendStringInfo(out, " %s %s", separator, gql_locations[location]);
		separator = "|";
	}
}

static void
print_schema_block(StringInfo out, const GqlSchema *schema)
{
	print_preamble(out, schema->description, schema->uses, 0);
	appendStringInfoString(out, "schema");
	print_uses(out, schema->uses);
	appendStringInfoString(out, " {");
	for (int operation = 0; operation < GQL_OPERATION_COUNT; operation++)
	{
		if (schema->roots[operation].name == NULL)
			continue;
		new_line(out, INDENT);
		appendStringInfo(out, "%s: %s", gql_operations[operation],
						 schema->roots[operation].name->text);
	}
	appendStringInfoString(out, "\n}\n");
}

DocumentText
gql_print(const GqlSchema *schema)
{
	StringInfoData out;

	initStringInfo(&out);
	print_schema_block(&out, schema);
	for (const GqlDefinition *each = schema->definitions; each != NULL; each = each->next)
	{
		new_line(&out, 0);
		print_preamble(&out, each->description, each->uses, 0);
		if (each->kind == GQL_DIRECTIVE)
			print_directive(&out, each);
		else
			print_type(&out, each);
		new_line(&out, 0);
	}
	check_size(&out);
	return (DocumentText){out.data, out.len};
}
