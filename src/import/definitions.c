/*
 * definitions.c
 *		Importing definitions, each under the key that it was first stored under.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "base/sorted_set.h"
#include "curation/records.h"
#include "import/definitions.h"
#include "import/merge.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

#define MANAGED                                                                                    \
	(ASPECT_BIT(DESCRIPTION) | ASPECT_BIT(OWNERS) | ASPECT_BIT(DOCUMENTATION) |                    \
	 ASPECT_BIT(CUSTOM_PROPERTIES) | ASPECT_BIT(DOMAIN) | ASPECT_BIT(PARENT) | ASPECT_BIT(ASSETS))

typedef struct Placing
{
	Import *import;
	Merge *merge;
	MemoryContext context;
	StringMap *ref_by_key; /* of earlier imports */
	StringMap *is_keyed;   /* by reference */
	StringMap *written;	   /* Foreigns, by reference in lower case, in which tags are one */
	StringMap *parents;	   /* those that this import changes, by reference; "" for none */
} Placing;

/* Where a Foreign goes. */
typedef struct Place
{
	const Definition *definition; /* NULL if nowhere */
	Jsonb *record;				  /* NULL to leave it without one */
} Place;

static const char *
parent_of(const char *ref)
{
	const Stored *parent = stored_find(stored_aspects(ref), ASPECT_PARENT);

	return parent == NULL ? NULL : member_string(parent->value, "ref");
}

static Jsonb *
record_for(const Foreign *foreign, const Definition *definition, Jsonb *stored)
{
	bool is_renamed = strcmp(utf8_lower(foreign->name), utf8_lower(definition->name)) != 0;

	if (foreign->entity == REF_TAG)
		return jsonb_with(stored != NULL ? stored : OBJECT_OF("name", definition->name),
						  "display_name", jsonb_of_string(is_renamed ? foreign->name : NULL));
	return jsonb_with(stored != NULL ? stored : OBJECT_OF("slug", definition->slug), "name",
					  jsonb_of_string(foreign->name));
}

/* A tag that came into being by being used needs a record only for a display name. */
static Place
place_at_live(const Foreign *foreign, const Definition *definition)
{
	const Stored *stored = stored_find(stored_aspects(definition->ref), ASPECT_DEFINITION);
	Jsonb *held = stored != NULL ? stored->value : NULL;
	Jsonb *record = record_for(foreign, definition, held);

	return (Place){definition,
				   held != NULL || member_of(record, "display_name") != NULL ? record : NULL};
}

static const Definition *
live_with_slug(RefEntity entity, const char *slug)
{
	const Definition *found = directory_find(&(Ref){.entity = entity, .name = slug});

	return found == NULL || found->deleted ? NULL : found;
}

/* One that an import or its rollback deleted comes back.  One that a person deleted does not. */
static Place
place_at_deleted(Placing *placing, const Foreign *foreign, const Definition *definition)
{
	const Stored *stored = stored_find(stored_aspects(definition->ref), ASPECT_DEFINITION);
	const Definition *holder = live_with_slug(foreign->entity, definition->slug);
	Jsonb *record = record_for(foreign, definition, NULL);

	if (holder != NULL && foreign->entity == REF_TAG)
		return place_at_live(foreign, holder);
	if (stored != NULL && merge_keeps(placing->import, definition->ref, stored))
	{
		report_skipped(&placing->import->report, foreign->key, "it was deleted in the catalog");
		return (Place){0};
	}
	for (int number = 2; holder != NULL; number++)
	{
		const char *slug = psprintf("%s-%d", definition->slug, number);

		record = jsonb_with(record, "slug", jsonb_of_string(slug));
		holder = live_with_slug(foreign->entity, slug);
	}

	/* At once, or a new definition of this lot could take the slug. */
	if (!placing->import->dry_run)
		directory_update(definition->ref, record);
	return (Place){definition, record};
}

/* What somebody has defined already, with this name and in this place. */
static const Definition *
find_twin(const Placing *placing, const Foreign *foreign, const char *parent)
{
	List *namesakes = directory_named(foreign->entity, foreign->name);

	for (int i = 0; i < list_length(namesakes); i++)
	{
		const Definition *namesake = list_nth(namesakes, i);

		if (foreign->entity == REF_TAG || (map_get(placing->is_keyed, namesake->ref) == NULL &&
										   same_text(parent, parent_of(namesake->ref))))
			return namesake;
	}
	return NULL;
}

static const Definition *
add_definition(const Placing *placing, const Foreign *foreign)
{
	Definition *pretended = palloc0(sizeof(Definition));

	if (!placing->import->dry_run)
		return foreign->entity == REF_TAG
				   ? record_try_add(placing->merge->edit, REF_TAG, foreign->name,
									utf8_lower(foreign->name))
				   : record_add(placing->merge->edit, foreign->entity, foreign->name, NULL);

	pretended->name = pretended->slug = foreign->name;
	pretended->ref = foreign->entity == REF_TAG
						 ? tag_ref(foreign->name)
						 : psprintf("mcp:%s:new-%p", ref_entity_name(foreign->entity), foreign);
	return pretended;
}

static Place
find_place(Placing *placing, const Foreign *foreign, const char *parent)
{
	const char *known = map_get(placing->ref_by_key, foreign->key);
	const Definition *definition = known != NULL ? directory_get(known) : NULL;

	if (definition != NULL)
		return definition->deleted ? place_at_deleted(placing, foreign, definition)
								   : place_at_live(foreign, definition);
	for (;; edit_refresh(placing->merge->edit))
	{
		CHECK_FOR_INTERRUPTS();
		definition = find_twin(placing, foreign, parent);
		if (definition != NULL)
			return place_at_live(foreign, definition);
		definition = add_definition(placing, foreign);
		if (definition == NULL)
			continue;

		/* A tag that a person deleted is back, as after an apply; its record stays theirs. */
		if (stored_find(stored_aspects(definition->ref), ASPECT_DEFINITION) != NULL)
			return (Place){definition, NULL};
		return (Place){definition, record_for(foreign, definition, NULL)};
	}
}

/* It may not be written yet, and in a dry run it never is. */
static const char *
planned_parent_of(const Placing *placing, const char *ref)
{
	const char *parent = map_get(placing->parents, ref);

	return parent != NULL ? parent : parent_of(ref);
}

/* A parent that a person gave may stand against the source's order. */
static bool
closes_cycle(const Placing *placing, const char *ref, const char *parent)
{
	for (int depth = 1; is_filled(parent); depth++, parent = planned_parent_of(placing, parent))
	{
		if (strcmp(parent, ref) == 0 || depth >= MAX_NESTING)
			return true;
	}
	return false;
}

static void
wish_parent(Placing *placing, const Foreign *foreign, const char *parent, Wishes *wishes)
{
	Wish *wish = wish_at(wishes, "", ASPECT_PARENT, foreign->key);

	wish->is_unknown = map_get(placing->ref_by_key, foreign->key) != NULL &&
					   !same_text(parent, parent_of(foreign->ref)) &&
					   closes_cycle(placing, foreign->ref, parent);
	if (wish->is_unknown)
		report_lost(&placing->import->report, foreign->key, psprintf("parent: %s", foreign->parent),
					"it would lie under itself, or too deep");
	else
		wish->value = OBJECT_OF("ref", parent);
}

static void
wish_asset(Import *import, Wish *wish, const char *key, List **targets)
{
	List *found = import->find_datasets(import, key);

	if (found == NIL)
		report_lost(&import->report, wish->origin, psprintf("assets: %s", key),
					"no connection catalogs it");
	for (int i = 0; i < list_length(found); i++)
		wish_add(wish, (Fact){.kind = ASPECT_ASSETS, .key = ((Holding *) list_nth(found, i))->ref});
	*targets = list_concat(*targets, found);
}

static int
compare_keys(const ListCell *a, const ListCell *b)
{
	return strcmp(((Fact *) lfirst(a))->key, ((Fact *) lfirst(b))->key);
}

/* A product's assets on another platform or connection are the business of that one's import. */
static void
keep_other_assets(const Import *import, Wish *wish, const Stored *stored)
{
	List *items = stored != NULL ? list_of_jsonb(stored->value) : NIL;

	for (int i = 0; i < list_length(items); i++)
	{
		const char *ref = member_string(list_nth(items, i), "ref");
		const Holding *dataset = holdings_get(&import->holdings, ref);

		if (dataset == NULL || !dataset->is_target)
			wish_add(wish,
					 (Fact){ASPECT_ASSETS, NULL, ref, member_string(list_nth(items, i), "role")});
	}
	list_sort(wish->facts, compare_keys);
}

static void
merge_definition(Placing *placing, const Foreign *foreign, Jsonb *record, const char *parent)
{
	Import *import = placing->import;
	List *stored = stored_aspects(foreign->ref);
	const Stored *status = stored_find(stored, ASPECT_STATUS);
	const Stored *held_parent = stored_find(stored, ASPECT_PARENT);
	Wishes wishes = wishes_begin();
	Record facts = foreign->facts;
	List *targets = NIL;

	for (Fact fact; fact_next(&facts, &fact);)
	{
		Wish *wish = wish_at(&wishes, "", fact.kind, foreign->key);

		if (fact.kind == ASPECT_ASSETS)
			wish_asset(import, wish, fact.key, &targets);
		else
			wish_add(wish, fact);
	}
	import_add_targets(import, targets);
	if (foreign->entity == REF_DATA_PRODUCT)
		keep_other_assets(import, wish_at(&wishes, "", ASPECT_ASSETS, foreign->key),
						  stored_find(stored, ASPECT_ASSETS));
	for (int i = 0; i < list_length(wishes.all); i++)
		wish_settle(import, list_nth(wishes.all, i), NULL);

	wish_at(&wishes, "", ASPECT_DEFINITION, foreign->key)->value = record;
	if (parent != NULL)
		wish_parent(placing, foreign, parent, &wishes);
	if (foreign->entity == REF_GLOSSARY_TERM &&
		(status == NULL || status->value == NULL ||
		 is_imported(import, foreign->ref, status->id, status->standing)))
		wish_at(&wishes, "", ASPECT_STATUS, foreign->key)->value = jsonb_of_string("draft");
	merge_subject(placing->merge, foreign->ref, stored, &wishes, MANAGED, NULL);

	if (parent != NULL && !wish_find(&wishes, "", ASPECT_PARENT)->is_unknown)
		map_put(placing->parents, foreign->ref, parent);
	else if (parent == NULL && held_parent != NULL &&
			 is_imported(import, foreign->ref, held_parent->id, held_parent->standing))
		map_put(placing->parents, foreign->ref, "");
}

static void
settle_key(Placing *placing, Foreign *foreign, const Definition *definition)
{
	foreign->ref = MemoryContextStrdup(placing->context, definition->ref);
	foreign->stored_name = MemoryContextStrdup(placing->context, definition->name);
	map_put(placing->is_keyed, foreign->ref, foreign);
	if (!placing->import->dry_run &&
		!same_text(foreign->ref, map_get(placing->ref_by_key, foreign->key)))
		sql_exec("INSERT INTO catalog_store.import_definition VALUES ($1, $2) "
				 "ON CONFLICT (key) DO UPDATE SET ref = excluded.ref",
				 arg_text(foreign->key), arg_text(foreign->ref));
}

static void place(Placing *placing, Foreign *foreign, int level);

static const char *
place_parent(Placing *placing, Foreign *foreign, int level)
{
	RefEntity entity = foreign->entity == REF_DOMAIN ? REF_DOMAIN : REF_GLOSSARY_NODE;
	Foreign *parent = map_get(placing->import->definitions, foreign->parent);
	const char *problem = "its definition is not imported";

	if (parent != NULL && parent->entity == entity)
	{
		if (level < MAX_NESTING)
			place(placing, parent, level + 1);
		if (parent->depth <= 0 || parent->depth >= MAX_NESTING - 1)
			problem = "it would lie under itself, or too deep";
		else if (parent->ref != NULL)
		{
			foreign->depth = parent->depth + 1;
			return parent->ref;
		}
	}
	report_lost(&placing->import->report, foreign->key, psprintf("parent: %s", foreign->parent),
				problem);
	return NULL;
}

static void
place(Placing *placing, Foreign *foreign, int level)
{
	Report *report = &placing->import->report;
	const char *parent = NULL;
	const char *folded_ref;
	Place found;

	check_stack_depth();
	if (foreign->depth != 0)
		return;
	foreign->depth = -1;
	if (!foreign->is_removed && foreign->parent != NULL)
		parent = place_parent(placing, foreign, level);
	foreign->depth = Max(foreign->depth, 1);
	if (foreign->is_removed)
		return;

	found = find_place(placing, foreign, parent);
	if (found.definition == NULL)
		return;
	settle_key(placing, foreign, found.definition);
	folded_ref = utf8_lower(foreign->ref);
	if (map_get(placing->written, folded_ref) != NULL)
	{
		report_lost(report, foreign->key, "description, owners",
					"another tag has its name, and the two are one here");
		return;
	}
	map_put(placing->written, MemoryContextStrdup(placing->context, folded_ref), foreign);
	merge_definition(placing, foreign, found.record, parent);
	merge_flush_if_full(placing->merge);
	report->counts[COUNT_DEFINITIONS]++;
	report->definitions[foreign->entity]++;
}

/* Returns the references under keys that the source no longer has. */
static List *
load_keys(Placing *placing)
{
	SqlRows rows =
		sql_exec("SELECT k.key, k.ref, d.deleted FROM catalog_store.import_definition k "
				 "JOIN catalog_store.definition d ON catalog_store.same_ref(d.ref, k.ref)");
	List *gone = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		const char *key = row_text(sql_row(rows, i), 0);
		char *ref = row_text(sql_row(rows, i), 1);
		const Foreign *foreign = map_get(placing->import->definitions, key);

		map_put(placing->ref_by_key, key, ref);
		map_put(placing->is_keyed, ref, key);
		if ((foreign == NULL || foreign->is_removed) && !row_bool(sql_row(rows, i), 2))
			gone = lappend(gone, ref);
	}
	return sorted_set(gone);
}

List *
definitions_write(Import *import, const List *foreigns)
{
	Placing placing = {import,		 NULL,		   CurrentMemoryContext, map_create(),
					   map_create(), map_create(), map_create()};
	List *unkeyed = load_keys(&placing);
	List *gone = NIL;
	MemoryContext scratch;

	placing.merge = merge_begin(import, "definitions", unkeyed);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(foreigns); i++, scratch_reset(scratch))
	{
		place(&placing, list_nth(foreigns, i), 1);
		import_progress(import, "writing definitions", i + 1, list_length(foreigns));
	}
	scratch_end(scratch);
	merge_end(placing.merge);

	/* A tag may have come back under another key. */
	for (int i = 0; i < list_length(unkeyed); i++)
	{
		if (map_get(placing.written, utf8_lower(list_nth(unkeyed, i))) == NULL)
			gone = lappend(gone, list_nth(unkeyed, i));
	}
	return gone;
}
