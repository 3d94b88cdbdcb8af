/*
 * entry_reader.c
 *		Reading search entries from the tables.
 *
 * This must be fast, because after a connection's first scan all its datasets are read here to be
 * indexed. So rows are read through db/lookup.h and not with SQL, and their text is not copied.
 * aspects.c adds the curation.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "lineage/popularity.h"
#include "ref/syntax.h"
#include "search/aspects.h"
#include "search/column_text.h"
#include "search/entry_reader.h"

/* clang-format off */
enum {DATASET_ID, DATASET_REF, DATASET_PATH, DATASET_TYPE, DATASET_COMMENT, DATASET_NAMES, DATASET_COMMENTS,
	  DATASET_REMOVED_AT, DATASET_CREATED_AT, DATASET_CHANGED_AT, DATASET_CLASS};
enum {DEFINITION_REF, DEFINITION_ENTITY, DEFINITION_NAME, DEFINITION_DELETED};

static const char *const dataset_columns[] = {"id", "ref", "path", "type", "comment",
	"column_names", "column_comments", "removed_at", "created_at", "changed_at", "class", NULL};
static const char *const definition_columns[] = {"ref", "entity", "name", "deleted", NULL};
static const char *const quality_columns[] = {"score", NULL};
/* clang-format on */

struct EntryReader
{
	bool with_factors;
	Lookup datasets;
	Lookup definitions;
	Lookup qualities;
	Lookup uses;
	AspectReader *aspects;
	ItemPointerData next_row; /* the tuple id after the last dataset's */

	/*
	 * The connection and facet values of the last dataset's space, such as its schema. Consecutive
	 * datasets are mostly in one space, and comparing the start of a reference is cheaper than
	 * parsing it.
	 */
	MemoryContext space_context;
	TextSpan space_prefix; /* a dataset's reference, up to its name */
	const char *connection;
	List *space_values;
};

/* Make the reader's cached space that of this dataset. */
static void
read_space(EntryReader *reader, const SearchEntry *entry)
{
	TextSpan prefix = {entry->ref.text,
					   entry->ref.length - 1 - (int) path_part_length(span_copy(entry->name).text)};
	MemoryContext caller;
	List *values;
	Ref ref;

	if (span_equals(prefix, reader->space_prefix))
		return;
	MemoryContextReset(reader->space_context);
	caller = MemoryContextSwitchTo(reader->space_context);
	ref = ref_parse(span_copy(entry->ref).text);
	values = facet_list_append(NIL, FACET_ENTITY, span_of("dataset"));
	values = facet_list_append(values, FACET_CONNECTION, span_of(ref.connection));
	if (--ref.path.length > 0)
	{
		ref.entity = REF_SPACE;
		values =
			facet_list_append(values, FACET_SCHEMA, span_of(ref.path.parts[ref.path.length - 1]));
		values = facet_list_append(values, FACET_SCHEMA_PATH, span_of(path_text(ref.path)));
		values = facet_list_append(values, FACET_SPACE_REF, span_of(ref_print(&ref)));
	}
	reader->space_prefix = prefix.length > 0 ? span_copy(prefix) : (TextSpan){0};
	reader->connection = ref.connection;
	reader->space_values = values;
	MemoryContextSwitchTo(caller);
}

/*
 * Compute the completeness factor from six equal parts: a description, an owner, a tag or
 * glossary term, a domain, a classification, and the share of columns that are described.
 */
static double
completeness_of(const SearchEntry *entry, const EntryColumns *columns)
{
	bool has[FACET_SPACE_REF + 1] = {0};
	int described = 0;

	for (int i = 0; i < list_length(entry->curated_facets); i++)
		has[FACET_OF((const char *) list_nth(entry->curated_facets, i))] = true;
	for (int i = 0; i < entry->text_count; i++)
		has[FACET_TAGS] |= entry->texts[i].field == FIELD_TERM;
	for (int i = 0; i < columns->count; i++)
		described += columns->comments[i].length > 0;
	return ((entry->description.length > 0) + has[FACET_OWNER] + has[FACET_TAGS] +
			has[FACET_DOMAIN] + has[FACET_CLASSIFICATION] +
			(columns->count > 0 ? (double) described / columns->count : 0)) /
		   6;
}

/* Read the inputs of the static score, for the dataset that was just read. */
static void
read_factors(EntryReader *reader, SearchEntry *entry, const EntryColumns *columns)
{
	const Lookup *row = &reader->datasets;
	TimestampTz changed_at = DatumGetInt64(row->values[DATASET_CHANGED_AT]);

	entry->calls = popularity_in(&reader->uses, row->values[DATASET_REF]);
	if (lookup_find(&reader->qualities, Int64GetDatum(entry->key)))
		entry->quality = DatumGetFloat8(reader->qualities.values[0]);
	entry->completeness = completeness_of(entry, columns);

	/*
	 * If the dataset has not changed since it was cataloged, changed_at is just the time of that
	 * scan. That says nothing about the dataset's age, so it is not used.
	 */
	if (changed_at != DatumGetInt64(row->values[DATASET_CREATED_AT]))
		entry->changed_at = changed_at;
}

/*
 * Move to a dataset's row.  If the index does not say where that is, try the row after the last
 * one, since the datasets of a scan lie in the order of their ids.
 */
static bool
find_dataset(EntryReader *reader, SearchEntry *entry, const EntryRows *indexed)
{
	Lookup *row = &reader->datasets;
	ItemPointerData likely = indexed != NULL ? indexed->dataset : reader->next_row;
	bool is_there =
		lookup_at_tid(row, &likely) && DatumGetInt64(row->values[DATASET_ID]) == entry->key;

	if (!is_there && !lookup_find(row, Int64GetDatum(entry->key)))
		return false;
	entry->rows.dataset = lookup_tid(row);
	ItemPointerSet(&reader->next_row, ItemPointerGetBlockNumber(&entry->rows.dataset),
				   OffsetNumberNext(ItemPointerGetOffsetNumber(&entry->rows.dataset)));
	return true;
}

static bool
read_dataset(EntryReader *reader, SearchEntry *entry, const EntryRows *indexed)
{
	Lookup *row = &reader->datasets;
	EntryColumns columns = {0};
	int comment_count;

	if (!find_dataset(reader, entry, indexed))
		return false;
	entry->entity = "dataset";
	entry->ref = column_text(row, DATASET_REF);
	entry->path = column_text_array(row, DATASET_PATH, &entry->path_length);
	entry->class = column_text(row, DATASET_CLASS);
	entry->type = column_text(row, DATASET_TYPE);
	entry->description = column_text(row, DATASET_COMMENT);
	entry->removed = !row->nulls[DATASET_REMOVED_AT];
	columns.names = column_text_array(row, DATASET_NAMES, &columns.count);
	columns.comments = column_text_array(row, DATASET_COMMENTS, &comment_count);
	if (entry->path_length == 0 || comment_count != columns.count)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("dataset " INT64_FORMAT " is damaged", entry->key),
				errhint("Call catalog_verify()."));
	entry->name = entry->path[entry->path_length - 1];

	read_space(reader, entry);
	entry->connection = reader->connection;
	entry->location_facets =
		facet_list_append(list_copy(reader->space_values), FACET_TYPE, entry->type);
	entry->location_facets = facet_list_append(entry->location_facets, FACET_CLASS, entry->class);

	entry_add_text(entry, FIELD_NAME, entry->name);
	entry_add_text(entry, FIELD_PATH, span_of(entry->connection));
	for (int i = 0; i < entry->path_length - 1; i++)
		entry_add_text(entry, FIELD_PATH, entry->path[i]);
	entry_add_text(entry, FIELD_COMMENT, entry->description);
	for (int i = 0; i < columns.count; i++)
	{
		entry_add_text(entry, FIELD_COLUMN, columns.names[i]);
		entry_add_text(entry, FIELD_COLUMN_COMMENT, columns.comments[i]);
	}
	aspects_read(reader->aspects, entry, row->values[DATASET_REF], indexed, &columns);
	if (reader->with_factors)
		read_factors(reader, entry, &columns);
	return true;
}

static bool
read_definition(EntryReader *reader, SearchEntry *entry, const EntryRows *indexed)
{
	Lookup *row = &reader->definitions;

	if (!lookup_find(row, Int64GetDatum(-entry->key)) ||
		DatumGetBool(row->values[DEFINITION_DELETED]))
		return false;
	entry->ref = column_text(row, DEFINITION_REF);
	entry->name = column_text(row, DEFINITION_NAME);
	entry->type = span_copy(column_text(row, DEFINITION_ENTITY));
	entry->entity = entry->type.text;
	entry->location_facets = facet_list_append(facet_list_append(NIL, FACET_ENTITY, entry->type),
											   FACET_TYPE, entry->type);
	entry_add_text(entry, FIELD_NAME, entry->name);
	aspects_read(reader->aspects, entry, row->values[DEFINITION_REF], indexed, &(EntryColumns){0});
	return true;
}

EntryReader *
entry_reader_begin(bool with_factors)
{
	EntryReader *reader = palloc(sizeof(EntryReader));

	reader->with_factors = with_factors;
	reader->aspects = aspects_begin();
	ItemPointerSet(&reader->next_row, 0, FirstOffsetNumber);
	reader->space_prefix = (TextSpan){0};
	reader->space_context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog space", ALLOCSET_DEFAULT_SIZES);
	lookup_init(&reader->datasets, "dataset", "dataset_pkey", 1, dataset_columns);
	lookup_init(&reader->definitions, "definition", "definition_pkey", 1, definition_columns);
	lookup_init(&reader->qualities, "dataset_quality", "dataset_quality_pkey", 1, quality_columns);
	popularity_lookup_init(&reader->uses);
	return reader;
}

bool
entry_read(EntryReader *reader, int64 key, const EntryRows *indexed, SearchEntry *entry)
{
	Assert(key != 0);
	*entry = (SearchEntry){.key = key,
						   .texts = palloc(64 * sizeof(FieldText)),
						   .text_capacity = 64,
						   .quality = NEUTRAL_FACTOR,
						   .completeness = NEUTRAL_FACTOR};
	return key > 0 ? read_dataset(reader, entry, indexed) : read_definition(reader, entry, indexed);
}

void
entry_reader_end(EntryReader *reader)
{
	lookup_close(&reader->datasets);
	lookup_close(&reader->definitions);
	aspects_end(reader->aspects);
	lookup_close(&reader->qualities);
	lookup_close(&reader->uses);
	MemoryContextDelete(reader->space_context);
}
