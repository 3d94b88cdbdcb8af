/*
 * target.c
 *		Finding the entity that a reference names, in order to write or read its
 *		aspects.
 *
 * An entity that is hidden from the caller gets the same error as one that does not exist.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "utils/datum.h"

#include "base/limits.h"
#include "curation/viewer.h"
#include "db/lookup.h"
#include "json/arguments.h"
#include "sources/source.h"

/* If a dataset's column names take no more bytes than this, we search them without an index. */
#define SHORT_NAMES_BYTES 1024

/*
 * For a missing column we suggest the nearest name, but not in a table wider than this: a
 * dry run may report thousands of missing columns.
 */
#define MAX_SUGGESTING_COLUMNS 300

/* A visible dataset, as cached in the viewer. */
typedef struct FoundDataset
{
	int64 id;
	Datum column_names;		/* a text[], perhaps compressed */
	const char *first_name; /* the first that has_column was asked about, or NULL */
	bool has_first_name;
	StringMap *columns; /* an index of the names, or NULL */
} FoundDataset;

void
target_raise_missing(const Ref *ref)
{
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("%s \"%s\" does not exist", entity_display_name(ref->entity), ref_print(ref)));
}

/* Return a dataset from the cache or the table, or NULL if it is missing or hidden. */
static FoundDataset *
find_dataset(CurationViewer *viewer, const char *ref)
{
	FoundDataset *dataset = map_get(viewer->datasets, ref);
	MemoryContext caller;
	SqlRow row;

	if (dataset != NULL)
		return dataset;
	if (strlen(ref) > MAX_REF_BYTES || !caller_can_see_ref(viewer->caller, ref) ||
		!lookup_row("dataset", "ref", CStringGetTextDatum(ref),
					LOOKUP_COLUMNS("id", "column_names"), &row))
		return NULL;

	/* Leave the names compressed, since a change to the dataset itself does not need them. */
	caller = MemoryContextSwitchTo(viewer->context);
	dataset = palloc0(sizeof(FoundDataset));
	dataset->id = row_int8(row, 0);
	dataset->column_names = datumCopy(row_datum(row, 1), false, -1);
	map_put(viewer->datasets, pstrdup(ref), dataset);
	MemoryContextSwitchTo(caller);
	return dataset;
}

/*
 * Whether the dataset has the column at present. A wide dataset's names are put in a hash
 * table, but only for the second name, because one search would not repay building it.
 */
static bool
has_column(const CurationViewer *viewer, FoundDataset *dataset, const char *column)
{
	if (dataset->first_name == NULL)
	{
		dataset->has_first_name = text_array_has(dataset->column_names, column);
		dataset->first_name = MemoryContextStrdup(viewer->context, column);
	}
	if (strcmp(column, dataset->first_name) == 0)
		return dataset->has_first_name;

	if (dataset->columns == NULL && toast_raw_datum_size(dataset->column_names) > SHORT_NAMES_BYTES)
	{
		MemoryContext caller = MemoryContextSwitchTo(viewer->context);
		int count;
		const char **names = text_array_elements(dataset->column_names, &count);

		dataset->columns = map_create();
		for (int i = 0; i < count; i++)
			map_put(dataset->columns, names[i], names[i]);
		MemoryContextSwitchTo(caller);
	}
	return dataset->columns != NULL ? map_get(dataset->columns, column) != NULL
									: text_array_has(dataset->column_names, column);
}

bool
target_column_exists(CurationViewer *viewer, const char *dataset, const char *column)
{
	FoundDataset *found = find_dataset(viewer, dataset);

	return found != NULL && has_column(viewer, found, column);
}

/*
 * Whether a column is in the dataset's schema history, or has aspects.  A move can put
 * aspects on a column that this dataset never had.
 */
static bool
had_column(const FoundDataset *dataset, const CurationTarget *target)
{
	return sql_read("SELECT FROM catalog_store.dataset_version "
					"WHERE dataset_id = $1 AND $3 = ANY (previous_names) "
					"UNION ALL SELECT FROM catalog_store.subject s "
					"JOIN catalog_store.aspect a ON a.subject_id = s.id "
					"WHERE catalog_store.same_ref(s.ref, $2) AND a.column_name = $3 LIMIT 1",
					arg_int8(dataset->id), arg_text(target->subject), arg_text(target->column))
			   .count > 0;
}

static void
raise_missing_column(const FoundDataset *dataset, const Ref *ref)
{
	const char *choices[MAX_SUGGESTING_COLUMNS + 1] = {0};
	int count;
	const char **names = text_array_elements(dataset->column_names, &count);

	if (count == 0 || count > MAX_SUGGESTING_COLUMNS)
		target_raise_missing(ref);
	memcpy(choices, names, count * sizeof(char *));
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("column \"%s\" does not exist", ref_print(ref)),
			errhint("The nearest name is \"%s\".", nearest_choice(ref->name, choices)));
}

static CurationTarget
find_data(CurationViewer *viewer, Ref ref, TargetPresence presence)
{
	Ref owner = ref_in_column(ref, NULL);
	CurationTarget target = {.subject = ref_print(&owner), .column = "", .scope = SCOPE_DATASET};
	FoundDataset *dataset = find_dataset(viewer, target.subject);

	if (dataset == NULL)
		target_raise_missing(&owner);
	target.ref = target.subject;
	if (ref.entity == REF_DATASET)
		return target;

	target.column = ref.name;
	target.scope = SCOPE_COLUMN;
	if (!has_column(viewer, dataset, ref.name) &&
		(presence == PRESENT_ONLY || !had_column(dataset, &target)))
		raise_missing_column(dataset, &ref);
	target.ref = ref_of_column(target.subject, ref.name);
	return target;
}

CurationTarget
target_find(CurationViewer *viewer, Ref ref, TargetPresence presence)
{
	const DirectoryRow *definition;

	if (ref.entity == REF_DATASET || ref.entity == REF_COLUMN)
		return find_data(viewer, source_stored_form(ref), presence);
	if (!is_in_directory(ref.entity))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" has no aspects", ref_print(&ref)),
				errhint("Datasets, columns, glossary terms and nodes, domains, data products and "
						"tags have them."));

	definition = caller_may_anywhere(viewer->caller, NULL) ? directory_find(&ref) : NULL;
	if (definition == NULL || (definition->deleted && presence == PRESENT_ONLY))
		target_raise_missing(&ref);
	return (CurationTarget){definition->ref, definition->ref, "",
							ref.entity == REF_KNOWLEDGE_PAGE ? SCOPE_PAGE : SCOPE_DEFINITION};
}

void
target_require_curate(const CurationViewer *viewer, const char *ref)
{
	if (!caller_may_on_ref(viewer->caller, "curate", ref))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to curate \"%s\"", ref),
				errdetail("It takes the capability \"curate\", and on a governed connection a "
						  "grant of that level too."));
}
