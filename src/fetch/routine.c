/*
 * routine.c
 *		The parts of a fetched dataset's structure that describe a routine, or a table's rules.
 */
#include "postgres.h"

#include "fetch/routine.h"
#include "json/jsonb_values.h"
#include "lineage/bodies.h"

/* The other stored keys serve only the analysis of bodies and calls. */
static void
build_routine(JsonbBuilder *out, const Caller *caller, Jsonb *routine)
{
	List *parameters = list_of_jsonb(member_of(routine, "parameters"));
	List *triggers = list_of_jsonb(member_of(routine, "triggers"));

	build_object(out, "routine");
	build_array(out, "parameters");
	for (int i = 0; i < list_length(parameters); i++)
		build_string(out, NULL, member_string(list_nth(parameters, i), "name"));
	build_end(out);

	build_array(out, "triggers");
	for (int i = 0; i < list_length(triggers); i++)
	{
		const char *name = member_string(list_nth(triggers, i), "name");
		const char *table = member_string(list_nth(triggers, i), "table");

		if (caller_can_see_ref(caller, table))
			build_jsonb(out, NULL, OBJECT_OF("name", name, "table", table));
	}
	build_end(out);
	build_end(out);
}

static void
build_rules_without_definitions(JsonbBuilder *out, const List *rules)
{
	build_array(out, "rules");
	for (int i = 0; i < list_length(rules); i++)
		build_jsonb(
			out, NULL,
			OBJECT_OF("name", member_string(list_nth(rules, i), "name"), "definition", NULL));
	build_end(out);
}

void
build_visible_routine_and_rules(JsonbBuilder *out, const FetchRequest *fetch, int64 dataset_id,
								Jsonb *structure)
{
	Jsonb *routine = member_of(structure, "routine");
	Jsonb *rules = member_of(structure, "rules");

	if (routine != NULL)
		build_routine(out, &fetch->caller, routine);
	if (rules != NULL && !caller_can_see_whole_connection(&fetch->caller, fetch->ref.connection) &&
		!body_names_only_visible(&fetch->caller, dataset_id))
		build_rules_without_definitions(out, list_of_jsonb(rules));
}
