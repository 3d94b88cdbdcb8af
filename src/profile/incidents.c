/*
 * incidents.c
 *		Raising and resolving the incidents of critical quality rules.
 *
 * A dataset's incidents are a JSON array in one aspect (a versioned value of its curation). An
 * incident that a rule raised has the rule's text under the key "rule", which people cannot
 * set. No table links rules to incidents, so nothing goes stale when an incident is rolled
 * back, moved or resolved by hand.
 */
#include "postgres.h"

#include "curation/changes.h"
#include "json/jsonb_values.h"
#include "profile/incidents.h"
#include "text/utf8.h"

#define TITLED_RULE_BYTES 200
#define MAX_RESOLVED_INCIDENTS 20

/* Append an incident, or amend the one with this id. Amending with a NULL value deletes it. */
static void
edit_incidents(CurationEdit *edit, AspectSlot *slot, OperationVerb verb, const char *id,
			   Jsonb *value)
{
	operation_perform(
		edit, &(AspectOperation){
				  .slot = slot, .verb = verb, .key = id, .value = value, .expected_version = -1});
}

static bool
is_critical(Jsonb *result)
{
	const char *severity = member_string(result, "severity");

	return severity != NULL && pg_strcasecmp(severity, "critical") == 0;
}

static void
raise_incident(CurationEdit *edit, AspectSlot *slot, const char *rule)
{
	edit_incidents(
		edit, slot, VERB_APPEND, NULL,
		OBJECT_OF("title",
				  psprintf("Critical rule failed: %s",
						   utf8_excerpt(rule, strlen(rule), TITLED_RULE_BYTES)),
				  "description",
				  "Rows of this table break a critical rule. catalog.check_runs has the counts.",
				  "status", "open", "rule", rule));
}

/*
 * Keep only the newest MAX_RESOLVED_INCIDENTS of the resolved incidents that rules raised.
 * Otherwise a rule that fails intermittently would grow the array without bound. The deleted
 * incidents remain in the aspect's history.
 */
static void
delete_oldest_resolved(CurationEdit *edit, AspectSlot *slot, const List *incidents)
{
	int resolved = 0;

	for (int i = list_length(incidents) - 1; i >= 0; i--)
	{
		Jsonb *incident = list_nth(incidents, i);

		if (member_string(incident, "rule") != NULL &&
			same_text(member_string(incident, "status"), "resolved") &&
			++resolved > MAX_RESOLVED_INCIDENTS)
			edit_incidents(edit, slot, VERB_AMEND, member_string(incident, "id"), NULL);
	}
}

void
incidents_update(CurationEdit *edit, const char *dataset_ref, const List *results)
{
	AspectSlot *slot = edit_slot(edit, dataset_ref, "", ASPECT(INCIDENTS));
	List *incidents = list_of_jsonb(slot->previous);
	StringMap *statuses = map_create();
	StringMap *open = map_create();

	for (int i = 0; i < list_length(results); i++)
	{
		if (is_critical(list_nth(results, i)))
			map_put(statuses, member_string(list_nth(results, i), "rule"),
					member_string(list_nth(results, i), "status"));
	}
	for (int i = 0; i < list_length(incidents); i++)
	{
		Jsonb *incident = list_nth(incidents, i);
		const char *rule = member_string(incident, "rule");
		const char *status;

		if (rule == NULL || !same_text(member_string(incident, "status"), "open"))
			continue;
		map_put(open, rule, incident);
		status = map_get(statuses, rule);
		if (status == NULL || strcmp(status, "passed") == 0)
			edit_incidents(edit, slot, VERB_AMEND, member_string(incident, "id"),
						   OBJECT_OF("status", "resolved", "resolution",
									 status != NULL
										 ? "The rule passed."
										 : "The table no longer has this critical rule."));
	}
	for (int i = 0; i < list_length(results); i++)
	{
		const char *rule = member_string(list_nth(results, i), "rule");

		if (same_text(map_get(statuses, rule), "failed") && map_get(open, rule) == NULL)
			raise_incident(edit, slot, rule);
	}
	delete_oldest_resolved(edit, slot, incidents);
}
