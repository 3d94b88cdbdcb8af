/*
 * definitions.c
 *		Imports tags, glossary terms and nodes, domains and data products.
 *
 * The table import_definition maps each of the source's keys (DataHub's URNs) to the reference
 * that it was first stored under. So a definition keeps its reference when the source renames
 * it, or deletes it and brings it back. A new key is mapped to an existing definition with the
 * same name and parent, or else to a new definition.
 *
 * The "record" of a definition is its aspect that holds its name and slug
 * (curation/records.h).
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

/* The aspects that the import removes from a definition when the source lacks them. */
#define MANAGED_ASPECTS                                                                            \
	(ASPECT_BIT(DESCRIPTION) | ASPECT_BIT(OWNERS) | ASPECT_BIT(DOCUMENTATION) |                    \
	 ASPECT_BIT(CUSTOM_PROPERTIES) | ASPECT_BIT(DOMAIN) | ASPECT_BIT(PARENT) | ASPECT_BIT(ASSETS))

/* The state of definitions_write. */
typedef struct DefinitionWriter
{
	Import *import;
	ImportMerge *merge;
	MemoryContext context; /* outlives the scratch context of each definition */
	StringMap *ref_by_key; /* the references that earlier imports stored, by the source's key */
	StringMap *has_key;	   /* the set of references that some key of the source maps to */
	StringMap *written;	   /* the set of references written so far, in lower case as tags compare */
	StringMap *parents;	   /* the planned new parent of each reference; "" for none */
} DefinitionWriter;

/* The catalog's definition that an incoming one is stored as. */
typedef struct Destination
{
	const DirectoryRow *definition; /* NULL if it is not imported */
	Jsonb *record;					/* the record to write, or NULL to write none */
} Destination;

/* Return the reference of a definition's stored parent, or NULL. */
static const char *
parent_of(const char *ref)
{
	const StoredAspect *parent = stored_aspect_find(stored_aspects_load(ref), ASPECT_PARENT);

	return parent == NULL ? NULL : member_string(parent->value, "ref");
}

/*
 * Return the stored record, or a new one, with the source's name. A tag's name is part of its
 * reference and cannot change, so a renamed tag gets a display_name.
 */
static Jsonb *
record_for(const IncomingDefinition *imported, const DirectoryRow *definition, Jsonb *stored)
{
	bool is_renamed = strcmp(utf8_lower(imported->name), utf8_lower(definition->name)) != 0;

	if (imported->entity == REF_TAG)
		return jsonb_with(stored != NULL ? stored : OBJECT_OF("name", definition->name),
						  "display_name", jsonb_of_string(is_renamed ? imported->name : NULL));
	return jsonb_with(stored != NULL ? stored : OBJECT_OF("slug", definition->slug), "name",
					  jsonb_of_string(imported->name));
}

/*
 * Use an existing definition. A tag that was created by putting it on an entity has no record,
 * and gets one only if it needs a display name.
 */
static Destination
reuse_live(const IncomingDefinition *imported, const DirectoryRow *definition)
{
	const StoredAspect *stored =
		stored_aspect_find(stored_aspects_load(definition->ref), ASPECT_DEFINITION);
	Jsonb *current = stored != NULL ? stored->value : NULL;
	Jsonb *record = record_for(imported, definition, current);

	return (Destination){
		definition, current != NULL || member_of(record, "display_name") != NULL ? record : NULL};
}

static const DirectoryRow *
live_with_slug(RefEntity entity, const char *slug)
{
	const DirectoryRow *found = directory_find(&(Ref){.entity = entity, .name = slug});

	return found == NULL || found->deleted ? NULL : found;
}

/*
 * Restore a definition that an import or a rollback deleted, but not one that a person deleted.
 * If another definition has taken its slug, add a number to the slug. If another tag has taken
 * a deleted tag's name, use that tag instead.
 */
static Destination
reuse_deleted(DefinitionWriter *writer, const IncomingDefinition *imported,
			  const DirectoryRow *definition)
{
	const StoredAspect *stored =
		stored_aspect_find(stored_aspects_load(definition->ref), ASPECT_DEFINITION);
	const DirectoryRow *holder = live_with_slug(imported->entity, definition->slug);
	Jsonb *record = record_for(imported, definition, NULL);

	if (holder != NULL && imported->entity == REF_TAG)
		return reuse_live(imported, holder);
	if (stored != NULL && merge_keeps_stored(writer->import, definition->ref, stored))
	{
		report_skipped(&writer->import->report, imported->key, "it was deleted in the catalog");
		return (Destination){0};
	}
	for (int number = 2; holder != NULL; number++)
	{
		const char *slug = psprintf("%s-%d", definition->slug, number);

		record = jsonb_with(record, "slug", jsonb_of_string(slug));
		holder = live_with_slug(imported->entity, slug);
	}

	/* Reserve the slug at once, or a new definition in the same batch could take it. */
	if (!writer->import->dry_run)
		directory_update(definition->ref, record);
	return (Destination){definition, record};
}

/*
 * Find a definition with the same name and parent that no other key maps to. For a tag the
 * name is enough.
 */
static const DirectoryRow *
find_duplicate(const DefinitionWriter *writer, const IncomingDefinition *imported,
			   const char *parent)
{
	List *candidates = directory_named(imported->entity, imported->name);

	for (int i = 0; i < list_length(candidates); i++)
	{
		const DirectoryRow *candidate = list_nth(candidates, i);

		if (imported->entity == REF_TAG || (map_get(writer->has_key, candidate->ref) == NULL &&
											same_text(parent, parent_of(candidate->ref))))
			return candidate;
	}
	return NULL;
}

/*
 * Add a row to the directory, or make up one for a dry run. Returns NULL if another
 * transaction has just created the tag.
 */
static const DirectoryRow *
add_definition(const DefinitionWriter *writer, const IncomingDefinition *imported)
{
	DirectoryRow *placeholder = palloc0(sizeof(DirectoryRow));

	if (!writer->import->dry_run)
		return imported->entity == REF_TAG
				   ? definition_try_add(writer->merge->edit, REF_TAG, imported->name,
										utf8_lower(imported->name))
				   : definition_add(writer->merge->edit, imported->entity, imported->name, NULL);

	placeholder->name = placeholder->slug = imported->name;
	placeholder->ref = imported->entity == REF_TAG
						   ? tag_ref(imported->name)
						   : psprintf("mcp:%s:new-%p", ref_entity_name(imported->entity), imported);
	return placeholder;
}

/*
 * Choose the definition that the key was stored as, or else a duplicate, or else a new one.
 * The loop repeats with a new snapshot if a concurrent writer creates the tag first.
 */
static Destination
find_destination(DefinitionWriter *writer, const IncomingDefinition *imported, const char *parent)
{
	const char *known = map_get(writer->ref_by_key, imported->key);
	const DirectoryRow *definition = known != NULL ? directory_get(known) : NULL;

	if (definition != NULL)
		return definition->deleted ? reuse_deleted(writer, imported, definition)
								   : reuse_live(imported, definition);
	for (;; edit_refresh(writer->merge->edit))
	{
		CHECK_FOR_INTERRUPTS();
		definition = find_duplicate(writer, imported, parent);
		if (definition != NULL)
			return reuse_live(imported, definition);
		definition = add_definition(writer, imported);
		if (definition == NULL)
			continue;

		/*
		 * If the record was written before, add_definition has restored a deleted tag. Write no
		 * record, so that the result is the same as from putting the tag on an entity.
		 */
		if (stored_aspect_find(stored_aspects_load(definition->ref), ASPECT_DEFINITION) != NULL)
			return (Destination){definition, NULL};
		return (Destination){definition, record_for(imported, definition, NULL)};
	}
}

/* Return a definition's parent, counting changes that are planned but not written. */
static const char *
planned_parent_of(const DefinitionWriter *writer, const char *ref)
{
	const char *parent = map_get(writer->parents, ref);

	return parent != NULL ? parent : parent_of(ref);
}

/*
 * Whether this parent would make a cycle, or nest too deeply. The source's own hierarchy may
 * be sound and still conflict with a parent that a person set here.
 */
static bool
closes_cycle(const DefinitionWriter *writer, const char *ref, const char *parent)
{
	for (int depth = 1; is_nonempty(parent); depth++, parent = planned_parent_of(writer, parent))
	{
		if (strcmp(parent, ref) == 0 || depth >= MAX_NESTING)
			return true;
	}
	return false;
}

/* Add the aspect "parent", or keep the stored one if the new parent would make a cycle. */
static void
add_parent(DefinitionWriter *writer, const IncomingDefinition *imported, const char *parent,
		   IncomingAspects *all_incoming)
{
	IncomingAspect *incoming = incoming_aspect_get(all_incoming, "", ASPECT_PARENT, imported->key);

	incoming->keeps_stored = map_get(writer->ref_by_key, imported->key) != NULL &&
							 !same_text(parent, parent_of(imported->ref)) &&
							 closes_cycle(writer, imported->ref, parent);
	if (incoming->keeps_stored)
		report_skipped_part(&writer->import->report, imported->key,
							psprintf("parent: %s", imported->parent),
							"it would lie under itself, or too deep");
	else
		incoming->value = OBJECT_OF("ref", parent);
}

/* Add the datasets that a key names to a data product's assets, and to *asset_targets. */
static void
add_asset(Import *import, IncomingAspect *incoming, const char *key, List **asset_targets)
{
	List *found = import->find_datasets(import, key);

	if (found == NIL)
		report_skipped_part(&import->report, incoming->record_id, psprintf("assets: %s", key),
							"no connection catalogs it");
	for (int i = 0; i < list_length(found); i++)
		incoming_aspect_add(incoming, (RawItem){.kind = ASPECT_ASSETS,
												.key = ((ImportTarget *) list_nth(found, i))->ref});
	*asset_targets = list_concat(*asset_targets, found);
}

static int
compare_raw_keys(const ListCell *a, const ListCell *b)
{
	return strcmp(((RawItem *) lfirst(a))->key, ((RawItem *) lfirst(b))->key);
}

/*
 * Keep a data product's stored assets that no import of this DataHub platform has matched. They
 * are on another platform or connection, whose own import maintains them.
 */
static void
keep_other_assets(const Import *import, IncomingAspect *incoming, const StoredAspect *stored)
{
	List *items = stored != NULL ? list_of_jsonb(stored->value) : NIL;

	for (int i = 0; i < list_length(items); i++)
	{
		const char *ref = member_string(list_nth(items, i), "ref");
		const ImportTarget *dataset = targets_get(&import->targets, ref);

		if (dataset == NULL || !dataset->was_imported)
			incoming_aspect_add(incoming, (RawItem){ASPECT_ASSETS, NULL, ref,
													member_string(list_nth(items, i), "role")});
	}
	list_sort(incoming->raw_items, compare_raw_keys);
}

/* Plan the changes to all of a definition's aspects. "parent" is a reference, or NULL. */
static void
merge_definition(DefinitionWriter *writer, const IncomingDefinition *imported, Jsonb *record,
				 const char *parent)
{
	Import *import = writer->import;
	List *stored = stored_aspects_load(imported->ref);
	const StoredAspect *status = stored_aspect_find(stored, ASPECT_STATUS);
	const StoredAspect *stored_parent = stored_aspect_find(stored, ASPECT_PARENT);
	IncomingAspects all_incoming = incoming_aspects_begin();
	RecordReader raw_items = imported->raw_items;
	List *asset_targets = NIL;

	for (RawItem raw; raw_item_next(&raw_items, &raw);)
	{
		IncomingAspect *incoming = incoming_aspect_get(&all_incoming, "", raw.kind, imported->key);

		if (raw.kind == ASPECT_ASSETS)
			add_asset(import, incoming, raw.key, &asset_targets);
		else
			incoming_aspect_add(incoming, raw);
	}
	import_remember_targets(import, asset_targets);
	if (imported->entity == REF_DATA_PRODUCT)
		keep_other_assets(import,
						  incoming_aspect_get(&all_incoming, "", ASPECT_ASSETS, imported->key),
						  stored_aspect_find(stored, ASPECT_ASSETS));
	for (int i = 0; i < list_length(all_incoming.all); i++)
		incoming_aspect_convert(import, list_nth(all_incoming.all, i), NULL);

	incoming_aspect_get(&all_incoming, "", ASPECT_DEFINITION, imported->key)->value = record;
	if (parent != NULL)
		add_parent(writer, imported, parent, &all_incoming);

	/* An imported term has the status "draft", unless another writer has given it one. */
	if (imported->entity == REF_GLOSSARY_TERM &&
		(status == NULL || status->value == NULL ||
		 import_owns_aspect(import, imported->ref, status->id, status->effective_version)))
		incoming_aspect_get(&all_incoming, "", ASPECT_STATUS, imported->key)->value =
			jsonb_of_string("draft");
	merge_subject(writer->merge, imported->ref, stored, &all_incoming, MANAGED_ASPECTS, NULL);

	/* Remember the change of parent for later checks of cycles. */
	if (parent != NULL && !incoming_aspect_find(&all_incoming, "", ASPECT_PARENT)->keeps_stored)
		map_put(writer->parents, imported->ref, parent);
	else if (parent == NULL && stored_parent != NULL &&
			 import_owns_aspect(import, imported->ref, stored_parent->id,
								stored_parent->effective_version))
		map_put(writer->parents, imported->ref, "");
}

/* Give the incoming definition its reference, and store which reference its key maps to. */
static void
store_key(DefinitionWriter *writer, IncomingDefinition *imported, const DirectoryRow *definition)
{
	imported->ref = MemoryContextStrdup(writer->context, definition->ref);
	imported->stored_name = MemoryContextStrdup(writer->context, definition->name);
	map_put(writer->has_key, imported->ref, imported);
	if (!writer->import->dry_run &&
		!same_text(imported->ref, map_get(writer->ref_by_key, imported->key)))
		sql_exec("INSERT INTO catalog_store.import_definition VALUES ($1, $2) "
				 "ON CONFLICT (key) DO UPDATE SET ref = excluded.ref",
				 arg_text(imported->key), arg_text(imported->ref));
}

static void import_definition(DefinitionWriter *writer, IncomingDefinition *imported, int level);

/*
 * Import a definition's parent, and return the parent's reference. If the parent is missing,
 * is part of a cycle or lies too deep, report that and return NULL.
 */
static const char *
import_parent(DefinitionWriter *writer, IncomingDefinition *imported, int level)
{
	RefEntity entity = imported->entity == REF_DOMAIN ? REF_DOMAIN : REF_GLOSSARY_NODE;
	IncomingDefinition *parent = map_get(writer->import->definitions, imported->parent);
	const char *problem = "its definition is not imported";

	if (parent != NULL && parent->entity == entity)
	{
		if (level < MAX_NESTING)
			import_definition(writer, parent, level + 1);
		if (parent->depth <= 0 || parent->depth >= MAX_NESTING - 1)
			problem = "it would lie under itself, or too deep";
		else if (parent->ref != NULL)
		{
			imported->depth = parent->depth + 1;
			return parent->ref;
		}
	}
	report_skipped_part(&writer->import->report, imported->key,
						psprintf("parent: %s", imported->parent), problem);
	return NULL;
}

/*
 * Import a definition after its ancestors, unless that was done before. "level" is the depth
 * of the recursion.
 */
static void
import_definition(DefinitionWriter *writer, IncomingDefinition *imported, int level)
{
	ImportReport *report = &writer->import->report;
	const char *parent = NULL;
	const char *folded_ref;
	Destination found;

	Assert(level <= MAX_NESTING);
	check_stack_depth();
	if (imported->depth != 0)
		return;
	imported->depth = -1;
	if (!imported->is_removed && imported->parent != NULL)
		parent = import_parent(writer, imported, level);
	imported->depth = Max(imported->depth, 1);
	if (imported->is_removed)
		return;

	found = find_destination(writer, imported, parent);
	if (found.definition == NULL)
		return;
	store_key(writer, imported, found.definition);
	folded_ref = utf8_lower(imported->ref);
	if (map_get(writer->written, folded_ref) != NULL)
	{
		report_skipped_part(report, imported->key, "description, owners",
							"another tag has its name, and the two are one here");
		return;
	}
	map_put(writer->written, MemoryContextStrdup(writer->context, folded_ref), imported);
	merge_definition(writer, imported, found.record, parent);
	merge_flush_if_full(writer->merge);
	report->counts[COUNT_DEFINITIONS]++;
	report->definitions[imported->entity]++;
}

/*
 * Load the keys of earlier imports. Returns the sorted references of the live definitions
 * whose keys the source lacks or has marked removed.
 */
static List *
load_keys(DefinitionWriter *writer)
{
	SqlRows rows =
		sql_exec("SELECT k.key, k.ref, d.deleted FROM catalog_store.import_definition k "
				 "JOIN catalog_store.definition d ON catalog_store.same_ref(d.ref, k.ref)");
	List *obsolete = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		const char *key = row_text(sql_row(rows, i), 0);
		char *ref = row_text(sql_row(rows, i), 1);
		const IncomingDefinition *imported = map_get(writer->import->definitions, key);

		map_put(writer->ref_by_key, key, ref);
		map_put(writer->has_key, ref, key);
		if ((imported == NULL || imported->is_removed) && !row_bool(sql_row(rows, i), 2))
			obsolete = lappend(obsolete, ref);
	}
	return sorted_set(obsolete);
}

List *
definitions_write(Import *import, const List *incoming_definitions)
{
	DefinitionWriter writer = {import,		 NULL,		   CurrentMemoryContext, map_create(),
							   map_create(), map_create(), map_create()};
	List *candidates = load_keys(&writer);
	List *obsolete = NIL;
	MemoryContext scratch;

	writer.merge = merge_begin(import, "definitions", candidates);
	scratch = scratch_begin();
	for (int i = 0; i < list_length(incoming_definitions); i++, scratch_reset(scratch))
	{
		import_definition(&writer, list_nth(incoming_definitions, i), 1);
		import_progress(import, "writing definitions", i + 1, list_length(incoming_definitions));
	}
	scratch_end(scratch);
	merge_end(writer.merge);

	/* A tag is not obsolete if the source has its name under another key. */
	for (int i = 0; i < list_length(candidates); i++)
	{
		if (map_get(writer.written, utf8_lower(list_nth(candidates, i))) == NULL)
			obsolete = lappend(obsolete, list_nth(candidates, i));
	}
	return obsolete;
}
