/*
 * delete_definitions.c
 *		Deletes the definitions that an earlier import brought and the source lacks.
 *
 * A definition stays if anyone else wrote one of its aspects, or if something that stays
 * refers to it.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "import/definitions.h"
#include "import/merge.h"
#include "json/jsonb_values.h"

/* A definition that may be deleted. */
typedef struct ObsoleteDefinition
{
	const char *ref;
	List *stored; /* its StoredAspects */
	List *users;  /* references of the datasets and definitions that refer to it */
	bool stays;
} ObsoleteDefinition;

/*
 * Whether the definition has a record (its aspect "definition"), and this source wrote all of
 * its aspects.
 */
static bool
is_all_imported(const Import *import, const ObsoleteDefinition *candidate)
{
	const StoredAspect *record = stored_aspect_find(candidate->stored, ASPECT_DEFINITION);

	for (int i = 0; i < list_length(candidate->stored); i++)
	{
		const StoredAspect *current = list_nth(candidate->stored, i);

		if (current->value != NULL &&
			!import_owns_aspect(import, candidate->ref, current->id, current->effective_version))
			return false;
	}
	return record != NULL && record->value != NULL;
}

/*
 * Return the subjects that refer to a definition. Citations in pages do not count, and in a dry
 * run neither do the aspects that a real import would have rewritten.
 */
static List *
users_of(const Import *import, const char *ref)
{
	SqlRows rows = sql_read("SELECT s.ref, a.id FROM catalog_store.aspect a "
							"JOIN catalog_store.subject s ON s.id = a.subject_id "
							"WHERE a.id = ANY (ARRAY(SELECT catalog_store.links_to($1))) "
							"  AND a.name <> 'page'",
							arg_text(ref));
	List *users = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);

		CHECK_FOR_INTERRUPTS();
		if (!merge_would_relink(import, row_int8(row, 1)))
			users = lappend(users, row_text(row, 0));
	}
	return users;
}

/*
 * Mark each candidate that is used by something that stays. Returns whether it marked any;
 * those may in turn use other candidates, so the caller repeats it.
 */
static bool
keep_those_in_use(const List *all, StringMap *by_ref)
{
	bool found_more = false;

	for (int i = 0; i < list_length(all); i++)
	{
		ObsoleteDefinition *candidate = list_nth(all, i);

		CHECK_FOR_INTERRUPTS();
		for (int j = 0; j < list_length(candidate->users) && !candidate->stays; j++)
		{
			const ObsoleteDefinition *user = map_get(by_ref, list_nth(candidate->users, j));

			candidate->stays = user == NULL || user->stays;
			found_more |= candidate->stays;
		}
	}
	return found_more;
}

void
definitions_delete(Import *import, const List *obsolete_refs)
{
	ImportMerge *merge = merge_begin(import, "definitions that are gone", obsolete_refs);
	MemoryContext scratch = scratch_begin();
	StringMap *by_ref = map_create();
	IncomingAspects none = incoming_aspects_begin();
	List *all = NIL;

	for (int i = 0; i < list_length(obsolete_refs); i++)
	{
		ObsoleteDefinition *candidate = palloc(sizeof(ObsoleteDefinition));
		const char *ref = list_nth(obsolete_refs, i);
		Ref parsed = ref_parse(ref);

		*candidate =
			(ObsoleteDefinition){ref, stored_aspects_load(ref), users_of(import, ref), false};
		candidate->stays = !is_all_imported(import, candidate) ||
						   (parsed.entity == REF_TAG && merge_would_tag(import, parsed.name));
		map_put(by_ref, ref, candidate);
		all = lappend(all, candidate);
	}
	while (keep_those_in_use(all, by_ref))
		;

	for (int i = 0; i < list_length(all); i++)
	{
		const ObsoleteDefinition *candidate = list_nth(all, i);

		if (candidate->stays)
			report_add_item(
				&import->report, LIST_KEPT, "definitions",
				OBJECT_OF("ref", candidate->ref, "aspect", "definition", "reason",
						  "the source no longer has it, but others use it or wrote on it"));
		else
			merge_subject(merge, candidate->ref, candidate->stored, &none, PG_UINT32_MAX, NULL);
		import->report.counts[candidate->stays ? COUNT_ASPECTS_KEPT : COUNT_DEFINITIONS_REMOVED]++;
	}
	scratch_end(scratch);
	merge_end(merge);
}
