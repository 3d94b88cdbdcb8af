/*
 * events.c
 *		The events of a changeset.
 *
 * curation.changed names the aspects but has none of their values, which may refer to entities that
 * are hidden from the reader.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/events.h"
#include "events/log.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

typedef struct ChangesetEvents
{
	int64 changeset;
	const char *action;
	const char *actor;
} ChangesetEvents;

static void
append(const ChangesetEvents *events, const char *type, const AspectSlot *slot,
	   JsonbBuilder *detail)
{
	build_int(detail, "changeset_id", events->changeset);
	event_append(&(Event){.type = type,
						  .ref = slot_ref(slot),
						  .actor = events->actor,
						  .detail = build_finish(detail)});
}

static bool
is_open(Jsonb *incident)
{
	return same_text(member_string(incident, "status"), "open");
}

/* Append an event for each incident that is open in "value" but not in "other", and count them. */
static int
append_incidents(const ChangesetEvents *events, const char *type, const AspectSlot *slot,
				 Jsonb *value, Jsonb *other)
{
	List *incidents = list_of_jsonb(other);
	StringMap *open_in_other = map_create();
	int count = 0;

	for (int i = 0; i < list_length(incidents); i++)
	{
		if (is_open(list_nth(incidents, i)))
			map_put(open_in_other, aspect_item_key(slot->aspect, list_nth(incidents, i)), slot);
	}
	incidents = list_of_jsonb(value);
	for (int i = 0; i < list_length(incidents); i++)
	{
		Jsonb *incident = list_nth(incidents, i);
		const char *id = aspect_item_key(slot->aspect, incident);
		JsonbBuilder detail;

		if (!is_open(incident) || map_get(open_in_other, id) != NULL)
			continue;
		detail = build_document();
		build_string(&detail, "id", id);
		build_string(&detail, "title", member_string(incident, "title"));
		append(events, type, slot, &detail);
		count++;
	}
	return count;
}

/* Returns false if the slot raises and resolves no incident.  A move only carries them along. */
static bool
append_incident_events(const ChangesetEvents *events, const AspectSlot *slot)
{
	int resolved;

	if (slot->aspect != ASPECT(INCIDENTS) || strcmp(events->action, "move") == 0 ||
		strcmp(events->action, "follow_renames") == 0)
		return false;
	resolved = append_incidents(events, "incident.resolved", slot, slot->previous, slot->value);
	return append_incidents(events, "incident.raised", slot, slot->value, slot->previous) > 0 ||
		   resolved > 0;
}

static int
compare_entities(const AspectSlot *a, const AspectSlot *b)
{
	if (a->subject->id != b->subject->id)
		return a->subject->id < b->subject->id ? -1 : 1;
	return strcmp(a->column, b->column);
}

static int
compare_slots(const ListCell *one, const ListCell *other)
{
	const AspectSlot *a = lfirst(one);
	const AspectSlot *b = lfirst(other);
	int order = compare_entities(a, b);

	return order != 0 ? order : strcmp(a->aspect->name, b->aspect->name);
}

/* Append the events of the entity whose slots begin at "first", and return the index after them. */
static int
append_entity_events(const ChangesetEvents *events, const List *slots, int first)
{
	const AspectSlot *entity = list_nth(slots, first);
	const char *names[ASPECT_COUNT];
	int count = 0;
	int next = first;

	for (; next < list_length(slots) && compare_entities(entity, list_nth(slots, next)) == 0;
		 next++)
	{
		const AspectSlot *slot = list_nth(slots, next);

		if (!append_incident_events(events, slot))
			names[count++] = slot->aspect->name;
	}
	if (count > 0)
	{
		JsonbBuilder detail = build_document();

		build_string(&detail, "action", events->action);
		build_strings(&detail, "aspects", names, count);
		append(events, "curation.changed", entity, &detail);
	}
	return next;
}

void
curation_events_append(const CurationEdit *edit, int64 changeset, const List *slots)
{
	ChangesetEvents events = {changeset, edit->action, caller_name()};
	List *sorted = list_copy(slots);
	MemoryContext scratch = scratch_begin();

	list_sort(sorted, compare_slots);
	for (int i = 0; i < list_length(sorted); scratch_reset(scratch))
		i = append_entity_events(&events, sorted, i);
	scratch_end(scratch);
	list_free(sorted);
}
