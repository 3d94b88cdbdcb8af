/*
 * merge.c
 *		Writes the aspects that an import brings, without overwriting what others wrote.
 *
 * An import removes only the values that it owns. It replaces those, and the values of the
 * sources in the option "overwrite". An aspect is owned by whoever first wrote its present
 * value (its effective version, see curation/rollback.c), so rolling back an edit also gives
 * the aspect back to its earlier owner.
 *
 * Aspects are compared twice. merge_subject compares them without a lock, so that an unchanged
 * dataset costs no write. Those that differ are checked again under the lock when their batch
 * is written, since someone may have edited them in between.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "curation/changes.h"
#include "curation/records.h"
#include "db/lookup.h"
#include "import/merge.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

/* A batch is written once it reaches either size. */
#define BATCH_CHANGES 20000
#define BATCH_BYTES (16 * MEBIBYTE)

StaticAssertDecl(ASPECT_COUNT <= 32, "each kind of aspect needs a bit in a uint32");

typedef struct PlannedChange
{
	AspectSlot *slot;
	Jsonb *value; /* NULL removes the aspect */
} PlannedChange;

/* Who wrote a version of an aspect. */
typedef struct Author
{
	const char *name;
	const char *source; /* NULL unless an import wrote it */
	const char *scope;	/* likewise */
} Author;

static void
begin_batch(ImportMerge *merge, const List *refs_to_delete)
{
	MemoryContext caller = MemoryContextSwitchTo(merge->context);

	merge->edit = edit_begin(psprintf("import_%s", merge->import->source), merge->import->dry_run);
	edit_will_use(merge->edit, NULL);
	for (int i = 0; i < list_length(refs_to_delete); i++)
		edit_will_delete(merge->edit, list_nth(refs_to_delete, i));
	edit_lock_definitions(merge->edit);
	MemoryContextSwitchTo(caller);
}

ImportMerge *
merge_begin(Import *import, const char *what, const List *refs_to_delete)
{
	ImportMerge *merge = palloc(sizeof(ImportMerge));

	*merge =
		(ImportMerge){.import = import,
					  .what = what,
					  .context = AllocSetContextCreate(CurrentMemoryContext, "catalog import batch",
													   ALLOCSET_DEFAULT_SIZES)};
	begin_batch(merge, refs_to_delete);
	return merge;
}

List *
stored_aspects_load(const char *subject)
{
	List *all = NIL;
	SqlRows rows;
	SqlRow row;

	if (!lookup_row("subject", "ref", CStringGetTextDatum(subject), LOOKUP_COLUMNS("id"), &row))
		return NIL;
	rows = lookup_prefix("aspect", "aspect_place",
						 LOOKUP_COLUMNS("column_name", "name", "id", "standing", "value"),
						 row_datum(row, 0));
	for (int64 i = 0; i < rows.count; i++)
	{
		StoredAspect *stored = palloc(sizeof(StoredAspect));

		row = sql_row(rows, i);
		*stored = (StoredAspect){row_text(row, 0), aspect_named(row_text(row, 1)) - aspects,
								 row_int8(row, 2), row_int4(row, 3), row_jsonb(row, 4)};
		all = lappend(all, stored);
	}
	return all;
}

const StoredAspect *
stored_aspect_find(const List *stored, AspectId aspect)
{
	for (int i = 0; i < list_length(stored); i++)
	{
		if (((const StoredAspect *) list_nth(stored, i))->aspect == aspect)
			return list_nth(stored, i);
	}
	return NULL;
}

/*
 * Return the author of an aspect's effective version. All fields are NULL if the aspect was
 * never written, or every write was rolled back.
 */
static Author
author_of(int64 aspect_id, int32 effective_version)
{
	SqlRows rows = {0};
	SqlRow row;

	if (effective_version != 0)
		rows = sql_read("SELECT s.written_by, i.source, i.scope FROM catalog_store.change c "
						"JOIN catalog_store.changeset s ON s.id = c.changeset_id "
						"LEFT JOIN catalog_store.import_changeset m ON m.changeset_id = s.id "
						"LEFT JOIN catalog_store.import i ON i.id = m.import_id "
						"WHERE c.aspect_id = $1 AND c.version = $2",
						arg_int8(aspect_id), arg_int4(effective_version));
	if (rows.count == 0)
		return (Author){0};
	row = sql_row(rows, 0);
	return (Author){row_text(row, 0), row_text(row, 1), row_text(row, 2)};
}

static bool
is_own(const Import *import, const char *subject, Author author)
{
	return same_text(author.source, import->source) &&
		   (!ref_names_dataset(subject) || strcmp(author.scope, import->scope) == 0);
}

bool
import_owns_aspect(const Import *import, const char *subject, int64 aspect_id,
				   int32 effective_version)
{
	return is_own(import, subject, author_of(aspect_id, effective_version));
}

/*
 * An aspect that a person removed stays removed. One that another import removed may be
 * written, since that only means that the other source has no value for it.
 */
bool
merge_keeps_stored(Import *import, const char *subject, const StoredAspect *stored)
{
	Author author = author_of(stored->id, stored->effective_version);

	if (author.name == NULL || is_own(import, subject, author) ||
		(author.source != NULL && stored->value == NULL))
		return false;
	for (int i = 0; i < list_length(import->overwritten); i++)
	{
		if (same_text(author.source, list_nth(import->overwritten, i)))
			return false;
	}
	import->report.counts[COUNT_ASPECTS_KEPT]++;
	report_add_item(
		&import->report, LIST_KEPT, "",
		OBJECT_OF("ref", *stored->column == '\0' ? subject : ref_of_column(subject, stored->column),
				  "aspect", aspects[stored->aspect].name, "written_by", author.name,
				  "imported_from", author.source));
	return true;
}

/* Add a change to the batch. The value is copied, since callers work in a scratch context. */
static void
plan_change(ImportMerge *merge, const char *subject, const char *column, int aspect,
			const Jsonb *value)
{
	AspectSlot *slot = edit_slot(merge->edit, subject, column, &aspects[aspect]);
	MemoryContext caller = MemoryContextSwitchTo(merge->context);
	PlannedChange *planned = palloc(sizeof(PlannedChange));

	*planned = (PlannedChange){slot, jsonb_copy(value)};
	merge->plans = lappend(merge->plans, planned);
	merge->bytes += value == NULL ? 0 : VARSIZE(value);
	MemoryContextSwitchTo(caller);
}

void
merge_subject(ImportMerge *merge, const char *subject, const List *stored,
			  const IncomingAspects *all_incoming, uint32 managed, const TargetColumns *columns)
{
	Import *import = merge->import;

	for (int i = 0; i < list_length(stored); i++)
	{
		const StoredAspect *current = list_nth(stored, i);
		IncomingAspect *incoming =
			incoming_aspect_find(all_incoming, current->column, current->aspect);
		bool is_on_dropped_column;

		CHECK_FOR_INTERRUPTS();
		Assert(columns != NULL || *current->column == '\0');
		is_on_dropped_column =
			*current->column != '\0' && map_get(columns->exact, current->column) == NULL;
		merge->bytes += current->value == NULL ? 0 : VARSIZE(current->value);
		if (incoming != NULL && incoming->value != NULL)
		{
			bool is_same = jsonb_same(incoming->value, current->value);

			import->report.counts[COUNT_ASPECTS_UNCHANGED] += is_same;
			incoming->keeps_stored = is_same || merge_keeps_stored(import, subject, current);
		}
		else if (current->value != NULL && (managed & (1U << current->aspect)) &&
				 !is_on_dropped_column && (incoming == NULL || !incoming->keeps_stored) &&
				 import_owns_aspect(import, subject, current->id, current->effective_version))
			plan_change(merge, subject, current->column, current->aspect, NULL);
	}
	for (int i = 0; i < list_length(all_incoming->all); i++)
	{
		const IncomingAspect *incoming = list_nth(all_incoming->all, i);

		if (incoming->value != NULL && !incoming->keeps_stored)
			plan_change(merge, subject, incoming->column, incoming->kind, incoming->value);
	}
}

/* Replace each planned tag by the spelling that operations_define_tags chose for it. */
static void
respell_tags(PlannedChange *planned, StringMap *additions)
{
	List *tags = list_of_jsonb(planned->value);

	for (int i = 0; i < list_length(tags); i++)
	{
		const AspectOperation *addition =
			map_get(additions, aspect_item_key(ASPECT(TAGS), list_nth(tags, i)));

		lfirst(list_nth_cell(tags, i)) = addition->value;
	}
	planned->value = jsonb_of_list(tags);
}

/*
 * Create the tags that the batch uses and the catalog lacks, and give every tag its stored
 * spelling. This goes through the code of catalog_apply, with one operation for each tag.
 */
static void
define_tags(ImportMerge *merge)
{
	StringMap *by_key = map_create();
	List *additions = NIL;
	List *tagged = NIL;

	for (int i = 0; i < list_length(merge->plans); i++)
	{
		PlannedChange *planned = list_nth(merge->plans, i);
		List *tags = planned->slot->aspect == ASPECT(TAGS) ? list_of_jsonb(planned->value) : NIL;

		if (tags != NIL)
			tagged = lappend(tagged, planned);
		for (int j = 0; j < list_length(tags); j++)
		{
			const char *key = aspect_item_key(ASPECT(TAGS), list_nth(tags, j));
			AspectOperation *addition;

			if (map_get(by_key, key) != NULL)
				continue;
			addition = palloc(sizeof(AspectOperation));
			*addition = (AspectOperation){i, planned->slot, VERB_ADD, key, list_nth(tags, j), -1};
			additions = lappend(additions, addition);
			map_put(by_key, key, addition);
		}
	}
	operations_define_tags(merge->edit, additions);
	for (int i = 0; i < list_length(tagged); i++)
		respell_tags(list_nth(tagged, i), by_key);
}

/*
 * Add an aspect's id or a tag's reference to the set import->dry_run_links. The map's values
 * only need to be non-NULL.
 */
static void
remember_dry_run_key(Import *import, const char *key)
{
	if (map_get(import->dry_run_links, key) == NULL)
		map_put(import->dry_run_links, MemoryContextStrdup(import->report.context, key), import);
}

/*
 * Remember the links that a dry run would have changed. definitions_delete needs them to
 * report the same as a real import, which would find the changes in the tables.
 */
static void
remember_dry_run_links(Import *import, const AspectSlot *slot)
{
	List *tags = slot->aspect == ASPECT(TAGS) ? list_of_jsonb(slot->value) : NIL;

	if (slot->id != 0 && slot->aspect->links != LINKS_NONE)
		remember_dry_run_key(import, psprintf(INT64_FORMAT, slot->id));
	for (int i = 0; i < list_length(tags); i++)
		remember_dry_run_key(import, tag_ref(aspect_item_key(ASPECT(TAGS), list_nth(tags, i))));
}

bool
merge_would_relink(const Import *import, int64 aspect_id)
{
	return map_get(import->dry_run_links, psprintf(INT64_FORMAT, aspect_id)) != NULL;
}

bool
merge_would_tag(const Import *import, const char *name)
{
	return map_get(import->dry_run_links, tag_ref(utf8_lower(name))) != NULL;
}

/*
 * Put a planned value into its locked slot, unless the slot already has that value, or someone
 * else has written the aspect since the change was planned.
 */
static void
apply_change(ImportMerge *merge, const PlannedChange *planned)
{
	Import *import = merge->import;
	AspectSlot *slot = planned->slot;
	const char *subject = slot->subject->ref;
	StoredAspect current = {slot->column, slot->aspect - aspects, slot->id, slot->effective_version,
							slot->previous};

	Assert(slot->is_loaded);
	if (jsonb_same(planned->value, slot->previous) ||
		(planned->value == NULL
			 ? !import_owns_aspect(import, subject, slot->id, slot->effective_version)
			 : merge_keeps_stored(import, subject, &current)))
		return;
	if (slot->id == 0 && !import->dry_run)
		record_assume_implicit_tag(merge->edit, slot);
	slot_set(merge->edit, slot, planned->value);
	if (import->dry_run)
		remember_dry_run_links(import, slot);
	import->report.counts[COUNT_ASPECTS_WRITTEN]++;
	import->report.counts[COUNT_ASPECTS_REMOVED] += planned->value == NULL;
}

void
merge_write(Import *import, CurationEdit *edit, List *changed, const char *what)
{
	JsonbBuilder out = build_document();
	int64 changeset;

	if (import->dry_run)
		return;
	edit_set_note(edit, psprintf("import " INT64_FORMAT ": %s", import->id, what));
	changeset = edit_write(edit, changed);
	if (changeset == 0)
		return;
	sql_exec("INSERT INTO catalog_store.import_changeset VALUES ($1, $2)", arg_int8(changeset),
			 arg_int8(import->id));
	build_int(&out, "id", changeset);
	report_add_item(&import->report, LIST_CHANGESETS, "", member_of(build_finish(&out), "id"));
}

/* Lock the batch's subjects, write its changeset and its edges, and empty it. */
static void
write_batch(ImportMerge *merge)
{
	MemoryContext caller = MemoryContextSwitchTo(merge->context);
	CurationEdit *edit = merge->edit;
	MemoryContext scratch;

	define_tags(merge);
	edit_load(edit);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(merge->plans); i++, scratch_reset(scratch))
		apply_change(merge, list_nth(merge->plans, i));
	scratch_end(scratch);

	/*
	 * Record the edges as effects of the changeset, so that its rollback undoes them too. They
	 * take the form of a move's effects; the empty arrays are for grants and insights.
	 */
	if (merge->edge_steps != NIL && !edit->only_reads)
	{
		SqlRows effects = sql_exec("SELECT catalog_store.build_move_effects("
								   "  $1, '[]', catalog_store.rewire_edges($2), '[]')",
								   arg_jsonb(jsonb_of_list(merge->edge_targets)),
								   arg_jsonb(jsonb_of_list(merge->edge_steps)));

		edit_set_effects(edit, row_jsonb(sql_row(effects, 0), 0));
	}
	merge_write(merge->import, edit, edit_changed(edit), merge->what);
	edit_end(edit);

	Assert(caller != merge->context);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(merge->context);
	*merge = (ImportMerge){.import = merge->import, .what = merge->what, .context = merge->context};
}

void
merge_flush_if_full(ImportMerge *merge)
{
	if (list_length(merge->plans) + list_length(merge->edge_steps) >= BATCH_CHANGES ||
		merge->bytes >= BATCH_BYTES)
	{
		write_batch(merge);
		begin_batch(merge, NIL);
	}
}

void
merge_end(ImportMerge *merge)
{
	write_batch(merge);
	MemoryContextDelete(merge->context);
}
