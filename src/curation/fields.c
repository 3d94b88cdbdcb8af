/*
 * fields.c
 *		The fields of definitions, and the function that checks each one's input.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "curation/fields.h"
#include "curation/input.h"
#include "curation/items.h"
#include "curation/records.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

/* Sets of the kinds of definition, for DefinitionField.entities. */
#define TAG (1 << REF_TAG)
#define TERM (1 << REF_GLOSSARY_TERM)
#define PRODUCT (1 << REF_DATA_PRODUCT)
#define ALL_BUT_TAGS (TERM | PRODUCT | (1 << REF_GLOSSARY_NODE) | (1 << REF_DOMAIN))

static char *
optional_label(const JsonbValue *value, const char *what)
{
	return value->type == jbvNull ? NULL : input_line(value, what, MAX_LABEL_BYTES);
}

static Jsonb *
read_label(const FieldInput *input)
{
	return jsonb_of_string(optional_label(input->value, input->field->name));
}

static Jsonb *
read_text(const FieldInput *input)
{
	return jsonb_of_string(input_optional(input->value, input->field->name));
}

static Jsonb *
read_slug(const FieldInput *input)
{
	return jsonb_of_string(slug_given(input->value));
}

static Jsonb *
read_link(const FieldInput *input)
{
	return jsonb_of_string(input_link(input->value, input->field->name));
}

static Jsonb *
read_owner(const FieldInput *input)
{
	static const char *const keys[] = {"id", "type", NULL};
	JsonbValue given[lengthof(keys)];

	input_item(input->value, keys, given, "owners");
	return owner_of(&given[0], &given[1], "id");
}

/*
 * Return the string that names another definition.  The caller may give a reference, slug
 * or name, or the object {"ref", "name"} that a fetch returns.
 */
static JsonbValue
named_definition(const FieldInput *input)
{
	static const char *const keys[] = {"ref", "name", NULL};
	JsonbValue given[lengthof(keys)];

	input_item(input->value, keys, given, input->field->name);

	/* Take "ref", or "name" if there is no "ref". */
	return given[given[0].type == jbvNull];
}

static Jsonb *
read_parent(const FieldInput *input)
{
	JsonbValue parent = named_definition(input);

	if (input->entity == REF_TAG || input->entity == REF_DATA_PRODUCT)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a %s has no parent", entity_display_name(input->entity)));
	return definition_link(input->edit,
						   input->entity == REF_DOMAIN ? REF_DOMAIN : REF_GLOSSARY_NODE, &parent,
						   "parent");
}

static Jsonb *
read_domain(const FieldInput *input)
{
	JsonbValue domain = named_definition(input);

	return definition_link(input->edit, REF_DOMAIN, &domain, "domain");
}

/*
 * Store a related term's reference if the term exists.  Otherwise store its name, which
 * each fetch looks up again.
 */
static Jsonb *
read_related_term(const FieldInput *input)
{
	JsonbValue given = named_definition(input);
	const char *text = input_line(&given, "related_terms", MAX_LABEL_BYTES);
	const DirectoryRow *term = directory_search(REF_GLOSSARY_TERM, text);

	if (term == NULL && starts_with(text, "mcp:"))
		text = ref_parse(text).name;
	return term != NULL ? OBJECT_OF("ref", term->ref) : OBJECT_OF("name", text);
}

static Jsonb *
read_term_status(const FieldInput *input)
{
	static const char *const steps[] = {"draft", "review", "approved", "deprecated", NULL};

	return jsonb_of_string(input_choice(input->value, steps, "status"));
}

/*
 * Read a dataset or column that is a data product's asset, with its "role", or that a glossary
 * term is mapped to, with its "relationship".  A dropped column is accepted, so that a fetched
 * list can be given back as it is.
 */
static Jsonb *
read_member(const FieldInput *input)
{
	const char *part = input->field->aspect == ASPECT_ASSETS ? "role" : "relationship";
	const char *const keys[] = {"ref", "column", part, NULL};
	JsonbValue given[lengthof(keys)];
	const char *column;
	Ref ref;

	input_item(input->value, keys, given, input->field->name);
	ref = ref_parse(input_text(&given[0], "ref"));
	column = input_optional(&given[1], "column");
	if (ref.entity != REF_DATASET && (ref.entity != REF_COLUMN || column != NULL))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" holds datasets and their columns, not \"%s\"", input->field->name,
					   ref_print(&ref)));
	if (column != NULL)
		ref = ref_in_column(ref, column);
	return OBJECT_OF("ref", target_find(&input->edit->viewer, ref, PRESENT_OR_PAST).ref, part,
					 optional_label(&given[2], part));
}

static Jsonb *
read_sla(const FieldInput *input)
{
	static const char *const keys[] = {"freshness", "availability", "quality_score", NULL};
	JsonbValue given[lengthof(keys)];
	Jsonb *sla = NULL;

	object_read(value_as_object(input->value, "sla"), keys, given, "key of \"sla\"");
	for (int i = 0; keys[i] != NULL; i++)
	{
		if (optional_label(&given[i], keys[i]) != NULL)
			sla = jsonb_with(sla, keys[i], jsonb_of_value(&given[i]));
	}
	sql_read("SELECT catalog_store.require_sla($1)", arg_jsonb(sla));
	return sla;
}

static Jsonb *
read_check(const FieldInput *input)
{
	static const char *const keys[] = {"rule", "severity", NULL};
	static const char *const severities[] = {"critical", "high", "medium", "warning",
											 "low",		 "info", NULL};
	JsonbValue given[lengthof(keys)];
	const char *rule;

	input_item(input->value, keys, given, "quality_checks");
	rule = input_text(&given[0], "rule");
	if (strlen(rule) > MAX_RULE_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a rule has at most %d bytes", MAX_RULE_BYTES));
	if (optional_label(&given[1], "severity") != NULL)
		input_choice(&given[1], severities, "severity");
	return OBJECT_OF("rule", rule, "severity", optional_label(&given[1], "severity"));
}

const DefinitionField definition_fields[] = {
	{"name", ALL_BUT_TAGS, ASPECT_DEFINITION, false, read_label},
	{"slug", ALL_BUT_TAGS, ASPECT_DEFINITION, false, read_slug},
	{"display_name", TAG, ASPECT_DEFINITION, false, read_label},
	{"description", ALL_BUT_TAGS | TAG, ASPECT_DESCRIPTION, false, read_text},
	{"owners", ALL_BUT_TAGS | TAG, ASPECT_OWNERS, true, read_owner},
	{"parent", ALL_BUT_TAGS | TAG, ASPECT_PARENT, false, read_parent},
	{"domain", TERM | PRODUCT, ASPECT_DOMAIN, false, read_domain},
	{"synonyms", TERM, ASPECT_DEFINITION, true, read_label},
	{"related_terms", TERM, ASPECT_DEFINITION, true, read_related_term},
	{"formula", TERM, ASPECT_DEFINITION, false, read_text},
	{"mappings", TERM, ASPECT_MAPPINGS, true, read_member},
	{"status", TERM, ASPECT_STATUS, false, read_term_status},
	{"assets", PRODUCT, ASPECT_ASSETS, true, read_member},
	{"sla", PRODUCT, ASPECT_DEFINITION, false, read_sla},
	{"consumers", PRODUCT, ASPECT_DEFINITION, true, read_label},
	{"quality_checks", PRODUCT, ASPECT_QUALITY_CHECKS, true, read_check},
	{"documentation", PRODUCT, ASPECT_DEFINITION, false, read_link},
	{"status", PRODUCT, ASPECT_STATUS, false, read_label},
	{"version", PRODUCT, ASPECT_DEFINITION, false, read_label},
	{NULL, 0, 0, false, NULL}};

Jsonb *
field_read(CurationEdit *edit, RefEntity entity, const DefinitionField *field,
		   const JsonbValue *value)
{
	const AspectKind *aspect = &aspects[field->aspect];
	FieldInput input = {edit, entity, field, value};
	List *given = input_list(value);
	MemoryContext scratch;
	AspectCollection *items;

	if (!field->is_list)
		return value->type == jbvNull ? NULL : field->read(&input);

	/* If two items have the same key, the later one wins. */
	items = collection_open(aspect, NULL, CurrentMemoryContext);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(given); i++, scratch_reset(scratch))
	{
		Jsonb *item;

		input.value = list_nth(given, i);
		if (input.value->type == jbvNull)
			input_text(input.value, field->name);
		item = field->read(&input);

		/* An item of a list without keys, such as a synonym, is its own key. */
		collection_put(items,
					   aspect->key != NULL ? aspect_item_key(aspect, item)
										   : JsonbToCString(NULL, &item->root, 0),
					   item);
	}
	scratch_end(scratch);
	return collection_value(items);
}
