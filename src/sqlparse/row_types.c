/*
 * row_types.c
 *		Reads the fields out of a type such as array(row(sku varchar, n integer)).
 *
 * This tells which columns UNNEST and row.* produce.  The text comes from a source and may
 * be anything, so a type that is not understood counts as unknown and raises no error.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"
#include "text/utf8.h"

/* If the type is written "family(...)", returns what follows the parenthesis; else NULL. */
static const char *
type_arguments(const char *type, const char *family)
{
	size_t length = strlen(family);

	return type != NULL && pg_strncasecmp(type, family, length) == 0 && type[length] == '('
			   ? type + length + 1
			   : NULL;
}

/* Returns the comma or parenthesis that ends the field at c, or NULL if there is none. */
static const char *
end_of_field(SqlResolver *r, const char *c)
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

/*
 * Returns a field's name and advances *at to its type.  Returns NULL if the field has no name,
 * as in row(integer) or row(timestamp with time zone).
 */
static SqlSymbol *
read_field_name(SqlResolver *r, const char **at, const char *end)
{
	const char *c = *at + strspn(*at, " ");
	bool is_quoted = *c == '"';
	char *name = workspace_alloc(r->work, end - c + 1);
	int length = 0;

	/* In a quoted name, two quotes stand for one.  A single quote ends the name, and is skipped. */
	for (c += is_quoted;
		 c < end && (is_quoted ? *c != '"' || *++c == '"' : *c != ' ' && *c != '(');)
		name[length++] = *c++;
	if (c >= end || *c != ' ' || length == 0 || pg_strncasecmp(c, " with time zone", 15) == 0)
		return NULL;
	*at = c + 1;
	return symbol_of_name(r->work, name);
}

/*
 * Appends the name of each field to "names", and sets *found to the type of the field
 * "wanted".  Returns false if the type is not a row.
 */
static bool
read_row(SqlResolver *r, const char *type, PointerVector *names, const SqlSymbol *wanted,
		 const char **found)
{
	for (const char *c = type_arguments(type, "row"); c != NULL;)
	{
		const char *end = end_of_field(r, c);
		SqlSymbol *name;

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

/* Appends the name of each field, or NULL for one without.  Returns false if the type is no row. */
bool
type_row_fields(SqlResolver *r, const char *type, PointerVector *names)
{
	const char *unused;

	return read_row(r, type, names, NULL, &unused);
}

/*
 * Returns a column's type, or NULL.  The answer is cached in the workspace's map, with "" for
 * unknown.
 */
static const char *
type_of_leaf(SqlResolver *r, const Provenance *leaf)
{
	const char **type = (const char **) workspace_slot(r->work, leaf, NULL);

	Assert(leaf->table != NULL && leaf->column != NULL);
	if (*type == NULL)
		*type = r->session->find_type(r->session->argument, leaf->table->path, leaf->column->text);
	if (*type == NULL)
		*type = "";
	return **type != '\0' ? *type : NULL;
}

/* Returns the type of a name that means a table's column or a field within one; else NULL. */
const char *
type_of_name(SqlResolver *r, ResolvedName resolved, const SqlName *name)
{
	const char *type;

	if (!r->dialect->has_structural_types || r->session->find_type == NULL ||
		!resolved.value.is_copy)
		return NULL;
	type = type_of_leaf(r, resolved.value.provenance);
	for (int i = name->parts.count - resolved.field_count; type != NULL && i < name->parts.count;
		 i++)
	{
		const char *row = type;
		PointerVector names = {0};

		type = NULL;
		read_row(r, row, &names, symbol_at(&name->parts, i), &type);
	}
	return type;
}

/*
 * Returns the type of a cast, with its white space normalized to what read_row expects.
 * Returns NULL if the text may contain a comment.
 */
const char *
type_of_cast(SqlResolver *r, const SqlExpr *cast)
{
	const char *end = cast->type.start + cast->type.length;
	char *type = workspace_alloc(r->work, cast->type.length + 1);
	bool is_quoted = false;
	int length = 0;

	/* The first character is not a space, so type[length - 1] below is in bounds. */
	Assert(cast->type.length > 0 && !is_ascii_space(*cast->type.start));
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

/*
 * Appends a name, or NULL, for each column that UNNEST makes of a value of this type.
 * Returns false if the type is not known to be an array or a map.
 */
bool
type_unnested_columns(SqlResolver *r, const char *type, PointerVector *names)
{
	const char *element = type_arguments(type, "array");

	if (type_arguments(element, "row") != NULL)
		return type_row_fields(r, element, names);
	if (element == NULL && type_arguments(type, "map") == NULL)
		return false;
	for (int i = element != NULL ? 1 : 2; i > 0; i--)
		vector_add(r->work, names, NULL);
	return true;
}
