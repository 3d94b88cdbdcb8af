/*
 * knowledge.c
 *		Fetching definitions, pages, insights and memories.
 *
 * A definition is a tag, glossary term or node, domain or data product, and a page is a
 * Markdown article. Both are stored as aspects (curation/records.h). Insights and memories are
 * notes, which are rows of catalog_store.capture.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/snapmgr.h"

#include "base/limits.h"
#include "curation/fields.h"
#include "curation/members.h"
#include "curation/reading.h"
#include "db/provider.h"
#include "fetch/fetch.h"
#include "json/jsonb_values.h"

/*
 * Add a term's related terms.  One that was undefined when it was named, or has been
 * deleted, is looked up by name, since a term of that name may exist now.
 */
static void
build_related_terms(JsonbBuilder *out, Jsonb *stored)
{
	List *items = list_of_jsonb(stored);

	build_array(out, "related_terms");
	for (int i = 0; i < list_length(items); i++)
	{
		const char *ref = member_string(list_nth(items, i), "ref");
		const char *name = member_string(list_nth(items, i), "name");
		const DirectoryRow *term = ref != NULL ? directory_get(ref) : NULL;

		if (term != NULL)
			name = term->name;
		if (term == NULL || term->deleted)
		{
			List *same_name = directory_named(REF_GLOSSARY_TERM, name);

			term = same_name != NIL
					   ? linitial(same_name)
					   : directory_find(&(Ref){.entity = REF_GLOSSARY_TERM, .name = name});
		}
		if (term == NULL || term->deleted)
			build_jsonb(out, NULL, OBJECT_OF("ref", NULL, "name", name));
		else
			build_jsonb(out, NULL, OBJECT_OF("ref", term->ref, "name", term->name));
	}
	build_end(out);
}

static void
build_field(JsonbBuilder *out, const Curation *curation, const DefinitionField *field)
{
	Jsonb *value = curation_value(curation, "", &aspects[field->aspect]);

	if (field->aspect == ASPECT_DEFINITION)
		value = member_of(value, field->name);
	else if (field->aspect == ASPECT_PARENT)
		value = member_of(value, "ref");

	if (strcmp(field->name, "related_terms") == 0)
		build_related_terms(out, value);
	else if (value == NULL && field->is_list)
		build_strings(out, field->name, NULL, 0);
	else
		build_jsonb(out, field->name, value);
}

/*
 * Add the first few members of a definition, and the count of them all. Its members are the
 * entities that use it, and a data product's assets. Pages that cite it do not count.
 */
static void
build_members_page(JsonbBuilder *out, const FetchRequest *fetch, const char *ref)
{
	MemberReader *reader = members_open(&fetch->caller, ref, "");
	bool has_stored_count = fetch->ref.entity != REF_DATA_PRODUCT;
	int64 count = 0;

	build_array(out, "members");
	for (const Member *member; (member = members_next(reader)) != NULL && !member_is_page(member);)
	{
		if (++count <= MAX_FETCHED_MEMBERS)
			build_string(out, NULL, pstrdup(member->ref));
		else if (has_stored_count)
			break;
	}
	build_end(out);
	members_close(reader);

	if (count > MAX_FETCHED_MEMBERS && has_stored_count)
		count = members_count(&fetch->caller, ref);
	build_int(out, "member_count", count);
	if (count > MAX_FETCHED_MEMBERS)
		build_string(out, "note",
					 psprintf("Only the first %d members are shown. catalog_members() pages "
							  "through them all.",
							  MAX_FETCHED_MEMBERS));
}

static void
build_definition(const FetchRequest *fetch, const DirectoryRow *definition,
				 const Curation *curation, JsonbBuilder *out)
{
	const AspectVersion *status = curation_get(curation, "", ASPECT(STATUS));

	for (const DefinitionField *field = definition_fields; field->name != NULL; field++)
	{
		if (field_is_of(field, fetch->ref.entity))
			build_field(out, curation, field);
	}
	if (fetch->ref.entity == REF_TAG)
		build_string(out, "name", definition->name);
	if (status != NULL)
	{
		build_string(out, "status_changed_by", status->by);
		build_time(out, "status_changed_at", status->at);
	}
	if (fetch->ref.entity == REF_DATA_PRODUCT)
		build_column(
			out, "health",
			sql_row(
				sql_read(
					"SELECT catalog_store.product_health($1, $2)", arg_text(definition->ref),
					arg_jsonb(member_of(curation_value(curation, "", ASPECT(DEFINITION)), "sla"))),
				0),
			0);
	curation_build(curation, "", SCOPE_DEFINITION, out, "aspects");
	build_members_page(out, fetch, definition->ref);
}

/* Add either the links that are DataHub URNs, or those that are not. */
static void
build_citations(JsonbBuilder *out, const char *key, const List *links, bool urns)
{
	build_array(out, key);
	for (int i = 0; i < list_length(links); i++)
	{
		const char *link = string_of_jsonb(list_nth(links, i));

		if (link_is_urn(link) == urns)
			build_string(out, NULL, link);
	}
	build_end(out);
}

static void
build_page(const AspectVersion *page, JsonbBuilder *out)
{
	List *shown = aspect_items(page->aspect, page->value);

	build_null(out, "summary");
	build_null(out, "body");
	build_members(out, page->value);
	build_citations(out, "references", shown, false);
	build_citations(out, "unresolved_references", shown, true);
	build_int(out, "references_withheld",
			  list_length(aspect_items(page->aspect, page->stored)) - list_length(shown));
	build_int(out, "version", page->version);
	build_string(out, "written_by", page->by);
	build_time(out, "written_at", page->at);
}

/*
 * Whether a tag existed at a time when its aspect "definition" had no value. A tag that is
 * created by putting it on an entity exists without that aspect. But if the aspect had been
 * written by that time, its lack of a value means that the tag was deleted.
 */
static bool
tag_existed(const DirectoryRow *tag, TimestampTz as_of)
{
	if (TIMESTAMP_IS_NOEND(as_of))
		return !tag->deleted;
	return tag->created_at <= as_of &&
		   sql_read("SELECT FROM catalog.changes WHERE catalog_store.same_ref(subject, $1) "
					"AND aspect = 'definition' AND written_at <= $2",
					arg_text(tag->ref), arg_time(as_of))
				   .count == 0;
}

/* Fetch an insight or a memory.  The views decide whether it is visible. */
static bool
fetch_capture(const FetchRequest *fetch, JsonbBuilder *out)
{
	Jsonb *document = row_jsonb(
		sql_row(sql_read("SELECT catalog_store.capture_document($1)", arg_text(fetch->ref_text)),
				0),
		0);

	build_members(out, document);
	return document != NULL;
}

/* Fetch a definition or a page. */
static bool
fetch_record(const FetchRequest *fetch, JsonbBuilder *out)
{
	bool is_page = fetch->ref.entity == REF_KNOWLEDGE_PAGE;
	const DirectoryRow *definition = directory_find(&fetch->ref);
	const Curation *curation;
	const AspectVersion *record;

	if (definition == NULL)
		return false;
	curation = curation_of(&fetch->caller, definition->ref, "", fetch->as_of);
	record = curation_get(curation, "", is_page ? ASPECT(PAGE) : ASPECT(DEFINITION));
	if (record == NULL && (fetch->ref.entity != REF_TAG || !tag_existed(definition, fetch->as_of)))
		return false;

	build_string(out, "ref", definition->ref);
	build_string(out, "created_by", definition->created_by);
	build_time(out, "created_at", definition->created_at);
	if (is_page)
		build_page(record, out);
	else
		build_definition(fetch, definition, curation, out);
	return true;
}

/*
 * Advance the snapshot to see what the calling statement has written, so that
 * catalog_fetch(catalog_define(...)) works.
 */
bool
fetch_knowledge(const FetchRequest *fetch, JsonbBuilder *out)
{
	bool found;

	if (!provider_is_on() || !caller_may_anywhere(&fetch->caller, NULL))
		return false;
	PushCopiedSnapshot(GetActiveSnapshot());
	if (!IsInParallelMode())
		UpdateActiveSnapshotCommandId();
	found =
		is_in_directory(fetch->ref.entity) ? fetch_record(fetch, out) : fetch_capture(fetch, out);
	PopActiveSnapshot();
	return found;
}
