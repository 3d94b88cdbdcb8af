/*
 * records.c
 *		Code shared by the writers of definitions and pages.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "curation/input.h"
#include "curation/records.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

#define MADE_SLUG_BYTES 100

CurationEdit *
definition_begin_edit(const char *action)
{
	CurationEdit *edit = edit_begin(action, false);

	if (!caller_may_anywhere(&edit->caller, "curate"))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to write definitions and pages"),
				errdetail("It takes a persona with the capability \"curate\"."));
	return edit;
}

const DirectoryRow *
definition_named_by(CurationEdit *edit, RefEntity entity, const JsonbValue *value)
{
	Ref ref = ref_parse(input_text(value, "ref"));

	if (ref.entity != entity)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" is not a %s", ref_print(&ref), entity_display_name(entity)));
	return directory_get(target_find(&edit->viewer, ref, PRESENT_ONLY).ref);
}

static bool
is_slug_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || IS_HIGHBIT_SET(c);
}

/* Whether a slug is empty or all digits. Neither is valid: digits would be taken for an id. */
static bool
is_number(const char *slug)
{
	return slug[strspn(slug, "0123456789")] == '\0';
}

char *
slug_given(const JsonbValue *value)
{
	char *slug = utf8_lower(input_line(value, "slug", MAX_NAME_BYTES));
	const char *end = slug;

	while (is_slug_letter(*end) || *end == '-' || *end == '_')
		end++;
	if (*end != '\0' || is_number(slug))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("invalid slug \"%s\"", slug),
			errdetail("A slug has letters, digits, \"-\" and \"_\", and is not just a number."));
	return slug;
}

char *
slug_from_name(RefEntity entity, const char *name)
{
	char *slug = utf8_lower(name);
	size_t length = 0;

	for (const char *c = slug; *c != '\0'; c++)
	{
		if (is_slug_letter(*c))
			slug[length++] = *c;
		else if (length > 0 && slug[length - 1] != '-')
			slug[length++] = '-';
	}
	length = utf8_clip(slug, length, MADE_SLUG_BYTES);
	slug[length > 0 && slug[length - 1] == '-' ? length - 1 : length] = '\0';
	if (!is_number(slug))
		return slug;

	/* Put the kind of entity first: the domain "2024" gets the slug "domain-2024". */
	return slug_from_name(entity, psprintf("%s %s", entity_display_name(entity), slug));
}

const DirectoryRow *
definition_try_add(CurationEdit *edit, RefEntity entity, const char *name, const char *slug)
{
	const DirectoryRow *added = directory_add(entity, name, slug, caller_name());

	if (added != NULL)
		edit_subject(edit, added->ref)->is_new = true;
	return added;
}

const DirectoryRow *
definition_add(CurationEdit *edit, RefEntity entity, const char *name, const char *slug)
{
	const char *made = slug != NULL ? slug : slug_from_name(entity, name);
	const DirectoryRow *added = definition_try_add(edit, entity, name, made);

	if (added == NULL && slug != NULL)
		directory_refuse_slug(entity, slug);
	for (int number = 2; added == NULL; number++)
	{
		const char *next = psprintf("%s-%d", made, number);

		CHECK_FOR_INTERRUPTS();
		if (directory_find(&(Ref){.entity = entity, .name = next}) == NULL)
			added = definition_try_add(edit, entity, name, next);
	}
	return added;
}

void
record_assume_implicit_tag(const CurationEdit *edit, AspectSlot *slot)
{
	const DirectoryRow *definition;

	if (slot->aspect != ASPECT(DEFINITION) || slot->previous != NULL || slot->subject->is_new)
		return;
	definition = directory_get(slot->subject->ref);
	if (!definition->deleted)
		slot_assume_stored(edit, slot, OBJECT_OF("name", definition->name));
}

AspectSlot *
definition_load_record(CurationEdit *edit, const DirectoryRow *definition)
{
	Ref ref = ref_parse(definition->ref);
	AspectSlot *slot =
		edit_slot(edit, definition->ref, "",
				  ref.entity == REF_KNOWLEDGE_PAGE ? ASPECT(PAGE) : ASPECT(DEFINITION));

	edit_load(edit);
	if (directory_get(definition->ref)->deleted)
		target_raise_missing(&ref);
	record_assume_implicit_tag(edit, slot);
	return slot;
}

const char *
citation_require_visible(CurationViewer *viewer, const char *text)
{
	const char *reached;
	Ref ref;

	if (link_is_urn(text))
	{
		if (strlen(text) > MAX_REF_BYTES)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("a URN has at most %d bytes", MAX_REF_BYTES));
		return text;
	}
	ref = ref_parse(text);
	if (ref.entity == REF_DATASET || ref.entity == REF_COLUMN)
		return target_find(viewer, ref, PRESENT_ONLY).ref;
	reached = viewer_resolve_citation(viewer, ref_print_checked(&ref));
	if (reached == NULL)
		target_raise_missing(&ref);
	return reached;
}
