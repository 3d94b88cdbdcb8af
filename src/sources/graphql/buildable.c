/*
 * buildable.c
 *		Removes the directives and default values that graphql-js would refuse.
 *
 * The document that a scan stores must be "buildable": accepted by buildSchema() of graphql-js,
 * the reference implementation of GraphQL. The faults found here affect no dataset, so none is an
 * error. A bad default is dropped with a warning, and a bad directive is marked as rejected.
 * Either sets needs_printing, so that corrected SDL is stored instead of the original text.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sources/graphql/schema.h"

/*
 * To evaluate a default of an input type, graphql-js first evaluates the defaults of all
 * that type's fields, recursively.  A default's height is how many levels of recursion
 * that takes.  With a cycle or a very long chain, graphql-js runs out of stack.
 */
#define MAX_HEIGHT (2 * MAX_NESTING + 1)
#define UNBUILDABLE (MAX_HEIGHT + 1)

/* What check_inputs finds out about an input type's fields or a directive's arguments. */
typedef struct GqlInputInfo
{
	GqlField **by_name; /* the fields, sorted by the address of their name */
	size_t field_count;
	int required_count;
	int height;	 /* the greatest height of a default; UNBUILDABLE during the check */
	uint32 mark; /* identifies the list of uses in which the directive last appeared */
} GqlInputInfo;

static GqlInputInfo *check_inputs(GqlSchema *schema, GqlDefinition *definition, int depth);

static int
compare_fields(const void *a, const void *b)
{
	uintptr_t left = (uintptr_t) (*(GqlField *const *) a)->name;
	uintptr_t right = (uintptr_t) (*(GqlField *const *) b)->name;

	CHECK_FOR_INTERRUPTS();
	return (left > right) - (left < right);
}

static const GqlField *
find_field(const GqlInputInfo *checked, GqlName *name)
{
	GqlField wanted = {.name = name};
	GqlField *key = &wanted;
	GqlField **found =
		bsearch(&key, checked->by_name, checked->field_count, sizeof(GqlField *), compare_fields);

	return found != NULL ? *found : NULL;
}

/* Whether these items, or any object nested in them, have the same key twice. */
static bool
repeats_a_key(GqlSchema *schema, const GqlValue *items)
{
	uint32 mark = gql_new_mark(schema);

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	for (const GqlValue *item = items; item != NULL && item->key != NULL; item = item->next)
	{
		if (item->key->mark == mark)
			return true;
		item->key->mark = mark;
	}
	for (const GqlValue *item = items; item != NULL; item = item->next)
	{
		if (item->items != NULL && repeats_a_key(schema, item->items))
			return true;
	}
	return false;
}

/*
 * Return the height of a value of this type, or UNBUILDABLE.  "depth" is the number of
 * levels above the value, and limits our own recursion.
 */
static int
value_height(GqlSchema *schema, const GqlValue *value, GqlTypeRef type, int depth)
{
	GqlKind kind = gql_kind_of(type.name);
	const GqlInputInfo *input = NULL;
	int own = 1;
	int below = 0;

	check_stack_depth();
	CHECK_FOR_INTERRUPTS();
	if (value->kind == GQL_VALUE_NULL || kind == GQL_SCALAR || kind == GQL_ENUM)
		return 0;
	if (depth > MAX_HEIGHT || kind != GQL_INPUT)
		return UNBUILDABLE;

	if (value->kind == GQL_VALUE_OBJECT)
	{
		/* A single object is accepted for a list type, and each list adds a level. */
		own += (int) strspn(type.text, "[");
		input = check_inputs(schema, type.name->type, depth + own);
		below = input->height;
	}
	for (const GqlValue *item = value->items; item != NULL && below < UNBUILDABLE;
		 item = item->next)
	{
		const GqlField *field = input != NULL ? find_field(input, item->key) : NULL;
		int height = 0;

		if (input == NULL || field != NULL)
			height = value_height(schema, item, field != NULL ? field->type : type, depth + own);
		below = Max(below, height);
	}
	return Min(own + below, UNBUILDABLE);
}

/* Drop the defaults that cannot be built, and return the greatest height of the others. */
static int
check_defaults(GqlSchema *schema, GqlField *fields, const GqlName *owner, int depth)
{
	int highest = 0;

	for (GqlField *field = fields; field != NULL; field = field->next)
	{
		int height;

		if (field->default_value == NULL)
			continue;
		height = value_height(schema, field->default_value, field->type, depth);
		if (height < UNBUILDABLE && !repeats_a_key(schema, field->default_value->items))
		{
			highest = Max(highest, height);
			continue;
		}
		field->default_value = NULL;
		schema->needs_printing = true;
		gql_warn(schema, field->line,
				 "the default of " GQL_NAME " in " GQL_NAME " cannot be evaluated and is left out",
				 field->name->text, owner->text);
	}
	return highest;
}

/*
 * Check the defaults of an input type or a directive, and index its fields.  This is done
 * once for each definition.  A default that leads back to it meanwhile finds the height
 * UNBUILDABLE, which is how cycles are detected.
 */
static GqlInputInfo *
check_inputs(GqlSchema *schema, GqlDefinition *definition, int depth)
{
	GqlInputInfo *checked = definition->checked;
	size_t count = 0;

	Assert(definition->kind == GQL_INPUT || definition->kind == GQL_DIRECTIVE);
	if (checked != NULL)
		return checked;
	checked = definition->checked = gql_alloc(schema, sizeof(GqlInputInfo));
	checked->height = UNBUILDABLE;
	checked->height = check_defaults(schema, definition->fields, definition->name, depth);

	for (GqlField *field = definition->fields; field != NULL; field = field->next)
		count++;
	checked->by_name = gql_alloc(schema, count * sizeof(GqlField *));
	for (GqlField *field = definition->fields; field != NULL; field = field->next)
	{
		field->required = field->default_value == NULL && gql_is_non_null(field->type);
		checked->required_count += field->required;
		checked->by_name[checked->field_count++] = field;
	}
	qsort(checked->by_name, count, sizeof(GqlField *), compare_fields);
	return checked;
}

/* Whether a use gives every required argument, and no unknown or repeated one. */
static bool
arguments_match(GqlSchema *schema, const GqlDirectiveUse *use, const GqlInputInfo *directive)
{
	int required_count = 0;

	for (const GqlValue *given = use->arguments; given != NULL; given = given->next)
	{
		const GqlField *argument = find_field(directive, given->key);

		if (argument == NULL)
			return false;
		required_count += argument->required;
	}
	return required_count == directive->required_count && !repeats_a_key(schema, use->arguments);
}

/*
 * Whether graphql-js can read this use if it is @deprecated or @specifiedBy.  It reads
 * those two by its own definitions, even if the document redefines them.
 */
static bool
built_in_can_read(const GqlDirectiveUse *use)
{
	const GqlValue *value;

	if (strcmp(use->name->text, "deprecated") == 0)
	{
		value = gql_argument(use, "reason");
		return value == NULL || value->kind == GQL_VALUE_NULL || value->kind == GQL_VALUE_STRING;
	}
	if (strcmp(use->name->text, "specifiedBy") == 0)
	{
		value = gql_argument(use, "url");
		return value != NULL && value->kind == GQL_VALUE_STRING;
	}
	return true;
}

/* Reject the uses of directives that are unknown, misplaced, repeated or wrongly called. */
static void
check_uses(GqlSchema *schema, GqlDirectiveUse *uses, GqlLocation location, bool in_extension)
{
	uint32 mark = gql_new_mark(schema);

	for (GqlDirectiveUse *use = uses; use != NULL; use = use->next)
	{
		GqlDefinition *directive = use->name->directive;
		GqlInputInfo *checked = directive != NULL ? check_inputs(schema, directive, 0) : NULL;

		CHECK_FOR_INTERRUPTS();
		if (directive == NULL || (directive->locations & (1U << location)) == 0 ||
			(checked->mark == mark && !directive->repeatable) ||
			!arguments_match(schema, use, checked) || !built_in_can_read(use))
		{
			use->rejected = true;
			schema->needs_printing = true;
			continue;
		}
		checked->mark = mark;

		/*
		 * graphql-js checks a field of "extend input" as if it were an argument, and would refuse
		 * this directive there.  Printing avoids that by merging the extension into its type.
		 */
		if (location == GQL_ON_INPUT_FIELD && in_extension &&
			(directive->locations & (1U << GQL_ON_ARGUMENT)) == 0)
			schema->needs_printing = true;
	}
}

static void
check_fields(GqlSchema *schema, GqlField *fields, GqlLocation location)
{
	for (GqlField *field = fields; field != NULL; field = field->next)
	{
		CHECK_FOR_INTERRUPTS();
		check_uses(schema, field->uses, location, field->in_extension);
		check_defaults(schema, field->arguments, field->name, 0);
		check_fields(schema, field->arguments, GQL_ON_ARGUMENT);
	}
}

void
gql_make_buildable(GqlSchema *schema)
{
	check_uses(schema, schema->uses, GQL_ON_SCHEMA, false);
	for (GqlDefinition *each = schema->definitions; each != NULL; each = each->next)
	{
		CHECK_FOR_INTERRUPTS();
		if (each->kind == GQL_INPUT || each->kind == GQL_DIRECTIVE)
			check_inputs(schema, each, 0);
		check_uses(schema, each->uses, (GqlLocation) each->kind, false);
		check_fields(schema, each->fields, gql_kinds[each->kind].field_location);
	}
}
