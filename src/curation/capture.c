/*
 * capture.c
 *		catalog_capture: saves an insight or a memory.
 *
 * An insight is an observation that is submitted for a curator's review, and a memory is a note
 * that only its author sees. Neither is versioned as other curation is: they are plain rows of
 * catalog_store.capture. The code to review, apply and delete them is in
 * sql/install/curation/insights.sql.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "base/limits.h"
#include "connections/holds.h"
#include "curation/changes.h"
#include "curation/input.h"
#include "curation/records.h"
#include "db/provider.h"
#include "events/log.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

enum
{
	KEY_ENTITY,
	KEY_TEXT,
	KEY_CATEGORY,
	KEY_REFS,
	KEY_CHANGES,
	KEY_COUNT
};

/* The distinct references that an insight or memory is about, in the order given. */
typedef struct CapturedRefs
{
	CurationViewer viewer;
	List *refs;
	StringMap *is_listed;
} CapturedRefs;

/* Check a reference, add it to the list unless it is there, and return its stored form. */
static const char *
add_ref(CapturedRefs *capture, const char *text)
{
	const char *ref = citation_require_visible(&capture->viewer, text);

	if (starts_with(ref, "mcp:insight:") || starts_with(ref, "mcp:memory:"))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("an insight or a memory cannot be about another"));
	connection_hold_for(ref);
	if (map_get(capture->is_listed, ref) == NULL)
		capture->refs = lappend(capture->refs, unconstify(char *, ref));
	map_put(capture->is_listed, ref, ref);
	return ref;
}

/*
 * Check the suggested changes.  The entities that they would change are added to the
 * references, because those decide who may see the insight.
 */
static Jsonb *
read_suggestions(CapturedRefs *capture, const JsonbValue *value)
{
	List *given = input_list(value);
	List *changes = NIL;

	for (int i = 0; i < list_length(given); i++)
	{
		const char *ref = change_check_form(list_nth(given, i));
		Jsonb *change = jsonb_of_value(list_nth(given, i));

		if (ref != NULL)
			change = jsonb_with(change, "ref", jsonb_of_string(add_ref(capture, ref)));
		changes = lappend(changes, change);
	}
	return changes == NIL ? jsonb_of_text("[]") : jsonb_of_list(changes);
}

PG_FUNCTION_INFO_V1(catalog_capture);
Datum
catalog_capture(PG_FUNCTION_ARGS)
{
	static const char *const keys[] = {"entity", "text", "category", "refs", "suggested_changes",
									   NULL};
	static const char *const entities[] = {"insight", "memory", NULL};
	Jsonb *record = object_argument(fcinfo, 0, "record");
	Caller caller = caller_load();
	CapturedRefs capture = {viewer_begin(&caller), NIL, map_create()};
	JsonbValue given[KEY_COUNT];
	const char *entity = entities[0];
	const char *category = NULL;
	const char *text;
	Jsonb *suggestions;
	List *refs;
	SqlRows added;

	provider_require("capture knowledge");
	if (!caller_may_anywhere(&caller, NULL))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to capture knowledge"), errdetail("It takes a persona."));

	object_read(&record->root, keys, given, "key of a record");
	if (given[KEY_ENTITY].type != jbvNull)
		entity = input_choice(&given[KEY_ENTITY], entities, "entity");
	if (given[KEY_CATEGORY].type != jbvNull)
		category = input_line(&given[KEY_CATEGORY], "category", MAX_NAME_BYTES);
	text = input_text(&given[KEY_TEXT], "text");
	refs = input_list(&given[KEY_REFS]);
	for (int i = 0; i < list_length(refs); i++)
		add_ref(&capture, input_line(list_nth(refs, i), "refs", (size_t) 8 * MAX_REF_BYTES));
	suggestions = read_suggestions(&capture, &given[KEY_CHANGES]);

	added =
		sql_exec("INSERT INTO catalog_store.capture "
				 "(entity, status, principal_id, author, text, category, refs, suggested_changes) "
				 "VALUES ($1, CASE $1 WHEN 'insight' THEN 'pending' END, "
				 "  catalog_store.principal_of($2), $2, $3, $4, $5, $6) "
				 "RETURNING 'mcp:' || entity || ':' || id, "
				 "  jsonb_build_object('insight_id', id, 'category', category)",
				 arg_text(entity), arg_text(caller_name()), arg_text(text), arg_text(category),
				 arg_datum(TEXTARRAYOID, text_array_of_list(capture.refs)), arg_jsonb(suggestions));
	if (strcmp(entity, "insight") == 0)
		event_append(&(Event){.type = "insight.captured",
							  .ref = row_text(sql_row(added, 0), 0),
							  .detail = row_jsonb(sql_row(added, 0), 1)});
	audit_note_write();
	return CStringGetTextDatum(row_text(sql_row(added, 0), 0));
}

/*
 * Return the ids of the principals (our stored records of roles) for the caller's own role, to
 * find the insights and memories that it wrote. Roles that it is a member of do not count,
 * since a superuser is a member of every role.
 */
PG_FUNCTION_INFO_V1(catalog_caller_as_author);
Datum
catalog_caller_as_author(PG_FUNCTION_ARGS)
{
	SqlRows rows = sql_read("SELECT id FROM catalog_store.live_principal WHERE role_oid = $1",
							arg_datum(OIDOID, ObjectIdGetDatum(caller_role())));
	List *ids = NIL;

	for (int64 i = 0; i < rows.count; i++)
		ids = lappend_int(ids, row_int4(sql_row(rows, i), 0));
	return int4_array_of_list(ids);
}
