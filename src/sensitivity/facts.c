/*
 * facts.c
 *		Reading what labels are derived from: a dataset's columns, curation and renames.
 *
 * Few datasets were ever renamed.  So an index lookup decides whether the SQL about renames runs.
 */
#include "postgres.h"

#include "base/sorted_set.h"
#include "db/lookup.h"
#include "ref/syntax.h"
#include "sensitivity/facts.h"

/* clang-format off */
enum {DATASET_ID, DATASET_CREATED_AT, DATASET_REMOVED_AT, DATASET_RENAMED_TO, DATASET_COLUMNS};
enum {ASPECT_COLUMN, ASPECT_NAME, ASPECT_VALUE, ASPECT_WRITTEN_AT};
enum {DEPENDENT_KIND, DEPENDENT_NAME, DEPENDENT_BLOCKING, DEPENDENT_DROPPING};

static const char *const dataset_columns[] = {"id", "created_at", "removed_at", "renamed_to",
	"column_names", NULL};
static const char *const aspect_columns[] = {"column_name", "name", "value", "written_at", NULL};
static const char *const dependent_columns[] = {"kind", "name", "blocking_columns",
	"dropping_columns", NULL};
static const char *const id_column[] = {"id", NULL};
static const char *const no_columns[] = {NULL};
/* clang-format on */

struct FactReader
{
	StringMap *datasets; /* CachedFacts by reference */
	Lookup dataset;
	Lookup subject;
	Lookup aspects;
	Lookup renames_into;
	Lookup renames_from;
	Lookup predecessors;
	Lookup lost_columns;
	Lookup dependents;
};

typedef struct LaterName
{
	char *ref;
	TimestampTz renamed_at;
} LaterName;

typedef struct CachedFacts
{
	DatasetFacts facts;
	StringMap *later; /* for each column, a list of LaterName; NULL until it is needed */
	bool knows_restricted;
	List *restricted;	  /* the sorted result of catalog_store.restricted_columns() */
	StringMap *inputs;	  /* for each generated column, a list of references; NULL until needed */
	StringMap *generated; /* the same for each column that one is computed from */
} CachedFacts;

FactReader *
facts_open(void)
{
	FactReader *reader = palloc(sizeof(FactReader));

	reader->datasets = map_create();
	lookup_init(&reader->dataset, "dataset", "dataset_ref_key", 1, dataset_columns);
	lookup_init(&reader->subject, "subject", "subject_ref_key", 1, id_column);
	lookup_init(&reader->aspects, "aspect", "aspect_place", 1, aspect_columns);
	lookup_init(&reader->renames_into, "rename", "rename_to", 1, no_columns);
	lookup_init(&reader->renames_from, "rename", "rename_from", 1, no_columns);
	lookup_init(&reader->predecessors, "dataset", "dataset_renamed", 1, no_columns);
	lookup_init(&reader->lost_columns, "dataset_version", "dataset_version_lost_column", 1,
				no_columns);
	lookup_init(&reader->dependents, "dependency", "dependency_pkey", 1, dependent_columns);
	return reader;
}

void
facts_close(FactReader *reader)
{
	Lookup *lookups[] = {&reader->dataset,		&reader->subject,	   &reader->aspects,
						 &reader->renames_into, &reader->renames_from, &reader->predecessors,
						 &reader->lost_columns, &reader->dependents};

	for (size_t i = 0; i < lengthof(lookups); i++)
		lookup_close(lookups[i]);
}

static List *
strings_of(SqlRows rows)
{
	List *strings = NIL;

	for (int64 i = 0; i < rows.count; i++)
		strings = lappend(strings, row_text(sql_row(rows, i), 0));
	return strings;
}

static void
read_structure(FactReader *reader, DatasetFacts *dataset)
{
	const Lookup *row = &reader->dataset;
	const char **names;
	int count;

	if (!lookup_find(&reader->dataset, CStringGetTextDatum(dataset->ref)))
		return;
	dataset->id = DatumGetInt64(row->values[DATASET_ID]);
	dataset->created_at = DatumGetInt64(row->values[DATASET_CREATED_AT]);
	dataset->has_successor = !row->nulls[DATASET_RENAMED_TO] ||
							 lookup_find(&reader->renames_from, Int64GetDatum(dataset->id));
	names = text_array_elements(row->values[DATASET_COLUMNS], &count);
	for (int i = 0; i < count; i++)
	{
		dataset->columns = lappend(dataset->columns, unconstify(char *, names[i]));
		if (row->nulls[DATASET_REMOVED_AT])
			map_put(dataset->live, names[i], names[i]);
	}
}

/* Return a column's entry in dataset->written, after adding it if need be. */
static WrittenLabel *
entry_for(DatasetFacts *dataset, char *column)
{
	WrittenLabel *written = map_get(dataset->written, column);

	if (written == NULL)
	{
		written = palloc0(sizeof(WrittenLabel));
		map_put(dataset->written, column, written);
		dataset->curated = lappend(dataset->curated, column);
	}
	return written;
}

static void
read_curation(FactReader *reader, DatasetFacts *dataset)
{
	Lookup *row = &reader->aspects;

	if (!lookup_find(&reader->subject, CStringGetTextDatum(dataset->ref)))
		return;
	dataset->subject_id = DatumGetInt64(reader->subject.values[0]);
	dataset->has_lost_column = lookup_find(&reader->lost_columns, Int64GetDatum(dataset->id));
	for (lookup_start(row, Int64GetDatum(dataset->subject_id)); lookup_next(row);)
	{
		const char *name = TextDatumGetCString(row->values[ASPECT_NAME]);
		bool is_tags = strcmp(name, "tags") == 0;
		WrittenLabel *written;

		if (row->nulls[ASPECT_VALUE] || (!is_tags && strcmp(name, "classification") != 0))
			continue;
		written = entry_for(dataset, TextDatumGetCString(row->values[ASPECT_COLUMN]));
		if (is_tags)
			written->tags = DatumGetJsonbPCopy(row->values[ASPECT_VALUE]);
		else
		{
			written->level = classification_of(DatumGetJsonbP(row->values[ASPECT_VALUE]));
			written->classified_at = DatumGetInt64(row->values[ASPECT_WRITTEN_AT]);
		}
	}
}

static void
read_former_names(DatasetFacts *dataset)
{
	SqlRows rows = sql_read(
		"SELECT f.column_name, (SELECT ref FROM catalog_store.dataset WHERE id = former_id), "
		"  f.former_column, f.renamed_at, f.followed "
		"FROM catalog_store.former_columns($1) f",
		arg_int8(dataset->id));

	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		const char *column = row_text(row, 0);
		FormerName *former = palloc(sizeof(FormerName));

		*former =
			(FormerName){row_text(row, 1), row_text(row, 2), row_int8(row, 3), row_bool(row, 4)};
		if (*column == '\0')
			dataset->predecessors =
				lappend(dataset->predecessors, unconstify(char *, former->dataset));
		else
			map_put(dataset->former, column, lappend(map_get(dataset->former, column), former));
	}
}

/* Read the datasets that renamed_to links to this one.  Release 0.1.0 stored no other renames. */
static List *
linked_predecessors(const DatasetFacts *dataset)
{
	return strings_of(sql_read("SELECT (SELECT ref FROM catalog_store.dataset WHERE id = earlier) "
							   "FROM catalog_store.earlier_datasets($1) AS earlier "
							   "WHERE earlier <> $1",
							   arg_int8(dataset->id)));
}

const DatasetFacts *
facts_of(FactReader *reader, const char *dataset_ref)
{
	CachedFacts *cached = map_get(reader->datasets, dataset_ref);
	DatasetFacts *dataset;

	if (cached != NULL)
		return &cached->facts;
	cached = palloc0(sizeof(CachedFacts));
	dataset = &cached->facts;
	*dataset = (DatasetFacts){.ref = pstrdup(dataset_ref),
							  .live = map_create(),
							  .written = map_create(),
							  .former = map_create()};
	map_put(reader->datasets, dataset->ref, cached);

	read_structure(reader, dataset);
	if (dataset->id == 0)
		return dataset;
	read_curation(reader, dataset);
	if (lookup_find(&reader->renames_into, Int64GetDatum(dataset->id)))
		read_former_names(dataset);
	if (lookup_find(&reader->predecessors, Int64GetDatum(dataset->id)))
		dataset->predecessors = list_concat(dataset->predecessors, linked_predecessors(dataset));
	return dataset;
}

WrittenLabel
facts_written(const DatasetFacts *dataset, const char *column)
{
	const WrittenLabel *written = map_get(dataset->written, column);

	return written != NULL ? *written : (WrittenLabel){0};
}

static Jsonb *
value_at(const DatasetFacts *dataset, const char *column, const char *aspect, TimestampTz at)
{
	SqlRows rows = sql_read(
		"SELECT c.value FROM catalog_store.aspect a, LATERAL ("
		"  SELECT value FROM catalog_store.whole_change WHERE aspect_id = a.id "
		"    AND version = (SELECT catalog_store.version_at(a.id, a.version, $4)) LIMIT 1) c "
		"WHERE a.subject_id = $1 AND a.column_name = $2 AND a.name = $3",
		arg_int8(dataset->subject_id), arg_text(column), arg_text(aspect), arg_time(at));

	return rows.count > 0 ? row_jsonb(sql_row(rows, 0), 0) : NULL;
}

WrittenLabel
facts_written_at(const DatasetFacts *dataset, const char *column, TimestampTz at)
{
	if (dataset->subject_id == 0)
		return (WrittenLabel){0};
	return (WrittenLabel){.level =
							  classification_of(value_at(dataset, column, "classification", at)),
						  .tags = value_at(dataset, column, "tags", at)};
}

List *
facts_successors(const DatasetFacts *dataset)
{
	if (!dataset->has_successor)
		return NIL;
	return strings_of(
		sql_read("SELECT d.ref FROM ("
				 "  SELECT catalog_store.renamed_successors($1) "
				 "  UNION SELECT renamed_to FROM catalog_store.dataset WHERE id = $1) next (id), "
				 "LATERAL (SELECT ref FROM catalog_store.dataset WHERE id = next.id OFFSET 0) d",
				 arg_int8(dataset->id)));
}

/* Add the live columns of a dataset to the later names of the columns that they once were. */
static void
add_later_names(CachedFacts *earlier, const DatasetFacts *dataset)
{
	for (int i = 0; i < list_length(dataset->columns); i++)
	{
		const char *column = list_nth(dataset->columns, i);
		List *names =
			map_get(dataset->live, column) != NULL ? map_get(dataset->former, column) : NIL;

		for (int j = 0; j < list_length(names); j++)
		{
			const FormerName *former = list_nth(names, j);
			LaterName *later;

			if (strcmp(former->dataset, earlier->facts.ref) != 0)
				continue;
			later = palloc(sizeof(LaterName));
			*later = (LaterName){ref_of_column(dataset->ref, column), former->renamed_at};
			map_put(earlier->later, former->column,
					lappend(map_get(earlier->later, former->column), later));
		}
	}
}

List *
facts_later_names(FactReader *reader, const DatasetFacts *dataset, const char *column,
				  TimestampTz since)
{
	CachedFacts *cached = map_get(reader->datasets, dataset->ref);
	List *refs = NIL;
	List *names;

	if (!dataset->has_successor)
		return NIL;
	if (cached->later == NULL)
	{
		cached->later = map_create();
		names = lappend(facts_successors(dataset), unconstify(char *, dataset->ref));
		for (int i = 0; i < list_length(names); i++)
			add_later_names(cached, facts_of(reader, list_nth(names, i)));
	}
	names = map_get(cached->later, column);
	for (int i = 0; i < list_length(names); i++)
	{
		const LaterName *later = list_nth(names, i);

		if (later->renamed_at >= since)
			refs = lappend(refs, later->ref);
	}
	return refs;
}

static void
add_inputs(CachedFacts *cached, const char *column, Datum input_names)
{
	const char *dataset = cached->facts.ref;
	int count;
	const char **inputs = text_array_elements(input_names, &count);

	for (int i = 0; i < count; i++)
	{
		map_put(cached->inputs, column,
				lappend(map_get(cached->inputs, column), ref_of_column(dataset, inputs[i])));
		map_put(cached->generated, inputs[i],
				lappend(map_get(cached->generated, inputs[i]), ref_of_column(dataset, column)));
	}
}

/* A generated column has no edges of lineage.  The source lists it among the table's dependents. */
static const CachedFacts *
with_generated_columns(FactReader *reader, const DatasetFacts *dataset)
{
	CachedFacts *cached = map_get(reader->datasets, dataset->ref);
	Lookup *row = &reader->dependents;

	if (cached->inputs != NULL)
		return cached;
	cached->inputs = map_create();
	cached->generated = map_create();
	for (lookup_start(row, CStringGetTextDatum(dataset->ref)); lookup_next(row);)
	{
		const char *column;

		if (strcmp(TextDatumGetCString(row->values[DEPENDENT_KIND]), "generated_column") != 0 ||
			row->nulls[DEPENDENT_NAME])
			continue;
		column = TextDatumGetCString(row->values[DEPENDENT_NAME]);
		add_inputs(cached, column, row->values[DEPENDENT_BLOCKING]);
		add_inputs(cached, column, row->values[DEPENDENT_DROPPING]);
	}
	return cached;
}

const List *
facts_generated_from(FactReader *reader, const DatasetFacts *dataset, const char *column)
{
	return map_get(with_generated_columns(reader, dataset)->generated, column);
}

const List *
facts_inputs_of(FactReader *reader, const DatasetFacts *dataset, const char *column)
{
	return map_get(with_generated_columns(reader, dataset)->inputs, column);
}

bool
facts_suggest_restricted(FactReader *reader, const DatasetFacts *dataset, const char *column)
{
	CachedFacts *cached = map_get(reader->datasets, dataset->ref);

	if (!cached->knows_restricted && (dataset->predecessors != NIL || dataset->has_lost_column))
		cached->restricted = sorted_set(strings_of(sql_read(
			"SELECT unnest(catalog_store.restricted_columns($1))", arg_int8(dataset->id))));
	cached->knows_restricted = true;
	return sorted_set_has(cached->restricted, column) || sorted_set_has(cached->restricted, "");
}
