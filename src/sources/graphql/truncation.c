/*
 * truncation.c
 *		Telling cut SDL from edited SDL, by the stored version.
 *
 * A cut within braces is a syntax error, and most others leave a type undefined.
 * What remains is a cut in a definition that has no closing mark, or before its
 * body.  The stored version may have been printed anew, so models are compared.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "sources/graphql/schema.h"
#include "text/utf8.h"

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
	for (const GqlUse *use = definition->uses; use != NULL; use = use->next)
		count++;
	return count;
}

static const GqlDefinition *
namesake(GqlSchema *schema, const GqlDefinition *definition)
{
	const GqlName *name = gql_name(schema, definition->name->text);

	return definition->kind == GQL_DIRECTIVE ? name->directive : name->type;
}

/* An author may shorten a definition, but not to its head, nor delete what follows it too. */
void
gql_compare_ends(GqlSchema *schema, GqlSchema *stored)
{
	const GqlDefinition *open = schema->open_definition;
	const char *name = open->name->text;
	bool is_new = namesake(stored, open) == NULL;
	const GqlDefinition *continued = NULL;
	bool lost_others = false;

	for (const GqlDefinition *each = stored->definitions; each != NULL; each = each->next)
	{
		const GqlDefinition *now = namesake(schema, each);

		CHECK_FOR_INTERRUPTS();
		if (count_parts(now) >= count_parts(each))
			continue;
		if (now == open ||
			(is_new && now == NULL && continued == NULL && starts_with(each->name->text, name)))
			continued = each;
		else
			lost_others = true;
	}
	if (continued != NULL && continued != stored->open_definition &&
		(lost_others || schema->lacks_last_body))
		document_refuse_cut(schema->last_line, psprintf("the stored version has more of " GQL_NAME,
														continued->name->text));
}
