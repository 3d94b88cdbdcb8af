/*
 * reading.c
 *		Reading the aspects of a dataset and its columns, or of a definition or page.
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "curation/reading.h"
#include "db/lookup.h"

struct Curation
{
	StringMap *columns; /* for each column's name, a list of its aspects */
};

static const char *const fields[] = {"column_name", "name",		  "value", "version",
									 "written_by",	"written_at", NULL};

/* Read the present values from the table of aspects, or past ones from the history. */
static SqlRows
read_rows(int64 subject, const char *only_column, TimestampTz as_of)
{
	if (!TIMESTAMP_IS_NOEND(as_of))
		return sql_read(
			"SELECT a.column_name, a.name, v.* FROM catalog_store.aspect a, LATERAL ("
			"  SELECT c.value, c.version, s.written_by, s.written_at "
			"  FROM catalog_store.whole_change c "
			"  JOIN catalog_store.changeset s ON s.id = c.changeset_id WHERE c.aspect_id = a.id "
			"    AND c.version = (SELECT catalog_store.version_at(a.id, a.version, $3)) LIMIT 1) v "
			"WHERE a.subject_id = $1 AND coalesce(a.column_name = $2, true)",
			arg_int8(subject), arg_text(only_column), arg_time(as_of));
	if (only_column != NULL)
		return lookup_prefix("aspect", "aspect_place", fields, Int64GetDatum(subject),
							 CStringGetTextDatum(only_column));
	return lookup_prefix("aspect", "aspect_place", fields, Int64GetDatum(subject));
}

static List *
of_column(const Curation *curation, const char *column)
{
	return curation == NULL ? NIL : map_get(curation->columns, column);
}

static const AspectVersion *
find(const List *all, const AspectKind *aspect)
{
	for (int i = 0; i < list_length(all); i++)
	{
		if (((AspectVersion *) list_nth(all, i))->aspect == aspect)
			return list_nth(all, i);
	}
	return NULL;
}

Curation *
curation_with(Curation *curation, const char *column, AspectVersion written)
{
	List *all = of_column(curation, column);

	all = list_delete_ptr(all, unconstify(AspectVersion *, find(all, written.aspect)));
	if (curation == NULL)
	{
		curation = palloc(sizeof(Curation));
		curation->columns = map_create();
	}
	if (written.value != NULL)
		all = lappend(all, memcpy(palloc(sizeof(AspectVersion)), &written, sizeof(AspectVersion)));
	map_put(curation->columns, column, all);
	return curation;
}

Curation *
curation_of(const Caller *caller, const char *subject_ref, const char *only_column,
			TimestampTz as_of)
{
	Curation *curation = NULL;
	CurationViewer viewer;
	SqlRow subject;
	SqlRows rows;

	if (!lookup_row("subject", "ref", CStringGetTextDatum(subject_ref), LOOKUP_COLUMNS("id"),
					&subject))
		return NULL;
	rows = read_rows(row_int8(subject, 0), only_column, as_of);
	viewer = viewer_begin(caller);
	for (int64 i = 0; i < rows.count; i++)
	{
		Datum values[lengthof(fields)];
		bool nulls[lengthof(fields)];
		AspectVersion written;

		heap_deform_tuple(rows.tuples[i], rows.description, values, nulls);
		if (nulls[2])
			continue;
		written = (AspectVersion){.aspect = aspect_named(TextDatumGetCString(values[1])),
								  .stored = DatumGetJsonbP(values[2]),
								  .version = DatumGetInt32(values[3]),
								  .by = TextDatumGetCString(values[4]),
								  .at = DatumGetInt64(values[5])};
		written.value = viewer_show(&viewer, written.aspect, written.stored);
		curation = curation_with(curation, TextDatumGetCString(values[0]), written);
	}
	return curation;
}

const AspectVersion *
curation_get(const Curation *curation, const char *column, const AspectKind *aspect)
{
	return find(of_column(curation, column), aspect);
}

Jsonb *
curation_value(const Curation *curation, const char *column, const AspectKind *aspect)
{
	const AspectVersion *written = curation_get(curation, column, aspect);

	return written == NULL ? NULL : written->value;
}

void
curation_build(const Curation *curation, const char *column, AspectScope scope, JsonbBuilder *out,
			   const char *key)
{
	const List *all = of_column(curation, column);

	build_object(out, key);
	for (int i = 0; i < list_length(all); i++)
	{
		const AspectVersion *written = list_nth(all, i);

		if ((written->aspect->scopes & scope) == 0)
			continue;
		build_object(out, written->aspect->name);
		build_jsonb(out, "value", written->value);
		build_int(out, "version", written->version);
		build_time(out, "written_at", written->at);
		build_string(out, "written_by", written->by);
		build_end(out);
	}
	build_end(out);
}
