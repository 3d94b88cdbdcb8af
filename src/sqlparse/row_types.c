/*
 * row_types.c
 *		Reads the fields out of a type such as array(row(sku varchar, n integer)).
 *
 * The text is a source's and may be anything.  What is not understood is unknown.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"
#include "text/utf8.h"

/* What follows the opening parenthesis, if the type is of that family. */
static const char *
inside(const char *type, const char *family)
{
	size_t length = strlen(family);

	return type != NULL && pg_strncasecmp(type, family, length) == 0 && type[length] == '('
			   ? type + length + 1
			   : NULL;
}

/* The comma or parenthesis after a field, or NULL if there is none. */
static const char *
end_of_field(Resolver *r, const char *c)
{
	bool is_quoted = false;

	for (int depth = 0; *c != '\0'; c++)
	{
		workspace_step(r->work);
		is_quoted ^= *c == '"';
		if (is_quoted)
			continue;
		if (depth == 0 && (*c == ',' || *c == ')'))
			return c;
		depth += (*c == '(') - (*c == ')');
	}
	return NULL;
}

/* Moves on to the field's type.  NULL if the field has no name. */
static Symbol *
read_field_name(Resolver *r, const char **at, const char *end)
{
	const char *c = *at + strspn(*at, " ");
	bool is_quoted = *c == '"';
	char *name = workspace_alloc(r->work, end - c + 1);
	int length = 0;

	for (c += is_quoted;
		 c < end && (is_quoted ? *c != '"' || *++c == '"' : *c != ' ' && *c != '(');)
		name[length++] = *c++;
	if (c >= end || *c != ' ' || length == 0 || pg_strncasecmp(c, " with time zone", 15) == 0)
		return NULL;
	*at = c + 1;
	return symbol_of_name(r->work, name);
}

/* Adds the name of each field, and finds the type of the wanted one.  False if it is no row. */
static bool
read_row(Resolver *r, const char *type, Vector *names, const Symbol *wanted, const char **found)
{
	for (const char *c = inside(type, "row"); c != NULL;)
	{
		const char *end = end_of_field(r, c);
		Symbol *name;

		if (end == NULL)
			break;
		name = read_field_name(r, &c, end);
		vector_add(r->work, names, name);
		if (name != NULL && name == wanted)
			*found = c;
		if (*end == ')')
			return true;
		c = end + 1;
	}
	return false;
}

bool
type_row_fields(Resolver *r, const char *type, Vector *names)
{
	const char *unused;

	return read_row(r, type, names, NULL, &unused);
}

/* The session is asked once for a column: the index has the answer, which is "" for none. */
static const char *
type_of_leaf(Resolver *r, const Origin *leaf)
{
	const char **type = (const char **) index_slot(r->work, leaf, NULL);

	if (*type == NULL)
		*type = r->session->find_type(r->session->argument, leaf->table->path, leaf->column->text);
	if (*type == NULL)
		*type = "";
	return **type != '\0' ? *type : NULL;
}

const char *
type_of_meaning(Resolver *r, Meaning meaning, const SqlName *name)
{
	const char *type;

	if (!r->dialect->has_structural_types || r->session->find_type == NULL ||
		!meaning.value.is_copy)
		return NULL;
	type = type_of_leaf(r, meaning.value.origin);
	for (int i = name->parts.count - meaning.field_count; type != NULL && i < name->parts.count;
		 i++)
	{
		const char *row = type;
		Vector names = {0};

		type = NULL;
		read_row(r, row, &names, symbol_at(&name->parts, i), &type);
	}
	return type;
}

/* With its white space as Trino prints a type.  NULL if it may have a comment inside. */
const char *
type_of_cast(Resolver *r, const SqlExpr *cast)
{
	const char *end = cast->type.start + cast->type.length;
	char *type = workspace_alloc(r->work, cast->type.length + 1);
	bool is_quoted = false;
	int length = 0;

	for (const char *c = cast->type.start; c < end; c++)
	{
		is_quoted ^= *c == '"';
		if (!is_quoted && (*c == '-' || *c == '/'))
			return NULL;
		if (is_quoted || !is_ascii_space(*c))
			type[length++] = *c;
		else if (type[length - 1] != '(' && !is_ascii_space(c[1]) && strchr("(),", c[1]) == NULL)
			type[length++] = ' ';
	}
	return type;
}

bool
type_unnested_columns(Resolver *r, const char *type, Vector *names)
{
	const char *element = inside(type, "array");

	if (inside(element, "row") != NULL)
		return type_row_fields(r, element, names);
	if (element == NULL && inside(type, "map") == NULL)
		return false;
	for (int i = element != NULL ? 1 : 2; i > 0; i--)
		vector_add(r->work, names, NULL);
	return true;
}
