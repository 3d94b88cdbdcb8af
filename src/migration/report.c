/*
 * report.c
 *		Writes the result of a migration's check as Markdown, for a comment on a pull request.
 *
 * It is made from the findings' JSON, so it shows nothing that those withhold.
 */
#include "postgres.h"

#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "migration/migration.h"
#include "text/utf8.h"

/* A comment has room for little, so longer lists end with a count of the rest. */
#define REPORTED_FINDINGS 50
#define REPORTED_ITEMS 10

static const char *
one_line(const char *text)
{
	return utf8_excerpt(text, strlen(text), MAX_REF_BYTES);
}

/* Appends a text so that Markdown takes none of it for markup or for a mention. */
static void
append_text(StringInfo out, const char *text)
{
	for (const char *c = one_line(text); *c != '\0'; c++)
	{
		if (strchr("\\`*_[]<>|#~&@!", *c) != NULL)
			appendStringInfoChar(out, '\\');
		appendStringInfoChar(out, *c);
	}
}

/* Appends a text as code, between more backticks than it has in a row. */
static void
append_code(StringInfo out, const char *text)
{
	const char *line = one_line(text);
	const char *space = strchr(line, '`') != NULL ? " " : "";
	StringInfo fence = makeStringInfo();

	do
		appendStringInfoChar(fence, '`');
	while (strstr(line, fence->data) != NULL);
	appendStringInfo(out, "%s%s%s%s%s", fence->data, space, line, space, fence->data);
}

/* Appends a dataset or a column by its dotted name, and anything else by its reference. */
static void
append_ref(StringInfo out, const Migration *migration, const char *text)
{
	Ref ref = ref_parse(text);
	StringInfo name = makeStringInfo();

	if (ref.entity != REF_DATASET && ref.entity != REF_COLUMN)
	{
		append_code(out, text);
		return;
	}
	path_append(name, ref.path);
	if (ref.entity == REF_COLUMN)
	{
		appendStringInfoChar(name, '.');
		path_append_part(name, ref.name);
	}
	append_code(out, name->data);
	if (strcmp(ref.connection, migration->model.connection->name) != 0)
	{
		appendStringInfoString(out, " on ");
		append_code(out, ref.connection);
	}
}

static int64
member_number(Jsonb *object, const char *key)
{
	return option_count(object_get(&object->root, key), key, 0, PG_INT32_MAX);
}

/* Appends a line with one of a finding's lists, whose items are shown by the member "shown". */
static void
append_list(StringInfo out, const Migration *migration, const char *title, Jsonb *items,
			const char *shown)
{
	List *list = list_of_jsonb(items);

	for (int i = 0; i < Min(list_length(list), REPORTED_ITEMS); i++)
	{
		const char *text = member_string(list_nth(list, i), shown);

		appendStringInfoString(out, i == 0 ? psprintf("- %s: ", title) : ", ");
		if (strcmp(shown, "ref") == 0)
			append_ref(out, migration, text);
		else
			append_code(out, text);
	}
	if (list_length(list) > REPORTED_ITEMS)
		appendStringInfo(out, " and %d more", list_length(list) - REPORTED_ITEMS);
	if (list != NIL)
		appendStringInfoChar(out, '\n');
}

static void
append_finding(StringInfo out, const Migration *migration, Jsonb *finding)
{
	const char *ref = member_string(finding, "ref");

	appendStringInfo(out, "\n### Statement " INT64_FORMAT ", line " INT64_FORMAT ": %s\n\n",
					 member_number(finding, "statement"), member_number(finding, "line"),
					 member_string(finding, "severity"));
	append_code(out, member_string(finding, "sql"));
	appendStringInfoString(out, "\n\n");
	if (ref != NULL)
	{
		append_ref(out, migration, ref);
		appendStringInfoString(out, ": ");
	}
	append_text(out, member_string(finding, "message"));
	appendStringInfoString(out, "\n\n");
	append_list(out, migration, "Dependents", member_of(finding, "dependents"), "ref");
	append_list(out, migration, "Possible dependents", member_of(finding, "unresolved"), "ref");
	if (member_number(finding, "withheld") > 0)
		appendStringInfo(out, "- Dependents that you may not see: " INT64_FORMAT "\n",
						 member_number(finding, "withheld"));
	append_list(out, migration, "Data products", member_of(finding, "data_products"), "name");
	append_list(out, migration, "Owners", member_of(finding, "owners"), "id");
}

char *
migration_report(const Migration *migration, const List *findings)
{
	StringInfo out = makeStringInfo();
	List *by_severity[SEVERITY_BREAKING + 1] = {NIL};
	List *shown;

	for (int i = 0; i < list_length(findings); i++)
	{
		Severity severity = ((const Finding *) list_nth(migration->findings, i))->severity;

		by_severity[severity] = lappend(by_severity[severity], list_nth(findings, i));
	}
	appendStringInfo(out,
					 "## Migration check: %s\n\nStatements: %d. Findings: %d breaking, %d unknown, "
					 "%d safe.\n",
					 severity_names[migration->verdict], migration->script.count,
					 list_length(by_severity[SEVERITY_BREAKING]),
					 list_length(by_severity[SEVERITY_UNKNOWN]),
					 list_length(by_severity[SEVERITY_SAFE]));

	shown = list_concat(by_severity[SEVERITY_BREAKING], by_severity[SEVERITY_UNKNOWN]);
	for (int i = 0; i < Min(list_length(shown), REPORTED_FINDINGS); i++)
		append_finding(out, migration, list_nth(shown, i));
	if (list_length(shown) > REPORTED_FINDINGS)
		appendStringInfo(out, "\nFindings that are not shown here: %d.\n",
						 list_length(shown) - REPORTED_FINDINGS);

	for (int i = 0; i < Min(list_length(migration->blind_spots), REPORTED_FINDINGS); i++)
	{
		appendStringInfoString(out, i == 0 ? "\n### Blind spots\n\n- " : "- ");
		append_text(out, list_nth(migration->blind_spots, i));
		appendStringInfoChar(out, '\n');
	}
	return out->data;
}
