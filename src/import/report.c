/*
 * report.c
 *		Gathers the report of an import, and builds its JSON.
 */
#include "postgres.h"

#include "base/limits.h"
#include "import/report.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

static const char *const count_names[COUNT_KINDS] = {
	"definitions",		   "definitions_removed", "datasets",		   "datasets_from_removed",
	"aspects_written",	   "aspects_removed",	  "aspects_unchanged", "aspects_kept",
	"lineage_edges",	   "column_edges",		  "edges_added",	   "edges_removed",
	"references_rewritten"};

static const char *const list_names[LIST_KINDS] = {
	"kept",		 "took_from_removed", "not_imported", "parts_not_imported", "unresolved_urns",
	"changesets"};

ImportReport
report_empty(const char *id_key)
{
	return (ImportReport){
		.context = CurrentMemoryContext, .id_key = id_key, .listed = map_create()};
}

void
report_add_item(ImportReport *report, ReportList list, const char *group, const Jsonb *item)
{
	const char *name = psprintf("%d %s", list, group);
	int *listed = map_get(report->listed, name);
	MemoryContext caller = MemoryContextSwitchTo(report->context);

	Assert(list < LIST_KINDS && item != NULL);
	if (listed == NULL)
	{
		listed = palloc0(sizeof(int));
		map_put(report->listed, pstrdup(name), listed);
	}
	if (*listed < MAX_LISTED_IN_IMPORT || list == LIST_CHANGESETS)
	{
		report->lists[list] = lappend(report->lists[list], jsonb_copy(item));
		++*listed;
	}
	else
		report->unlisted[list]++;
	MemoryContextSwitchTo(caller);
}

static const char *
truncated(const char *text)
{
	return pnstrdup(text, utf8_clip(text, strlen(text), MAX_REF_BYTES));
}

void
report_skipped(ImportReport *report, const char *id, const char *reason)
{
	report_add_item(report, LIST_NOT_IMPORTED, reason,
					OBJECT_OF(report->id_key, truncated(id), "reason", reason));
}

void
report_skipped_part(ImportReport *report, const char *id, const char *part, const char *reason)
{
	report_add_item(
		report, LIST_PARTS_NOT_IMPORTED, reason,
		OBJECT_OF(report->id_key, truncated(id), "part", truncated(part), "reason", reason));
}

void
report_build(const ImportReport *report, JsonbBuilder *out)
{
	for (int i = 0; i < COUNT_KINDS; i++)
		build_int(out, count_names[i], report->counts[i]);

	/* In RefEntity, the kinds of definition run from REF_TAG to just before the page. */
	build_object(out, "definitions_by_entity");
	for (RefEntity entity = REF_TAG; entity < REF_KNOWLEDGE_PAGE; entity++)
		build_int(out, ref_entity_name(entity), report->definitions[entity]);
	build_end(out);

	for (int i = 0; i < LIST_KINDS; i++)
	{
		build_array(out, list_names[i]);
		for (int j = 0; j < list_length(report->lists[i]); j++)
			build_jsonb(out, NULL, list_nth(report->lists[i], j));
		build_end(out);
	}

	build_object(out, "unlisted");
	for (int i = 0; i < LIST_KINDS; i++)
	{
		if (report->unlisted[i] > 0)
			build_int(out, list_names[i], report->unlisted[i]);
	}
	build_end(out);
}
