/*
 * operations.c
 *		Performing operations on the values that an edit has loaded.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "base/compat.h"
#include "base/limits.h"
#include "base/scratch.h"
#include "curation/operations.h"
#include "json/jsonb_values.h"

/*
 * Raise an error unless the aspect has the expected version.  A removed aspect also
 * matches version 0, because a fetch omits it and so does not show its version.
 */
static void
check_version(const AspectOperation *operation)
{
	const AspectSlot *slot = operation->slot;
	int64 expected = operation->expected_version;

	if (expected >= 0 && expected != slot->version && (expected > 0 || slot->previous != NULL))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("aspect %s of \"%s\" is at version %d, not %lld", slot->aspect->name,
					   slot_ref(slot), slot->version, (long long) expected),
				errhint("Fetch it again, and see whether your change still holds."));
}

/* Set or remove an item, and return whether that changed anything. */
static bool
put(AspectCollection *items, const char *key, Jsonb *value)
{
	if (jsonb_same(collection_get(items, key), value))
		return false;
	collection_put(items, key, value);
	return true;
}

/*
 * Add an item, with a hash of its content as its id.  So a dry run shows the real id, and
 * adding the same item again changes nothing.  If a different item has that id, hash again with
 * the next seed. That happens when an incident is raised again after it was resolved.
 */
static bool
append(AspectCollection *items, Jsonb *value)
{
	for (uint64 seed = 0;; seed++)
	{
		uint64 hash = hash_bytes_extended((unsigned char *) VARDATA(value),
										  (int) VARSIZE(value) - VARHDRSZ, seed);
		const char *id = psprintf("%012llx", (unsigned long long) (hash >> 16));
		Jsonb *existing = collection_get(items, id);
		Jsonb *item = jsonb_with(value, "id", jsonb_of_string(id));

		CHECK_FOR_INTERRUPTS();
		if (existing == NULL || jsonb_same(existing, item))
			return put(items, id, item);
		pfree(item);
	}
}

/* Change or remove an item by its id.  An item that is hidden from the caller counts as missing. */
static bool
amend(CurationEdit *edit, AspectCollection *items, const AspectOperation *operation)
{
	Jsonb *item = collection_get(items, operation->key);
	JsonbBuilder out = build_document();

	if (item == NULL || !viewer_item_is_visible(&edit->viewer, items->aspect, item))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("none of the %s of \"%s\" has the id \"%s\"", items->aspect->name,
					   slot_ref(operation->slot), operation->key));
	build_members(&out, item);
	build_members(&out, operation->value);
	return put(items, operation->key, operation->value != NULL ? build_finish(&out) : NULL);
}

bool
operation_perform(CurationEdit *edit, const AspectOperation *operation)
{
	AspectSlot *slot = operation->slot;
	AspectCollection *items;

	Assert(slot->is_loaded);
	check_version(operation);
	if (operation->verb == VERB_APPEND || operation->value != NULL)
		slot_check_size(slot, operation->value);
	if (operation->verb == VERB_SET)
	{
		bool differs = !jsonb_same(slot->value, operation->value);

		slot_set(edit, slot, operation->value);
		return differs;
	}

	items = slot_collection(edit, slot);
	if (operation->verb == VERB_APPEND)
		return append(items, operation->value);
	if (operation->verb == VERB_AMEND)
		return amend(edit, items, operation);
	return (operation->verb == VERB_PUT || collection_get(items, operation->key) == NULL) &&
		   put(items, operation->key, operation->value);
}

static int
compare_tags(const ListCell *left, const ListCell *right)
{
	const AspectOperation *a = lfirst(left);
	const AspectOperation *b = lfirst(right);
	int order = strcmp(a->key, b->key);

	return order != 0 ? order : a->position - b->position;
}

/*
 * Return the stored spelling of a tag, creating the tag if need be.  The creation is not part
 * of the changeset. Otherwise the changeset could not be rolled back once someone else had used
 * the tag.
 */
static const char *
define_tag(CurationEdit *edit, const char *name, const char *folded)
{
	for (;;)
	{
		const DirectoryRow *tag = directory_find(&(Ref){.entity = REF_TAG, .name = name});

		if (tag != NULL && !tag->deleted)
			return tag->name;
		if (edit->only_reads || directory_add(REF_TAG, name, folded, caller_name()) != NULL)
			return name;
		CHECK_FOR_INTERRUPTS();
		edit_refresh(edit);
	}
}

void
operations_define_tags(CurationEdit *edit, const List *operations)
{
	List *additions = NIL;
	const AspectOperation *last = NULL;
	MemoryContext scratch;

	for (int i = 0; i < list_length(operations); i++)
	{
		AspectOperation *operation = list_nth(operations, i);

		if (operation->slot->aspect == ASPECT(TAGS) && operation->verb == VERB_ADD)
			additions = lappend(additions, operation);
	}
	if (additions == NIL)
		return;

	/* Create tags in the order of their names, so that two writers cannot deadlock. */
	Assert(!edit->has_loaded_subjects);
	list_sort(additions, compare_tags);
	edit_lock_definitions(edit);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(additions); i++, scratch_reset(scratch))
	{
		AspectOperation *operation = list_nth(additions, i);

		if (last == NULL || strcmp(last->key, operation->key) != 0)
		{
			const char *name = define_tag(edit, string_of_jsonb(operation->value), operation->key);

			MemoryContextSwitchTo(edit->context);
			operation->value = jsonb_of_string(name);
			MemoryContextSwitchTo(scratch);
			last = operation;
		}
		operation->value = last->value;
	}
	scratch_end(scratch);
}
