/*
 * truncation.c
 *		Tells truncated SDL from edited SDL, by comparing it with the stored version.
 *
 * A truncation inside braces is a syntax error, and most others leave a type undefined. This file
 * handles the rest: a text that ends in a definition with no closing brace, such as a union, or
 * just before a type's body. It compares parsed schemas rather than texts, because the stored
 * version may have been reformatted by print.c.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "sources/graphql/schema.h"
#include "text/utf8.h"

/*
 * Count the parts of a definition: 1 for itself, and 1 for each field, member, applied directive
 * and directive location. NULL has none.
 */
static int
count_parts(const GqlDefinition *definition)
{
	int count;

	if (definition == NULL)
		return 0;
	count = 1 + pg_popcount32(definition->locations);
	for (const GqlField *field = definition->fields; field != NULL; field = field->next)
		count++;
	for (const GqlMember *member = definition->members; member != NULL; member = member->next)
		count++;
	for (const GqlDirectiveUse *use = definition->uses; use != NULL; use = use->next)
		count++;
	return count;
}

/* Return the schema's definition with the same name as one from another schema, or NULL. */
static const GqlDefinition *
find_same_name(GqlSchema *schema, const GqlDefinition *definition)
{
	const GqlName *name = gql_name(schema, definition->name->text);

	return definition->kind == GQL_DIRECTIVE ? name->directive : name->type;
}

/*
 * Raise an error if the text seems to be cut off in its last definition, which has no closing
 * brace. That definition must have fewer parts than its stored version. In addition, either it
 * has lost its whole body, or other definitions have lost parts or are missing.
 *
 * The cut may fall inside the name: a new "type Ord" counts as a shortened "type Order" if Order
 * is missing. No error is raised if the stored version also ends in that definition with no
 * closing brace, since then nothing came after it.
 */
void
gql_compare_ends(GqlSchema *schema, GqlSchema *stored)
{
	const GqlDefinition *open = schema->open_definition;
	const char *name = open->name->text;
	bool is_new = find_same_name(stored, open) == NULL;
	const GqlDefinition *shortened = NULL;
	bool lost_others = false;

	for (const GqlDefinition *each = stored->definitions; each != NULL; each = each->next)
	{
		const GqlDefinition *now = find_same_name(schema, each);

		CHECK_FOR_INTERRUPTS();
		if (count_parts(now) >= count_parts(each))
			continue;
		if (now == open ||
			(is_new && now == NULL && shortened == NULL && starts_with(each->name->text, name)))
			shortened = each;
		else
			lost_others = true;
	}
	if (shortened != NULL && shortened != stored->open_definition &&
		(lost_others || schema->lacks_last_body))
		document_refuse_truncated(
			schema->last_line,
			psprintf("the stored version has more of " GQL_NAME, shortened->name->text));
}
