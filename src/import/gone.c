/*
 * gone.c
 *		Deleting the definitions that an earlier import brought and the source no longer has.
 *
 * One stays while anything on it is another's writing, or while it is in use.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "import/definitions.h"
#include "import/merge.h"
#include "json/jsonb_values.h"

typedef struct Doomed
{
	const char *ref;
	List *stored;
	List *users; /* references */
	bool stays;
} Doomed;

static bool
is_all_imported(const Import *import, const Doomed *doomed)
{
	const Stored *record = stored_find(doomed->stored, ASPECT_DEFINITION);

	for (int i = 0; i < list_length(doomed->stored); i++)
	{
		const Stored *held = list_nth(doomed->stored, i);

		if (held->value != NULL && !is_imported(import, doomed->ref, held->id, held->standing))
			return false;
	}
	return record != NULL && record->value != NULL;
}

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

/* Returns whether one more has to stay. */
static bool
spare_the_used(const List *all, StringMap *by_ref)
{
	bool spared = false;

	for (int i = 0; i < list_length(all); i++)
	{
		Doomed *doomed = list_nth(all, i);

		CHECK_FOR_INTERRUPTS();
		for (int j = 0; j < list_length(doomed->users) && !doomed->stays; j++)
		{
			const Doomed *user = map_get(by_ref, list_nth(doomed->users, j));

			doomed->stays = user == NULL || user->stays;
			spared |= doomed->stays;
		}
	}
	return spared;
}

void
definitions_delete(Import *import, const List *gone_refs)
{
	Merge *merge = merge_begin(import, "definitions that are gone", gone_refs);
	MemoryContext scratch = scratch_begin();
	StringMap *by_ref = map_create();
	Wishes none = wishes_begin();
	List *all = NIL;

	for (int i = 0; i < list_length(gone_refs); i++)
	{
		Doomed *doomed = palloc(sizeof(Doomed));
		const char *ref = list_nth(gone_refs, i);
		Ref parsed = ref_parse(ref);

		*doomed = (Doomed){ref, stored_aspects(ref), users_of(import, ref), false};
		doomed->stays = !is_all_imported(import, doomed) ||
						(parsed.entity == REF_TAG && merge_would_tag(import, parsed.name));
		map_put(by_ref, ref, doomed);
		all = lappend(all, doomed);
	}
	while (spare_the_used(all, by_ref))
		;

	for (int i = 0; i < list_length(all); i++)
	{
		const Doomed *doomed = list_nth(all, i);

		if (doomed->stays)
			report_list(&import->report, LIST_KEPT, "definitions",
						OBJECT_OF("ref", doomed->ref, "aspect", "definition", "reason",
								  "the source no longer has it, but others use it or wrote on it"));
		else
			merge_subject(merge, doomed->ref, doomed->stored, &none, PG_UINT32_MAX, NULL);
		import->report.counts[doomed->stays ? COUNT_ASPECTS_KEPT : COUNT_DEFINITIONS_REMOVED]++;
	}
	scratch_end(scratch);
	merge_end(merge);
}
