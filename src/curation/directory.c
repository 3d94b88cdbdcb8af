/*
 * directory.c
 *		Looking up definitions and pages by reference, slug and name.
 *
 * A deleted definition's row is only marked, so that its id is never reused and the
 * history can still show its name.
 */
#include "postgres.h"

#include "curation/aspects.h"
#include "curation/directory.h"
#include "db/lookup.h"
#include "json/jsonb_values.h"
#include "search/queue.h"
#include "text/utf8.h"

#define FIELDS "id, ref, slug, name, created_by, created_at, deleted"

static const char *const fields[] = {"id",		   "ref",		 "slug",	"name",
									 "created_by", "created_at", "deleted", NULL};

static DirectoryRow *
definition_of_row(SqlRow row)
{
	DirectoryRow *definition = palloc(sizeof(DirectoryRow));

	*definition =
		(DirectoryRow){row_int8(row, 0), row_text(row, 1), row_text(row, 2), row_text(row, 3),
					   row_text(row, 4), row_int8(row, 5), row_bool(row, 6)};
	return definition;
}

char *
entity_display_name(RefEntity entity)
{
	char *words = pstrdup(ref_entity_name(entity));

	for (char *c = words; (c = strchr(c, '_')) != NULL;)
		*c = ' ';
	return words;
}

const DirectoryRow *
directory_get(const char *ref)
{
	SqlRow row;

	return lookup_row("definition", "ref", CStringGetTextDatum(ref), fields, &row)
			   ? definition_of_row(row)
			   : NULL;
}

/* Return the rows that are not deleted and have this entity and key in the given index. */
static List *
lookup_live(const char *index, RefEntity entity, const char *key)
{
	SqlRows rows =
		lookup_prefix("definition", index, fields, CStringGetTextDatum(ref_entity_name(entity)),
					  CStringGetTextDatum(key));
	List *found = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		DirectoryRow *definition = definition_of_row(sql_row(rows, i));

		if (!definition->deleted)
			found = lappend(found, definition);
	}
	return found;
}

static const DirectoryRow *
by_slug(RefEntity entity, const char *slug)
{
	List *found = lookup_live("definition_slug", entity, slug);

	return found == NIL ? NULL : linitial(found);
}

const DirectoryRow *
directory_find(const Ref *ref)
{
	const DirectoryRow *found = by_slug(ref->entity, utf8_lower(ref->name));

	return found != NULL ? found : directory_get(ref_print(ref));
}

List *
directory_named(RefEntity entity, const char *name)
{
	return lookup_live("definition_name", entity, utf8_lower(name));
}

const DirectoryRow *
directory_search(RefEntity entity, const char *text)
{
	Ref ref = {.entity = entity, .name = text};
	const DirectoryRow *found;

	if (starts_with(text, "mcp:"))
	{
		ref = ref_parse(text);
		if (ref.entity != entity)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("\"%s\" is not a %s", text, entity_display_name(entity)));
	}
	else if (by_slug(entity, text) == NULL)
	{
		List *named = directory_named(entity, text);

		if (list_length(named) > 1)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("%d %ss are named \"%s\"", list_length(named),
						   entity_display_name(entity), text),
					errhint("Give its reference, such as %s or %s.",
							((DirectoryRow *) linitial(named))->ref,
							((DirectoryRow *) lsecond(named))->ref));
		if (named != NIL)
			return linitial(named);
	}
	found = directory_find(&ref);
	return found == NULL || found->deleted ? NULL : found;
}

const DirectoryRow *
directory_add(RefEntity entity, const char *name, const char *slug, const char *author)
{
	const char *ref = entity == REF_TAG ? tag_ref(name) : NULL;
	SqlRows rows = sql_exec(
		"INSERT INTO catalog_store.definition "
		"  (id, created_at, written_at, deleted, ref, entity, slug, name, folded_name, created_by) "
		"SELECT id, at, at, false, coalesce($1, 'mcp:' || $2 || ':' || id), $2, $3, $4, $5, $6 "
		"FROM nextval('catalog_store.definition_id_seq') AS id, clock_timestamp() AS at "
		"ON CONFLICT DO NOTHING RETURNING " FIELDS,
		arg_text(ref), arg_text(ref_entity_name(entity)), arg_text(slug), arg_text(name),
		arg_text(utf8_lower(name)), arg_text(author));

	/* A tag's reference holds its name, so the conflict may be with a deleted tag. Restore it. */
	if (rows.count == 0 && ref != NULL)
		rows = sql_exec("UPDATE catalog_store.definition SET deleted = false "
						"WHERE catalog_store.same_ref(ref, $1) AND deleted AND NOT EXISTS ("
						"  SELECT FROM catalog_store.definition "
						"  WHERE entity = 'tag' AND slug = $2 AND NOT deleted) RETURNING " FIELDS,
						arg_text(ref), arg_text(slug));
	if (rows.count == 0)
		return NULL;

	/*
	 * Queue a new tag for the search index. Other definitions are queued when their aspects are
	 * written, but a tag that is created by putting it on an entity has no aspects.
	 */
	if (entity == REF_TAG)
		search_definition_changed(row_int8(sql_row(rows, 0), 0));
	return definition_of_row(sql_row(rows, 0));
}

void
directory_refuse_slug(RefEntity entity, const char *slug)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("another %s has the %s \"%s\"", entity_display_name(entity),
				   entity == REF_TAG ? "name" : "slug", slug));
}

/*
 * Set a row's slug and name, and clear its deleted mark.  A concurrent session may take
 * the slug after the caller has checked it, so a unique violation is reported as a taken
 * slug.
 */
static void
rename_or_restore(const char *ref, RefEntity entity, const char *slug, const char *name)
{
	MemoryContext context = CurrentMemoryContext;

	PG_TRY();
	{
		sql_exec("UPDATE catalog_store.definition "
				 "SET deleted = false, slug = $2, name = $3, folded_name = $4 "
				 "WHERE catalog_store.same_ref(ref, $1)",
				 arg_text(ref), arg_text(slug), arg_text(name), arg_text(utf8_lower(name)));
	}
	PG_CATCH();
	{
		if (geterrcode() != ERRCODE_UNIQUE_VIOLATION)
			PG_RE_THROW();
		MemoryContextSwitchTo(context);
		FlushErrorState();
		directory_refuse_slug(entity, slug);
	}
	PG_END_TRY();
}

void
directory_update(const char *ref, Jsonb *record)
{
	RefEntity entity = ref_parse(ref).entity;
	const char *name = member_string(record, entity == REF_KNOWLEDGE_PAGE ? "title" : "name");
	const char *slug;
	const DirectoryRow *holder;

	if (record == NULL)
	{
		sql_exec("UPDATE catalog_store.definition SET deleted = true "
				 "WHERE catalog_store.same_ref(ref, $1)",
				 arg_text(ref));
		return;
	}

	slug = entity == REF_TAG ? utf8_lower(name) : member_string(record, "slug");
	holder = by_slug(entity, slug);
	if (holder != NULL && strcmp(holder->ref, ref) != 0)
		directory_refuse_slug(entity, slug);
	if (holder == NULL || strcmp(holder->name, name) != 0)
		rename_or_restore(ref, entity, slug, name);
}

bool
directory_copies(const AspectKind *aspect)
{
	return aspect == ASPECT(PAGE) || aspect == ASPECT(PARENT) || aspect == ASPECT(DOMAIN) ||
		   aspect == ASPECT(STATUS);
}

void
directory_copy_aspects(const char *ref)
{
	sql_exec("UPDATE catalog_store.definition d SET (parent, domain, status, written_at) = ("
			 "  SELECT parent, domain, status, written_at "
			 "  FROM catalog_store.definition_from_aspects WHERE id = d.id) "
			 "WHERE catalog_store.same_ref(ref, $1)",
			 arg_text(ref));
}
