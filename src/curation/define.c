/*
 * define.c
 *		catalog_define: creates or changes a tag, glossary term or node, domain or data
 *		product.
 *
 * fields.c checks each given field.  This file finds or adds the definition's row in the
 * directory (directory.h), and stores each field: either as an aspect of its own, or as a
 * member of the definition's record (records.h).
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "curation/fields.h"
#include "curation/input.h"
#include "curation/items.h"
#include "curation/reading.h"
#include "curation/records.h"
#include "curation/rules.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

#define MAX_KEYS 24

/* The state of one call of catalog_define. */
typedef struct DefineState
{
	CurationEdit *edit;
	RefEntity entity;
	JsonbContainer *given;
	List *fields; /* the fields that the caller gave */
	List *values; /* their checked values, in the same order */
} DefineState;

static RefEntity
entity_argument(FunctionCallInfo fcinfo)
{
	static const char *const names[] = {"tag",	  "glossary_term", "glossary_node",
										"domain", "data_product",  NULL};

	return REF_TAG + choose(required_text_argument(fcinfo, 0, "entity"), names, "entity");
}

/* Reject unknown keys, then check each given field and save its value. */
static void
read_fields(DefineState *define)
{
	const char *keys[MAX_KEYS] = {"ref", "name", "slug"};
	JsonbValue values[MAX_KEYS];
	int count = 3;

	/*
	 * Skip the first two fields, "name" and "slug". Their keys are listed above, because they
	 * are accepted even for a tag, which has no such fields.
	 */
	for (const DefinitionField *field = definition_fields + 2; field->name != NULL; field++)
	{
		if (field_is_of(field, define->entity))
			keys[count++] = field->name;
		Assert(count < MAX_KEYS);
	}
	object_read(define->given, keys, values,
				psprintf("key of a %s", entity_display_name(define->entity)));

	for (const DefinitionField *field = definition_fields; field->name != NULL; field++)
	{
		JsonbValue value;

		if (!field_is_of(field, define->entity) ||
			!getKeyJsonValueFromContainer(define->given, field->name, (int) strlen(field->name),
										  &value))
			continue;
		define->fields = lappend(define->fields, unconstify(DefinitionField *, field));
		define->values =
			lappend(define->values, field_read(define->edit, define->entity, field, &value));
	}
}

/* Return the checked value of a field, or NULL if it was not given or is null. */
static Jsonb *
given_value(const DefineState *define, const char *name)
{
	for (int i = 0; i < list_length(define->fields); i++)
	{
		if (strcmp(((DefinitionField *) list_nth(define->fields, i))->name, name) == 0)
			return list_nth(define->values, i);
	}
	return NULL;
}

/* Return the unchecked value of a key.  An absent key gives a JSON null. */
static const JsonbValue *
given_key(const DefineState *define, const char *key)
{
	static const JsonbValue absent = {.type = jbvNull};
	const JsonbValue *value = object_get(define->given, key);

	return value != NULL ? value : &absent;
}

/*
 * Return the tag to change, adding it if need be.  It is no error if a tag of this name exists,
 * because putting a tag on an entity is enough to create it.  "named" is the tag that the key
 * "ref" names, or NULL.
 */
static const DirectoryRow *
find_or_add_tag(const DefineState *define, const DirectoryRow *named)
{
	const JsonbValue *given = given_key(define, "name");
	const char *name =
		named != NULL && given->type == jbvNull ? named->name : tag_name_of(given, "name");
	const DirectoryRow *tag;

	edit_will_use(define->edit, tag_ref(name));
	edit_lock_definitions(define->edit);
	tag = directory_find(&(Ref){.entity = REF_TAG, .name = name});
	if (named != NULL && (tag == NULL || tag->id != named->id))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a tag's name never changes"), errhint("Set its \"display_name\" instead."));

	/* If another session adds the same tag first, find its row and use that. */
	while (tag == NULL || tag->deleted)
	{
		tag = definition_try_add(define->edit, REF_TAG, name, utf8_lower(name));
		CHECK_FOR_INTERRUPTS();
		edit_refresh(define->edit);
		if (tag == NULL)
			tag = directory_find(&(Ref){.entity = REF_TAG, .name = name});
	}
	return tag;
}

/*
 * Raise an error if a definition with this name and parent exists.  Otherwise a script
 * that is run twice would create everything twice.
 */
static void
refuse_duplicate(const DefineState *define, const char *name)
{
	List *same_name = directory_named(define->entity, name);
	const char *parent = member_string(given_value(define, "parent"), "ref");

	for (int i = 0; i < list_length(same_name); i++)
	{
		const char *ref = ((DirectoryRow *) list_nth(same_name, i))->ref;
		Curation *curation = curation_of(&define->edit->caller, ref, "", DT_NOEND);

		if (same_text(parent, member_string(curation_value(curation, "", ASPECT(PARENT)), "ref")))
			ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					errmsg("%s \"%s\" already exists", entity_display_name(define->entity), name),
					errhint("To change it, add \"ref\": \"%s\". For a second one, give a \"slug\".",
							ref));
	}
}

/* Return the definition that the key "ref" names, or else add one. */
static const DirectoryRow *
find_or_add(const DefineState *define)
{
	const JsonbValue *ref = given_key(define, "ref");
	const DirectoryRow *named =
		ref->type == jbvNull ? NULL : definition_named_by(define->edit, define->entity, ref);
	const char *slug = string_of_jsonb(given_value(define, "slug"));
	const char *name;

	if (define->entity == REF_TAG)
		return find_or_add_tag(define, named);
	if (named != NULL)
		return named;

	name = input_line(given_key(define, "name"), "name", MAX_LABEL_BYTES);
	if (slug == NULL)
	{
		const DirectoryRow *added;

		refuse_duplicate(define, name);
		added = definition_try_add(define->edit, define->entity, name,
								   slug_from_name(define->entity, name));
		if (added != NULL)
			return added;

		/*
		 * The slug is taken.  If that is because another session has just defined the same
		 * name, refuse_duplicate finds that definition with a new snapshot.  Otherwise we go on
		 * to a numbered slug.
		 */
		edit_refresh(define->edit);
		refuse_duplicate(define, name);
	}
	return definition_add(define->edit, define->entity, name, slug);
}

/*
 * Store a field's value, either as a member of the definition's record or as an aspect of
 * its own.  A null never clears the name or the slug, and a list aspect keeps the items
 * that are hidden from the caller.
 */
static void
set_field(const DefineState *define, AspectSlot *record, const DefinitionField *field, Jsonb *value)
{
	const AspectKind *aspect = &aspects[field->aspect];
	AspectSlot *slot = edit_slot(define->edit, record->subject->ref, "", aspect);
	bool is_required = strcmp(field->name, "name") == 0 || strcmp(field->name, "slug") == 0;

	if (slot == record && (value != NULL || !is_required))
		slot_set(define->edit, slot, jsonb_with(slot->value, field->name, value));
	else if (slot != record && field->is_list)
		slot_set(define->edit, slot,
				 jsonb_of_list(viewer_keep_hidden(&define->edit->viewer, aspect,
												  list_of_jsonb(value), slot->previous)));
	else if (slot != record)
		slot_set(define->edit, slot, value);
}

PG_FUNCTION_INFO_V1(catalog_define);
Datum
catalog_define(PG_FUNCTION_ARGS)
{
	DefineState define = {.entity = entity_argument(fcinfo),
						  .given = &object_argument(fcinfo, 1, "definition")->root};
	CurationEdit *edit = define.edit = definition_begin_edit("define");
	const DirectoryRow *definition;
	AspectSlot *record;
	AspectSlot *status;
	AspectSlot *assets;
	AspectSlot *checks;

	read_fields(&define);
	edit_lock_definitions(edit);
	definition = find_or_add(&define);
	edit_slot(edit, definition->ref, "", ASPECT(DEFINITION));
	for (int i = 0; i < list_length(define.fields); i++)
		edit_slot(edit, definition->ref, "",
				  &aspects[((DefinitionField *) list_nth(define.fields, i))->aspect]);
	status = edit_slot(edit, definition->ref, "", ASPECT(STATUS));
	assets = edit_slot(edit, definition->ref, "", ASPECT(ASSETS));
	checks = edit_slot(edit, definition->ref, "", ASPECT(QUALITY_CHECKS));
	record = definition_load_record(edit, definition);

	if (record->value == NULL)
		slot_set(edit, record,
				 define.entity == REF_TAG
					 ? OBJECT_OF("name", definition->name)
					 : OBJECT_OF("name", definition->name, "slug", definition->slug));
	for (int i = 0; i < list_length(define.fields); i++)
		set_field(&define, record, list_nth(define.fields, i), list_nth(define.values, i));
	if (define.entity == REF_GLOSSARY_TERM && status->value == NULL)
		slot_set(edit, status, jsonb_of_string("draft"));

	/* Work out which of a data product's assets each new quality rule applies to. */
	slot_set(edit, checks, rules_bind(edit, checks->value, checks->previous, assets->value));

	edit_write(edit, edit_changed(edit));
	edit_end(edit);
	return CStringGetTextDatum(definition->ref);
}
