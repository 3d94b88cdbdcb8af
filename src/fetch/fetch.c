/*
 * fetch.c
 *		catalog_fetch: returns one JSON document with everything about an entity that the
 *		caller may see.
 *
 * This file checks access and picks the function for the kind of entity.  It also fetches
 * schema documents and spaces, which need little code.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "authz/grants.h"
#include "base/limits.h"
#include "db/lookup.h"
#include "fetch/fetch.h"
#include "ref/type.h"
#include "sources/source.h"
#include "text/utf8.h"

/* Fetch an API's schema document, with its body truncated if it is large. */
static bool
fetch_document(const FetchRequest *fetch, JsonbBuilder *out)
{
	/*
	 * substr avoids reading all of a large body.  It counts characters, so it returns at
	 * least as many bytes as we show.
	 */
	SqlRows rows = sql_read("SELECT d.media_type, d.version, d.updated_at, "
							"  octet_length(d.body), substr(d.body, 1, $2) "
							"FROM catalog_store.document d "
							"WHERE catalog_store.same_ref(d.ref, $1)",
							arg_text(fetch->ref_text), arg_int4(MAX_FETCHED_BODY_BYTES));
	SqlRow row;
	char *body;
	size_t shown;

	if (rows.count == 0)
		return false;
	row = sql_row(rows, 0);
	body = row_text(row, 4);
	shown = utf8_clip(body, strlen(body), MAX_FETCHED_BODY_BYTES);
	body[shown] = '\0';
	build_string(out, "name", fetch->ref.name);
	build_column(out, "media_type", row, 0);
	build_column(out, "version", row, 1);
	build_column(out, "updated_at", row, 2);
	build_column(out, "size_bytes", row, 3);
	build_string(out, "body", body);
	if (shown < (size_t) row_int4(row, 3))
		build_string(out, "note",
					 psprintf("Only the first %zu of %d bytes are shown. An administrator gets all "
							  "of it from catalog_download_document().",
							  shown, row_int4(row, 3)));
	return true;
}

/* Whether a space holds a visible dataset that its counts leave out, such as a dashboard. */
static bool
holds_other_classes(const FetchRequest *fetch)
{
	return sql_read(
			   "SELECT FROM catalog_store.connection c "
			   "WHERE kind = $1 AND name = $2 AND catalog_store.holds_other_classes(c, $3, $4)",
			   arg_text(fetch->ref.kind), arg_text(fetch->ref.connection),
			   arg_texts(fetch->ref.path.parts, fetch->ref.path.length), arg_time(fetch->as_of))
			   .count > 0;
}

/*
 * A space, such as a database or a schema, has no row.  It exists while it holds a visible
 * dataset that is not removed. For a past time ($4), a dataset's first later version says
 * whether it was removed then. $5 skips the access check of each dataset if the caller may see
 * the whole space.
 */
static bool
fetch_space(const FetchRequest *fetch, JsonbBuilder *out)
{
	NamePath path = fetch->ref.path;
	SqlRows rows = sql_read(
		"SELECT CASE WHEN $4 = 'infinity' THEN (catalog_store.space_tally(c, $3)).datasets "
		"ELSE (SELECT count(*) FROM catalog_store.dataset d "
		"  WHERE connection_id = c.id AND catalog_store.is_under(d.path, $3) "
		"    AND class = 'data' AND ($5 OR catalog.caller_sees(d.ref)) "
		"    AND created_at <= $4 AND NOT coalesce(("
		"      SELECT was_removed FROM catalog_store.dataset_version v "
		"      WHERE isfinite($4) AND dataset_id = d.id AND v.changed_at > $4 "
		"      ORDER BY version LIMIT 1), removed_at IS NOT NULL)) END "
		"FROM catalog_store.connection c WHERE kind = $1 AND name = $2",
		arg_text(fetch->ref.kind), arg_text(fetch->ref.connection),
		arg_texts(path.parts, path.length), arg_time(fetch->as_of),
		arg_bool(caller_access_level(&fetch->caller, fetch->ref_text) >= LEVEL_DISCOVER));
	SqlRow comment;

	if (rows.count == 0 || (row_int8(sql_row(rows, 0), 0) == 0 && !holds_other_classes(fetch)))
		return false;

	build_strings(out, "path", path.parts, path.length);
	build_string(out, "name", path.parts[path.length - 1]);
	build_column(out, "dataset_count", sql_row(rows, 0), 0);
	if (lookup_row("space_comment", "ref", CStringGetTextDatum(fetch->ref_text),
				   LOOKUP_COLUMNS("comment"), &comment))
		build_column(out, "comment", comment, 0);
	grants_build(out, fetch->ref_text, true);
	return true;
}

static bool
fetch_entity(const FetchRequest *fetch, JsonbBuilder *out)
{
	switch (fetch->ref.entity)
	{
		case REF_DATASET:
			return fetch_dataset(fetch, out);
		case REF_COLUMN:
			return fetch_column(fetch, out);
		case REF_SCHEMA_DOCUMENT:
			return fetch_document(fetch, out);
		case REF_SPACE:
			return fetch_space(fetch, out);
		case REF_CALL:
		case REF_SCRIPT:
		case REF_RESOURCE:
		case REF_ASSET:
			return fetch_producer(fetch, out);
		default:
			return fetch_knowledge(fetch, out);
	}
}

PG_FUNCTION_INFO_V1(catalog_fetch);
Datum
catalog_fetch(PG_FUNCTION_ARGS)
{
	JsonbBuilder out = build_document();
	FetchRequest fetch;

	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	fetch.caller = caller_load();
	fetch.ref = source_stored_form(PG_GETARG_REF(0));
	fetch.ref_text = ref_print(&fetch.ref);
	if (strlen(fetch.ref_text) > MAX_REF_BYTES) /* case folding can lengthen it */
		PG_RETURN_NULL();
	fetch.as_of = PG_ARGISNULL(1) ? DT_NOEND : PG_GETARG_TIMESTAMPTZ(1);

	build_string(&out, "ref", fetch.ref_text);
	build_string(&out, "entity", ref_entity_name(fetch.ref.entity));
	if (fetch.ref.connection != NULL)
	{
		/*
		 * Check before any lookup, so that timing does not reveal whether a hidden entity
		 * exists.
		 */
		if (!caller_can_see_ref(&fetch.caller, fetch.ref_text))
			PG_RETURN_NULL();
		build_string(&out, "kind", fetch.ref.kind);
		build_string(&out, "connection", fetch.ref.connection);
	}
	if (!fetch_entity(&fetch, &out))
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(build_finish(&out));
}
