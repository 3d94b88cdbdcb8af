/*
 * changes.c
 *		The change types of catalog_apply.
 *
 * A change is a JSON object such as {"change_type": "set_custom_property", "target": "team",
 * "detail": "sales"}. Each change type has a function that checks the keys "target" and
 * "detail" of a change, and returns the operation to perform on one aspect.  The table "types"
 * lists them.  A change's "target" is only an argument, such as a property's key; its "ref" and
 * "column" name the entity.
 */
#include "postgres.h"

#include "base/limits.h"
#include "curation/changes.h"
#include "curation/input.h"
#include "curation/items.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "sensitivity/levels.h"
#include "sources/source.h"
#include "text/utf8.h"

#define COLUMN_PREFIX "column:"
#define QUALITY_TAG "QualityIssue"

enum
{
	KEY_TYPE,
	KEY_REF,
	KEY_COLUMN,
	KEY_VERSION,
	KEY_TARGET,
	KEY_DETAIL,
	KEY_OWNER_TYPE, /* this key and the later ones are each valid for only one aspect */
	KEY_SQL,
	KEY_QUERY_DESCRIPTION,
	KEY_READS,
	KEY_TITLE,
	KEY_COUNT
};

static const char *const keys[] = {"change_type",	   "ref",		"column",
								   "expected_version", "target",	"detail",
								   "owner_type",	   "query_sql", "query_description",
								   "query_reads",	   "title",		NULL};

static const AspectId aspect_of_key[KEY_COUNT] = {[KEY_OWNER_TYPE] = ASPECT_OWNERS,
												  [KEY_SQL] = ASPECT_CURATED_QUERIES,
												  [KEY_QUERY_DESCRIPTION] = ASPECT_CURATED_QUERIES,
												  [KEY_READS] = ASPECT_CURATED_QUERIES,
												  [KEY_TITLE] = ASPECT_CONTEXT_DOCUMENTS};

/* A change as the caller gave it, with the value of each key. */
typedef struct GivenChange
{
	CurationEdit *edit;
	JsonbContainer *object;
	JsonbValue given[KEY_COUNT];
} GivenChange;

#define TARGET (&change->given[KEY_TARGET])
#define DETAIL (&change->given[KEY_DETAIL])

/* Return the argument of a change type that takes only one, as "target" or as "detail". */
static const JsonbValue *
only_argument(const GivenChange *change)
{
	if (input_is_given(TARGET) && input_is_given(DETAIL))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("this change type takes a \"detail\" and no \"target\""),
				errhint("Aim it at a column with \"column\", or at another entity with \"ref\"."));
	return input_is_given(TARGET) ? TARGET : DETAIL;
}

/*
 * Return the key of the item to remove.  It is the "target", or else the "detail". Both may be
 * given, so that a caller can repeat the change that added the item with only its type altered.
 */
static char *
removed_key(const GivenChange *change)
{
	return input_line(input_is_given(TARGET) ? TARGET : DETAIL, "target", MAX_LINK_BYTES);
}

static AspectOperation
operation(OperationVerb verb, const char *key, Jsonb *value)
{
	return (AspectOperation){.verb = verb, .key = key, .value = value};
}

/*
 * A null or empty "detail" removes the description. Omitting the key is more likely a mistake,
 * so input_text is called to raise the error for it.
 */
static AspectOperation
update_description(const GivenChange *change)
{
	if (!object_has(change->object, "detail"))
		input_text(DETAIL, "detail");
	if (input_is_given(TARGET))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the \"target\" of update_description can only be \"column:<name>\""));
	return operation(VERB_SET, NULL, jsonb_of_string(input_optional(DETAIL, "detail")));
}

static AspectOperation
tag_operation(CurationEdit *edit, const char *name)
{
	edit_will_use(edit, tag_ref(name));
	return operation(VERB_ADD, utf8_lower(name), jsonb_of_string(name));
}

static AspectOperation
add_tag(const GivenChange *change)
{
	return tag_operation(change->edit, tag_name_of(only_argument(change), "detail"));
}

static AspectOperation
remove_tag(const GivenChange *change)
{
	return operation(VERB_PUT, utf8_lower(tag_name_of(only_argument(change), "detail")), NULL);
}

static AspectOperation
add_term(const GivenChange *change)
{
	Jsonb *term = definition_link(change->edit, REF_GLOSSARY_TERM, only_argument(change), "detail");

	return operation(VERB_ADD, member_string(term, "ref"), term);
}

static AspectOperation
remove_term(const GivenChange *change)
{
	return operation(VERB_PUT, add_term(change).key, NULL);
}

/* An owner is listed only once.  An existing owner's type changes only if a type is given. */
static AspectOperation
add_owner(const GivenChange *change)
{
	const JsonbValue *type = &change->given[KEY_OWNER_TYPE];
	Jsonb *owner = owner_of(only_argument(change), type, "detail");

	return operation(input_is_given(type) ? VERB_PUT : VERB_ADD, member_string(owner, "id"), owner);
}

static AspectOperation
remove_owner(const GivenChange *change)
{
	return operation(VERB_PUT, add_owner(change).key, NULL);
}

static AspectOperation
set_domain(const GivenChange *change)
{
	return operation(VERB_SET, NULL,
					 definition_link(change->edit, REF_DOMAIN, only_argument(change), "detail"));
}

static AspectOperation
set_classification(const GivenChange *change)
{
	return operation(VERB_SET, NULL,
					 jsonb_of_string(input_choice(only_argument(change), classification_names,
												  "classification")));
}

static AspectOperation
remove_value(const GivenChange *change)
{
	return operation(VERB_SET, NULL, NULL);
}

/* Remove a property or a link.  It need not exist. */
static AspectOperation
remove_key(const GivenChange *change)
{
	return operation(VERB_PUT, removed_key(change), NULL);
}

/* Remove a curated query or a context document.  It must exist. */
static AspectOperation
remove_id(const GivenChange *change)
{
	return operation(VERB_AMEND, removed_key(change), NULL);
}

static AspectOperation
set_custom_property(const GivenChange *change)
{
	const char *key = input_line(TARGET, "target", MAX_LABEL_BYTES);

	return operation(VERB_PUT, key,
					 jsonb_of_string(DETAIL->type == jbvString ? value_as_string(DETAIL, "detail")
															   : input_text(DETAIL, "detail")));
}

static AspectOperation
set_structured_property(const GivenChange *change)
{
	const char *key = input_line(TARGET, "target", MAX_LABEL_BYTES);
	List *given = input_list(DETAIL);
	List *values = NIL;

	for (int i = 0; i < list_length(given); i++)
	{
		JsonbValue *value = list_nth(given, i);

		if (value->type != jbvBinary && value->type != jbvNull)
			values = lappend(values, jsonb_of_value(value));
	}
	if (values == NIL || list_length(values) < list_length(given))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"detail\" must be one or more strings, numbers or booleans"));
	return operation(VERB_PUT, key, jsonb_of_list(values));
}

static AspectOperation
add_documentation(const GivenChange *change)
{
	const char *url = input_link(TARGET, "target");
	const char *description = input_optional(DETAIL, "detail");

	return operation(description != NULL ? VERB_PUT : VERB_ADD, url,
					 OBJECT_OF("url", url, "description", description));
}

static AspectOperation
add_curated_query(const GivenChange *change)
{
	const char *name = input_line(only_argument(change), "detail", MAX_LABEL_BYTES);
	const char *sql = input_text(&change->given[KEY_SQL], "query_sql");
	Jsonb *query =
		OBJECT_OF("name", name, "sql", sql, "description",
				  input_optional(&change->given[KEY_QUERY_DESCRIPTION], "query_description"));
	List *given = input_list(&change->given[KEY_READS]);
	List *reads = NIL;

	for (int i = 0; i < list_length(given); i++)
	{
		Ref read = source_stored_form(ref_parse(input_text(list_nth(given, i), "query_reads")));

		reads = lappend(reads, jsonb_of_string(ref_print_checked(&read)));
	}
	return operation(VERB_APPEND, NULL, jsonb_with(query, "reads", jsonb_of_list(reads)));
}

static AspectOperation
incident_operation(const char *title, const char *description)
{
	return operation(VERB_APPEND, NULL,
					 OBJECT_OF("title", title, "description", description, "status", "open"));
}

static AspectOperation
raise_incident(const GivenChange *change)
{
	return incident_operation(input_line(TARGET, "target", MAX_LABEL_BYTES),
							  input_optional(DETAIL, "detail"));
}

/* Raise an incident, with a default title.  change_plan adds the tag. */
static AspectOperation
flag_quality_issue(const GivenChange *change)
{
	return input_is_given(TARGET)
			   ? raise_incident(change)
			   : incident_operation("Quality issue", input_optional(DETAIL, "detail"));
}

static AspectOperation
resolve_incident(const GivenChange *change)
{
	const char *id = input_line(TARGET, "target", MAX_LABEL_BYTES);

	return operation(VERB_AMEND, id,
					 jsonb_with(OBJECT_OF("status", "resolved"), "resolution",
								jsonb_of_string(input_optional(DETAIL, "detail"))));
}

static AspectOperation
add_context_document(const GivenChange *change)
{
	const JsonbValue *given = input_is_given(TARGET) ? TARGET : &change->given[KEY_TITLE];
	const char *title = input_line(given, "target", MAX_LABEL_BYTES);

	return operation(VERB_APPEND, NULL,
					 OBJECT_OF("title", title, "content", input_text(DETAIL, "detail")));
}

static AspectOperation
update_context_document(const GivenChange *change)
{
	const char *id = input_line(TARGET, "target", MAX_LABEL_BYTES);
	const JsonbValue *title = &change->given[KEY_TITLE];
	Jsonb *members = input_is_given(title)
						 ? OBJECT_OF("title", input_line(title, "title", MAX_LABEL_BYTES))
						 : NULL;

	if (members == NULL || input_is_given(DETAIL))
		members = jsonb_with(members, "content", jsonb_of_string(input_text(DETAIL, "detail")));
	return operation(VERB_AMEND, id, members);
}

typedef struct ChangeType
{
	const char *name;
	AspectId aspect;
	AspectOperation (*read)(const GivenChange *change);
} ChangeType;

static const ChangeType types[] = {
	{"update_description", ASPECT_DESCRIPTION, update_description},
	{"add_tag", ASPECT_TAGS, add_tag},
	{"remove_tag", ASPECT_TAGS, remove_tag},
	{"add_glossary_term", ASPECT_GLOSSARY_TERMS, add_term},
	{"remove_glossary_term", ASPECT_GLOSSARY_TERMS, remove_term},
	{"add_owner", ASPECT_OWNERS, add_owner},
	{"remove_owner", ASPECT_OWNERS, remove_owner},
	{"set_domain", ASPECT_DOMAIN, set_domain},
	{"remove_domain", ASPECT_DOMAIN, remove_value},
	{"set_custom_property", ASPECT_CUSTOM_PROPERTIES, set_custom_property},
	{"remove_custom_property", ASPECT_CUSTOM_PROPERTIES, remove_key},
	{"set_structured_property", ASPECT_STRUCTURED_PROPERTIES, set_structured_property},
	{"remove_structured_property", ASPECT_STRUCTURED_PROPERTIES, remove_key},
	{"add_documentation", ASPECT_DOCUMENTATION, add_documentation},
	{"remove_documentation", ASPECT_DOCUMENTATION, remove_key},
	{"set_classification", ASPECT_CLASSIFICATION, set_classification},
	{"remove_classification", ASPECT_CLASSIFICATION, remove_value},
	{"add_curated_query", ASPECT_CURATED_QUERIES, add_curated_query},
	{"remove_curated_query", ASPECT_CURATED_QUERIES, remove_id},
	{"raise_incident", ASPECT_INCIDENTS, raise_incident},
	{"resolve_incident", ASPECT_INCIDENTS, resolve_incident},
	{"flag_quality_issue", ASPECT_INCIDENTS, flag_quality_issue},
	{"add_context_document", ASPECT_CONTEXT_DOCUMENTS, add_context_document},
	{"update_context_document", ASPECT_CONTEXT_DOCUMENTS, update_context_document},
	{"remove_context_document", ASPECT_CONTEXT_DOCUMENTS, remove_id},
};

/* Fill in change->given, check that the keys suit the change's type, and return that type. */
static const ChangeType *
read_change(GivenChange *change, const JsonbValue *given)
{
	const char *names[lengthof(types) + 1] = {0};
	const ChangeType *type;

	for (size_t i = 0; i < lengthof(types); i++)
		names[i] = types[i].name;
	change->object = value_as_object(given, "change");
	object_read(change->object, keys, change->given, "key");
	type =
		&types[choose(input_text(&change->given[KEY_TYPE], "change_type"), names, "change_type")];

	for (int key = KEY_OWNER_TYPE; key < KEY_COUNT; key++)
	{
		if (input_is_given(&change->given[key]) && aspect_of_key[key] != type->aspect)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("%s takes no \"%s\"", type->name, keys[key]));
	}
	return type;
}

char *
change_check_form(const JsonbValue *given)
{
	GivenChange change = {0};

	read_change(&change, given);
	return input_optional(&change.given[KEY_REF], "ref");
}

/*
 * Return the column that a change names, or NULL.  It comes from the key "column", or else
 * from a target of the form "column:<name>", which is then cleared.  If the key "column"
 * is present, even as null, the target is not read in that way.
 */
static const char *
take_column(GivenChange *change)
{
	JsonbValue *column = &change->given[KEY_COLUMN];
	const char *target = TARGET->type == jbvString ? value_as_string(TARGET, "target") : "";

	if (object_has(change->object, "column"))
		return column->type == jbvNull ? NULL : input_text(column, "column");
	if (!starts_with(target, COLUMN_PREFIX))
		return NULL;
	TARGET->type = jbvNull;
	return target + strlen(COLUMN_PREFIX);
}

/* Look up the entity that a change applies to. */
static CurationTarget
find_target(GivenChange *change, const char *default_ref)
{
	const char *text = input_optional(&change->given[KEY_REF], "ref");
	const char *column = take_column(change);
	Ref ref;

	if (text == NULL && default_ref == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("it needs a \"ref\", as the first argument is null"));
	ref = ref_parse(text != NULL ? text : default_ref);
	if (column != NULL && ref.entity != REF_DATASET &&
		(ref.entity != REF_COLUMN || strcmp(ref.name, column) != 0))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" has no columns", ref_print(&ref)));
	return target_find(&change->edit->viewer, column != NULL ? ref_in_column(ref, column) : ref,
					   PRESENT_ONLY);
}

/* Raise an error, which lists the valid types, if the entity cannot have this type's aspect. */
static void
require_scope(const ChangeType *type, const CurationTarget *target)
{
	StringInfoData valid;

	if (aspects[type->aspect].scopes & target->scope)
		return;
	initStringInfo(&valid);
	for (size_t i = 0; i < lengthof(types); i++)
	{
		if (aspects[types[i].aspect].scopes & target->scope)
			appendStringInfo(&valid, "%s%s", valid.len > 0 ? ", " : "", types[i].name);
	}
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("%s does not apply to a %s", type->name,
				   entity_display_name(ref_parse(target->ref).entity)),
			valid.len > 0 ? errhint("The choices are: %s.", valid.data)
						  : errhint("Change a page with catalog_write_page()."));
}

/* Copy an operation into the edit's context, give it its slot, and append it to the list. */
static void
append_operation(CurationEdit *edit, AspectOperation planned, const CurationTarget *target,
				 const AspectKind *aspect, List **operations)
{
	AspectSlot *slot = edit_slot(edit, target->subject, target->column, aspect);
	MemoryContext caller = MemoryContextSwitchTo(edit->context);
	AspectOperation *copy = palloc(sizeof(AspectOperation));

	*copy = planned;
	copy->slot = slot;
	copy->key = planned.key != NULL ? pstrdup(planned.key) : NULL;
	copy->value = jsonb_copy(planned.value);
	*operations = lappend(*operations, copy);
	MemoryContextSwitchTo(caller);
}

void
change_plan(CurationEdit *edit, const JsonbValue *given, int position, const char *default_ref,
			List **operations)
{
	GivenChange change = {.edit = edit};
	const ChangeType *type = read_change(&change, given);
	const JsonbValue *version = &change.given[KEY_VERSION];
	CurationTarget target = find_target(&change, default_ref);
	AspectOperation planned;

	target_require_curate(&edit->viewer, target.subject);
	require_scope(type, &target);
	planned = type->read(&change);
	planned.position = position;
	planned.expected_version =
		input_is_given(version) ? input_number(version, "expected_version") : -1;
	append_operation(edit, planned, &target, &aspects[type->aspect], operations);

	if (type->read == flag_quality_issue)
	{
		planned = tag_operation(edit, QUALITY_TAG);
		planned.position = position;
		planned.expected_version = -1;
		append_operation(edit, planned, &target, ASPECT(TAGS), operations);
	}
}
