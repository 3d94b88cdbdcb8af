/*
 * merge.c
 *		Writing what an import brings, and keeping what others wrote.
 *
 * An aspect belongs to whoever wrote its standing version, so a rollback hands it
 * back by itself.  Aspects are compared before anything is locked, so that an
 * unchanged dataset costs no write; those that differ are judged under the lock.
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

#define LOT_CHANGES 20000
#define LOT_BYTES (16 * MEBIBYTE)

typedef struct Planned
{
	Slot *slot;
	Jsonb *value;
} Planned;

typedef struct Author
{
	const char *name;
	const char *source; /* NULL unless an import wrote it */
	const char *scope;
} Author;

static void
begin_lot(Merge *merge, const List *doomed_refs)
{
	MemoryContext caller = MemoryContextSwitchTo(merge->context);

	merge->edit = edit_begin(psprintf("import_%s", merge->import->source), merge->import->dry_run);
	edit_will_use(merge->edit, NULL);
	for (int i = 0; i < list_length(doomed_refs); i++)
		edit_will_delete(merge->edit, list_nth(doomed_refs, i));
	edit_lock_definitions(merge->edit);
	MemoryContextSwitchTo(caller);
}

Merge *
merge_begin(Import *import, const char *what, const List *doomed_refs)
{
	Merge *merge = palloc(sizeof(Merge));

	*merge = (Merge){.import = import,
					 .what = what,
					 .context = AllocSetContextCreate(CurrentMemoryContext, "catalog import lot",
													  ALLOCSET_DEFAULT_SIZES)};
	begin_lot(merge, doomed_refs);
	return merge;
}

List *
stored_aspects(const char *subject)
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
		Stored *stored = palloc(sizeof(Stored));

		row = sql_row(rows, i);
		*stored = (Stored){row_text(row, 0), aspect_named(row_text(row, 1)) - aspects,
						   row_int8(row, 2), row_int4(row, 3), row_jsonb(row, 4)};
		all = lappend(all, stored);
	}
	return all;
}

const Stored *
stored_find(const List *stored, AspectId aspect)
{
	for (int i = 0; i < list_length(stored); i++)
	{
		if (((const Stored *) list_nth(stored, i))->aspect == aspect)
			return list_nth(stored, i);
	}
	return NULL;
}

/* All NULL for an aspect that was never written, or was rolled back to that. */
static Author
author_of(int64 aspect_id, int32 standing)
{
	SqlRows rows = {0};
	SqlRow row;

	if (standing != 0)
		rows = sql_read("SELECT s.written_by, i.source, i.scope FROM catalog_store.change c "
						"JOIN catalog_store.changeset s ON s.id = c.changeset_id "
						"LEFT JOIN catalog_store.import_changeset m ON m.changeset_id = s.id "
						"LEFT JOIN catalog_store.import i ON i.id = m.import_id "
						"WHERE c.aspect_id = $1 AND c.version = $2",
						arg_int8(aspect_id), arg_int4(standing));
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
is_imported(const Import *import, const char *subject, int64 aspect_id, int32 standing)
{
	return is_own(import, subject, author_of(aspect_id, standing));
}

/* A person's removal is a decision.  Another import's only says that it has nothing. */
bool
merge_keeps(Import *import, const char *subject, const Stored *stored)
{
	Author author = author_of(stored->id, stored->standing);

	if (author.name == NULL || is_own(import, subject, author) ||
		(author.source != NULL && stored->value == NULL))
		return false;
	for (int i = 0; i < list_length(import->overwritten); i++)
	{
		if (same_text(author.source, list_nth(import->overwritten, i)))
			return false;
	}
	import->report.counts[COUNT_ASPECTS_KEPT]++;
	report_list(
		&import->report, LIST_KEPT, "",
		OBJECT_OF("ref", *stored->column == '\0' ? subject : ref_of_column(subject, stored->column),
				  "aspect", aspects[stored->aspect].name, "written_by", author.name,
				  "imported_from", author.source));
	return true;
}

static void
plan(Merge *merge, const char *subject, const char *column, int aspect, const Jsonb *value)
{
	Slot *slot = edit_slot(merge->edit, subject, column, &aspects[aspect]);
	MemoryContext caller = MemoryContextSwitchTo(merge->context);
	Planned *planned = palloc(sizeof(Planned));

	*planned = (Planned){slot, jsonb_copy(value)};
	merge->plans = lappend(merge->plans, planned);
	merge->bytes += value == NULL ? 0 : VARSIZE(value);
	MemoryContextSwitchTo(caller);
}

void
merge_subject(Merge *merge, const char *subject, const List *stored, const Wishes *wishes,
			  uint32 managed, const Columns *columns)
{
	Import *import = merge->import;

	for (int i = 0; i < list_length(stored); i++)
	{
		const Stored *held = list_nth(stored, i);
		Wish *wish = wish_find(wishes, held->column, held->aspect);
		bool is_dormant = *held->column != '\0' && map_get(columns->exact, held->column) == NULL;

		CHECK_FOR_INTERRUPTS();
		merge->bytes += held->value == NULL ? 0 : VARSIZE(held->value);
		if (wish != NULL && wish->value != NULL)
		{
			bool is_same = jsonb_same(wish->value, held->value);

			import->report.counts[COUNT_ASPECTS_UNCHANGED] += is_same;
			wish->is_unknown = is_same || merge_keeps(import, subject, held);
		}
		else if (held->value != NULL && (managed & (1U << held->aspect)) && !is_dormant &&
				 (wish == NULL || !wish->is_unknown) &&
				 is_imported(import, subject, held->id, held->standing))
			plan(merge, subject, held->column, held->aspect, NULL);
	}
	for (int i = 0; i < list_length(wishes->all); i++)
	{
		const Wish *wish = list_nth(wishes->all, i);

		if (wish->value != NULL && !wish->is_unknown)
			plan(merge, subject, wish->column, wish->kind, wish->value);
	}
}

static void
respell_tags(Planned *planned, StringMap *additions)
{
	List *tags = list_of_jsonb(planned->value);

	for (int i = 0; i < list_length(tags); i++)
	{
		const Operation *addition =
			map_get(additions, aspect_item_key(ASPECT(TAGS), list_nth(tags, i)));

		lfirst(list_nth_cell(tags, i)) = addition->value;
	}
	planned->value = jsonb_of_list(tags);
}

/* The tags that the plans use are defined and spelt as for an apply. */
static void
define_tags(Merge *merge)
{
	StringMap *by_key = map_create();
	List *additions = NIL;
	List *tagged = NIL;

	for (int i = 0; i < list_length(merge->plans); i++)
	{
		Planned *planned = list_nth(merge->plans, i);
		List *tags = planned->slot->aspect == ASPECT(TAGS) ? list_of_jsonb(planned->value) : NIL;

		if (tags != NIL)
			tagged = lappend(tagged, planned);
		for (int j = 0; j < list_length(tags); j++)
		{
			const char *key = aspect_item_key(ASPECT(TAGS), list_nth(tags, j));
			Operation *addition;

			if (map_get(by_key, key) != NULL)
				continue;
			addition = palloc(sizeof(Operation));
			*addition = (Operation){i, planned->slot, VERB_ADD, key, list_nth(tags, j), -1};
			additions = lappend(additions, addition);
			map_put(by_key, key, addition);
		}
	}
	operations_define_tags(merge->edit, additions);
	for (int i = 0; i < list_length(tagged); i++)
		respell_tags(list_nth(tagged, i), by_key);
}

static void
pretend(Import *import, const char *key)
{
	if (map_get(import->pretended, key) == NULL)
		map_put(import->pretended, MemoryContextStrdup(import->report.context, key), import);
}

/* Whether a definition is still in use depends on what a dry run does not write. */
static void
pretend_links(Import *import, const Slot *slot)
{
	List *tags = slot->aspect == ASPECT(TAGS) ? list_of_jsonb(slot->value) : NIL;

	if (slot->id != 0 && slot->aspect->links != LINKS_NONE)
		pretend(import, psprintf(INT64_FORMAT, slot->id));
	for (int i = 0; i < list_length(tags); i++)
		pretend(import, tag_ref(aspect_item_key(ASPECT(TAGS), list_nth(tags, i))));
}

bool
merge_would_relink(const Import *import, int64 aspect_id)
{
	return map_get(import->pretended, psprintf(INT64_FORMAT, aspect_id)) != NULL;
}

bool
merge_would_tag(const Import *import, const char *name)
{
	return map_get(import->pretended, tag_ref(utf8_lower(name))) != NULL;
}

static void
carry_out(Merge *merge, const Planned *planned)
{
	Import *import = merge->import;
	Slot *slot = planned->slot;
	const char *subject = slot->subject->ref;
	Stored held = {slot->column, slot->aspect - aspects, slot->id, slot->standing, slot->previous};

	if (jsonb_same(planned->value, slot->previous) ||
		(planned->value == NULL ? !is_imported(import, subject, slot->id, slot->standing)
								: merge_keeps(import, subject, &held)))
		return;
	if (slot->id == 0 && !import->dry_run)
		record_imply(merge->edit, slot);
	slot_set(merge->edit, slot, planned->value);
	if (import->dry_run)
		pretend_links(import, slot);
	import->report.counts[COUNT_ASPECTS_WRITTEN]++;
	import->report.counts[COUNT_ASPECTS_REMOVED] += planned->value == NULL;
}

void
merge_write(Import *import, Edit *edit, List *changed, const char *what)
{
	Builder out = build_document();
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
	report_list(&import->report, LIST_CHANGESETS, "", member_of(build_finish(&out), "id"));
}

static void
write_lot(Merge *merge)
{
	MemoryContext caller = MemoryContextSwitchTo(merge->context);
	Edit *edit = merge->edit;
	MemoryContext scratch;

	define_tags(merge);
	edit_load(edit);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(merge->plans); i++, scratch_reset(scratch))
		carry_out(merge, list_nth(merge->plans, i));
	scratch_end(scratch);

	/* The edges are effects of the changeset, as a move's are, so its rollback takes them back. */
	if (merge->steps != NIL && !edit->only_reads)
	{
		SqlRows effects =
			sql_exec("SELECT catalog_store.moving_effects("
					 "  $1, '[]', catalog_store.rewire_edges($2), '[]')",
					 arg_jsonb(jsonb_of_list(merge->fed)), arg_jsonb(jsonb_of_list(merge->steps)));

		edit_set_effects(edit, row_jsonb(sql_row(effects, 0), 0));
	}
	merge_write(merge->import, edit, edit_changed(edit), merge->what);
	edit_end(edit);

	MemoryContextSwitchTo(caller);
	MemoryContextReset(merge->context);
	*merge = (Merge){.import = merge->import, .what = merge->what, .context = merge->context};
}

void
merge_flush_if_full(Merge *merge)
{
	if (list_length(merge->plans) + list_length(merge->steps) >= LOT_CHANGES ||
		merge->bytes >= LOT_BYTES)
	{
		write_lot(merge);
		begin_lot(merge, NIL);
	}
}

void
merge_end(Merge *merge)
{
	write_lot(merge);
	MemoryContextDelete(merge->context);
}
