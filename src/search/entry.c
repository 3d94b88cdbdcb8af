/*
 * entry.c
 *		What the index holds of one dataset, definition or page, read from the tables.
 *
 * A first scan comes through here for each of its datasets, so no statement is
 * run, and text stays where it lies in its row.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "lineage/popularity.h"
#include "ref/syntax.h"
#include "search/aspects.h"
#include "search/entry.h"
#include "search/keyed.h"

/* clang-format off */
enum {DATASET_REF, DATASET_PATH, DATASET_TYPE, DATASET_COMMENT, DATASET_NAMES, DATASET_COMMENTS,
	  DATASET_REMOVED_AT, DATASET_CREATED_AT, DATASET_CHANGED_AT};
enum {DEFINITION_REF, DEFINITION_ENTITY, DEFINITION_NAME, DEFINITION_DELETED};

static const char *const dataset_columns[] = {"ref", "path", "type", "comment", "column_names",
	"column_comments", "removed_at", "created_at", "changed_at", NULL};
static const char *const definition_columns[] = {"ref", "entity", "name", "deleted", NULL};
static const char *const quality_columns[] = {"score", NULL};
/* clang-format on */

struct EntryReader
{
	bool with_factors;
	Keyed datasets;
	Keyed definitions;
	Keyed qualities;
	Probe uses;
	AspectReader *aspects;

	/* Neighbours mostly lie in one space, and parsing a reference costs more than comparing it. */
	MemoryContext space_context;
	Span space_prefix;
	const char *connection;
	List *space_values;
};

void
entry_add_passage(Entry *entry, Field field, Span text)
{
	if (text.length == 0)
		return;
	if (entry->passage_count == entry->passage_room)
	{
		entry->passage_room *= 2;
		entry->passages = repalloc(entry->passages, entry->passage_room * sizeof(Passage));
	}
	entry->passages[entry->passage_count++] = (Passage){text, field};
}

List *
with_facet(List *values, Facet facet, Span text)
{
	char *value = palloc0(text.length + 2);

	value[0] = FACET_BYTE(facet);
	if (text.length > 0)
		memcpy(value + 1, text.text, text.length);
	return lappend(values, value);
}

static void
read_space(EntryReader *reader, const Entry *entry)
{
	Span prefix = {entry->ref.text,
				   entry->ref.length - 1 - (int) path_part_length(span_copy(entry->name).text)};
	MemoryContext caller;
	List *values;
	Ref ref;

	if (span_equals(prefix, reader->space_prefix))
		return;
	MemoryContextReset(reader->space_context);
	caller = MemoryContextSwitchTo(reader->space_context);
	ref = ref_parse(span_copy(entry->ref).text);
	values = with_facet(NIL, FACET_ENTITY, span_of("dataset"));
	values = with_facet(values, FACET_CONNECTION, span_of(ref.connection));
	if (--ref.path.length > 0)
	{
		ref.entity = REF_SPACE;
		values = with_facet(values, FACET_SCHEMA, span_of(ref.path.parts[ref.path.length - 1]));
		values = with_facet(values, FACET_SCHEMA_PATH, span_of(path_text(ref.path)));
		values = with_facet(values, FACET_SPACE_REF, span_of(ref_print(&ref)));
	}
	reader->space_prefix = prefix.length > 0 ? span_copy(prefix) : (Span){0};
	reader->connection = ref.connection;
	reader->space_values = values;
	MemoryContextSwitchTo(caller);
}

/* Six parts: description, owner, tag or term, domain, classification, described columns. */
static double
completeness_of(const Entry *entry, const EntryColumns *columns)
{
	bool has[FACET_SPACE_REF + 1] = {0};
	int described = 0;

	for (int i = 0; i < list_length(entry->labels); i++)
		has[FACET_OF((const char *) list_nth(entry->labels, i))] = true;
	for (int i = 0; i < entry->passage_count; i++)
		has[FACET_TAGS] |= entry->passages[i].field == FIELD_TERM;
	for (int i = 0; i < columns->count; i++)
		described += columns->comments[i].length > 0;
	return ((entry->description.length > 0) + has[FACET_OWNER] + has[FACET_TAGS] +
			has[FACET_DOMAIN] + has[FACET_CLASSIFICATION] +
			(columns->count > 0 ? (double) described / columns->count : 0)) /
		   6;
}

static void
read_factors(EntryReader *reader, Entry *entry, const EntryColumns *columns)
{
	const Keyed *row = &reader->datasets;
	TimestampTz changed_at = DatumGetInt64(keyed_value(row, DATASET_CHANGED_AT));

	entry->calls = popularity_in(&reader->uses, keyed_value(row, DATASET_REF));
	if (keyed_find(&reader->qualities, Int64GetDatum(entry->key)))
		entry->quality = DatumGetFloat8(keyed_value(&reader->qualities, 0));
	entry->completeness = completeness_of(entry, columns);

	/* When a scan first came by says nothing of a dataset's age. */
	if (changed_at != DatumGetInt64(keyed_value(row, DATASET_CREATED_AT)))
		entry->changed_at = changed_at;
}

static bool
read_dataset(EntryReader *reader, Entry *entry)
{
	Keyed *row = &reader->datasets;
	EntryColumns columns = {0};
	int comment_count;

	if (!keyed_find(row, Int64GetDatum(entry->key)))
		return false;
	entry->entity = "dataset";
	entry->ref = keyed_text(row, DATASET_REF);
	entry->path = keyed_texts(row, DATASET_PATH, &entry->path_length);
	entry->type = keyed_text(row, DATASET_TYPE);
	entry->description = keyed_text(row, DATASET_COMMENT);
	entry->removed = !keyed_is_null(row, DATASET_REMOVED_AT);
	columns.names = keyed_texts(row, DATASET_NAMES, &columns.count);
	columns.comments = keyed_texts(row, DATASET_COMMENTS, &comment_count);
	if (entry->path_length == 0 || comment_count != columns.count)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("dataset " INT64_FORMAT " is damaged", entry->key),
				errhint("Call catalog_verify()."));
	entry->name = entry->path[entry->path_length - 1];

	read_space(reader, entry);
	entry->connection = reader->connection;
	entry->place = with_facet(list_copy(reader->space_values), FACET_TYPE, entry->type);

	entry_add_passage(entry, FIELD_NAME, entry->name);
	entry_add_passage(entry, FIELD_PATH, span_of(entry->connection));
	for (int i = 0; i < entry->path_length - 1; i++)
		entry_add_passage(entry, FIELD_PATH, entry->path[i]);
	entry_add_passage(entry, FIELD_COMMENT, entry->description);
	for (int i = 0; i < columns.count; i++)
	{
		entry_add_passage(entry, FIELD_COLUMN, columns.names[i]);
		entry_add_passage(entry, FIELD_COLUMN_COMMENT, columns.comments[i]);
	}
	aspects_read(reader->aspects, entry, keyed_value(row, DATASET_REF), &columns);
	if (reader->with_factors)
		read_factors(reader, entry, &columns);
	return true;
}

static bool
read_definition(EntryReader *reader, Entry *entry)
{
	Keyed *row = &reader->definitions;

	if (!keyed_find(row, Int64GetDatum(-entry->key)) ||
		DatumGetBool(keyed_value(row, DEFINITION_DELETED)))
		return false;
	entry->ref = keyed_text(row, DEFINITION_REF);
	entry->name = keyed_text(row, DEFINITION_NAME);
	entry->type = span_copy(keyed_text(row, DEFINITION_ENTITY));
	entry->entity = entry->type.text;
	entry->place = with_facet(with_facet(NIL, FACET_ENTITY, entry->type), FACET_TYPE, entry->type);
	entry_add_passage(entry, FIELD_NAME, entry->name);
	aspects_read(reader->aspects, entry, keyed_value(row, DEFINITION_REF), &(EntryColumns){0});
	return true;
}

EntryReader *
entries_begin(bool with_factors)
{
	EntryReader *reader = palloc(sizeof(EntryReader));

	*reader = (EntryReader){
		.with_factors = with_factors,
		.datasets = keyed_begin("dataset", "dataset_pkey", dataset_columns),
		.definitions = keyed_begin("definition", "definition_pkey", definition_columns),
		.qualities = keyed_begin("dataset_quality", "dataset_quality_pkey", quality_columns),
		.uses = popularity_probe(),
		.aspects = aspects_begin(),
		.space_context =
			AllocSetContextCreate(CurrentMemoryContext, "catalog space", ALLOCSET_DEFAULT_SIZES)};
	reader->uses.context = CurrentMemoryContext;
	return reader;
}

bool
entries_read(EntryReader *reader, int64 key, bool may_be_curated, Entry *entry)
{
	*entry = (Entry){.key = key,
					 .is_curated = may_be_curated,
					 .passages = palloc(64 * sizeof(Passage)),
					 .passage_room = 64,
					 .quality = NEUTRAL,
					 .completeness = NEUTRAL};
	return key > 0 ? read_dataset(reader, entry) : read_definition(reader, entry);
}

void
entries_end(EntryReader *reader)
{
	keyed_end(&reader->datasets);
	keyed_end(&reader->definitions);
	aspects_end(reader->aspects);
	keyed_end(&reader->qualities);
	probe_close(&reader->uses);
	MemoryContextDelete(reader->space_context);
}
