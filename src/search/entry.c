/*
 * entry.c
 *		What the index holds of one dataset, definition or page, read from the tables.
 *
 * A first scan comes through here for each of its datasets, so no statement is
 * run, and text stays where it lies in its row.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/array.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "lineage/popularity.h"
#include "ref/syntax.h"
#include "search/entry.h"
#include "support/compat.h"
#include "support/jsonb_values.h"
#include "support/lookup.h"
#include "support/probe.h"
#include "support/string_map.h"

/* A table that is read by one key, and the places of the wanted columns in its rows. */
typedef struct Table
{
	Probe probe;
	const char *const *columns;
	int places[SQL_MAX_ARGS];
	int width;
} Table;

/* clang-format off */
enum {DATASET_REF, DATASET_PATH, DATASET_TYPE, DATASET_COMMENT, DATASET_NAMES, DATASET_COMMENTS,
	  DATASET_REMOVED_AT, DATASET_CREATED_AT, DATASET_CHANGED_AT};
enum {DEFINITION_REF, DEFINITION_ENTITY, DEFINITION_NAME, DEFINITION_DELETED};
enum {ASPECT_COLUMN, ASPECT_NAME, ASPECT_VALUE};

static const char *const dataset_columns[] = {"ref", "path", "type", "comment", "column_names",
	"column_comments", "removed_at", "created_at", "changed_at", NULL};
static const char *const definition_columns[] = {"ref", "entity", "name", "deleted", NULL};
static const char *const aspect_columns[] = {"column_name", "name", "value", NULL};
static const char *const subject_columns[] = {"id", NULL};
static const char *const quality_columns[] = {"score", NULL};
/* clang-format on */

/* A term or a domain, as those that carry it are found by it. */
typedef struct Carried
{
	const char *name;
	const char *slug;
	List *synonyms;
} Carried;

struct EntryReader
{
	bool with_factors;
	MemoryContext context;
	Table datasets;
	Table definitions;
	Table subjects;
	Table aspects;
	Table qualities;
	Probe uses;
	StringMap *carried;

	/* Neighbours mostly lie in one space, and parsing a reference costs more than comparing it. */
	MemoryContext space_context;
	Span space_prefix;
	const char *connection;
	List *space_values;
};

/* The columns of the dataset that is being read. */
typedef struct Columns
{
	Span *names;
	Span *comments; /* or descriptions, once those were read */
	int count;
	StringMap *by_name;
} Columns;

static bool
table_next(Table *table)
{
	return probe_next(&table->probe, table->width) != NULL;
}

static void
table_start(Table *table, Datum key)
{
	probe_start(&table->probe, key, 0);
	if (table->width > 0)
		return;
	for (int i = 0; table->columns[i] != NULL; i++)
	{
		table->places[i] = SPI_fnumber(RelationGetDescr(table->probe.table), table->columns[i]) - 1;
		if (table->places[i] < 0)
			elog(ERROR, "table \"%s\" has no column \"%s\"", table->probe.table_name,
				 table->columns[i]);
		table->width = Max(table->width, table->places[i] + 1);
	}
}

static bool
table_find(Table *table, Datum key)
{
	table_start(table, key);
	return table_next(table);
}

static bool
is_null(const Table *table, int column)
{
	return table->probe.row->tts_isnull[table->places[column]];
}

static Datum
value_in(const Table *table, int column)
{
	return table->probe.row->tts_values[table->places[column]];
}

static Span
text_in(const Table *table, int column)
{
	const text *value;

	if (is_null(table, column))
		return (Span){0};
	value = DatumGetTextPP(value_in(table, column));
	return (Span){VARDATA_ANY(value), (int) VARSIZE_ANY_EXHDR(value)};
}

static Span *
texts_in(const Table *table, int column, int *count)
{
	ArrayType *array = DatumGetArrayTypeP(value_in(table, column));
	const bits8 *present = ARR_NULLBITMAP(array);
	const char *at = array_data(array);
	Span *texts;

	*count = ARR_NDIM(array) == 0 ? 0 : ARR_DIMS(array)[0];
	texts = palloc0(*count * sizeof(Span));
	for (int i = 0; i < *count; i++)
	{
		if (present != NULL && (present[i / 8] & (1 << (i % 8))) == 0)
			continue;
		texts[i] = (Span){VARDATA_ANY(at), (int) VARSIZE_ANY_EXHDR(at)};
		at += INTALIGN(VARSIZE_ANY(at));
	}
	return texts;
}

static void
add_passage(Entry *entry, Field field, Span text)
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

static void
add_strings(Entry *entry, Field field, const List *strings)
{
	for (int i = 0; i < list_length(strings); i++)
		add_passage(entry, field, span_of(string_of_jsonb(list_nth(strings, i))));
}

static List *
with_value(List *values, Facet facet, Span text)
{
	char *value = palloc0(text.length + 2);

	value[0] = FACET_BYTE(facet);
	if (text.length > 0)
		memcpy(value + 1, text.text, text.length);
	return lappend(values, value);
}

static const Carried *
carried_by(EntryReader *reader, Jsonb *item)
{
	const char *ref = member_string(item, "ref");
	Carried *carried = map_get(reader->carried, ref);
	MemoryContext caller;
	SqlRow row;

	if (carried != NULL)
		return carried;
	caller = MemoryContextSwitchTo(reader->context);
	carried = palloc0(sizeof(Carried));
	if (lookup_row("subject", "ref", CStringGetTextDatum(ref), subject_columns, &row))
	{
		SqlRows rows =
			lookup_prefix("aspect", "aspect_place", LOOKUP_COLUMNS("value"), row_datum(row, 0),
						  CStringGetTextDatum(""), CStringGetTextDatum("definition"));
		Jsonb *record = rows.count > 0 ? row_jsonb(sql_row(rows, 0), 0) : NULL;

		*carried = (Carried){member_string(record, "name"), member_string(record, "slug"),
							 list_of_jsonb(member_of(record, "synonyms"))};
	}
	map_put(reader->carried, pstrdup(ref), carried);
	MemoryContextSwitchTo(caller);
	return carried;
}

static void
add_terms(EntryReader *reader, Entry *entry, Jsonb *value, bool of_column)
{
	List *items = list_of_jsonb(value);

	for (int i = 0; i < list_length(items); i++)
	{
		const Carried *term = carried_by(reader, list_nth(items, i));

		add_passage(entry, of_column ? FIELD_COLUMN_TERM : FIELD_TERM, span_of(term->name));
		add_strings(entry, of_column ? FIELD_COLUMN_TERM : FIELD_SYNONYM, term->synonyms);
	}
}

static void
add_tags(Entry *entry, const List *tags)
{
	for (int i = 0; i < list_length(tags); i++)
	{
		char *tag = string_of_jsonb(list_nth(tags, i));

		add_passage(entry, FIELD_TAG, span_of(tag));
		entry->tags = lappend(entry->tags, tag);
		entry->labels = with_value(entry->labels, FACET_TAGS, span_of(tag));
	}
}

static void
add_owners(Entry *entry, const List *owners)
{
	for (int i = 0; i < list_length(owners); i++)
		entry->labels = with_value(entry->labels, FACET_OWNER,
								   span_of(member_string(list_nth(owners, i), "id")));
}

static void
add_domain(EntryReader *reader, Entry *entry, Jsonb *value)
{
	const Carried *domain = carried_by(reader, value);

	entry->labels = with_value(entry->labels, FACET_DOMAIN, span_of(domain->name));
	entry->labels = with_value(entry->labels, FACET_DOMAIN_ALIAS, span_of(domain->slug));
	entry->labels =
		with_value(entry->labels, FACET_DOMAIN_ALIAS, span_of(member_string(value, "ref")));
}

static void
add_description(Entry *entry, const char *description)
{
	add_passage(entry, FIELD_DESCRIPTION, span_of(description));
	entry->description = span_of(description);
}

static void
read_own_aspect(EntryReader *reader, Entry *entry, const char *name, Jsonb *value)
{
	if (strcmp(name, "description") == 0)
		add_description(entry, string_of_jsonb(value));
	else if (strcmp(name, "tags") == 0)
		add_tags(entry, list_of_jsonb(value));
	else if (strcmp(name, "glossary_terms") == 0)
		add_terms(reader, entry, value, false);
	else if (strcmp(name, "owners") == 0)
		add_owners(entry, list_of_jsonb(value));
	else if (strcmp(name, "domain") == 0)
		add_domain(reader, entry, value);
	else if (strcmp(name, "classification") == 0)
		entry->labels =
			with_value(entry->labels, FACET_CLASSIFICATION, span_of(string_of_jsonb(value)));
	else if (strcmp(name, "definition") == 0)
	{
		add_passage(entry, FIELD_SYNONYM, span_of(member_string(value, "display_name")));
		add_strings(entry, FIELD_SYNONYM, list_of_jsonb(member_of(value, "synonyms")));
		add_passage(entry, FIELD_BODY, span_of(member_string(value, "formula")));
	}
	else if (strcmp(name, "page") == 0)
	{
		add_description(entry, member_string(value, "summary"));
		add_passage(entry, FIELD_BODY, span_of(member_string(value, "body")));
	}
}

/* The place of its comment, or NULL for a column that was dropped, whose curation lies dormant. */
static Span *
column_named(Columns *columns, Span name)
{
	if (columns->by_name == NULL)
	{
		columns->by_name = map_create();
		for (int i = 0; i < columns->count; i++)
			map_put(columns->by_name, span_copy(columns->names[i]).text, &columns->comments[i]);
	}
	return map_get(columns->by_name, span_copy(name).text);
}

static void
read_column_aspect(EntryReader *reader, Entry *entry, Span *described, const char *name,
				   Jsonb *value)
{
	if (described == NULL)
		return;
	if (strcmp(name, "description") == 0)
	{
		*described = span_of(string_of_jsonb(value));
		add_passage(entry, FIELD_COLUMN_DESCRIPTION, *described);
	}
	else if (strcmp(name, "tags") == 0)
		add_strings(entry, FIELD_COLUMN_TAG, list_of_jsonb(value));
	else if (strcmp(name, "glossary_terms") == 0)
		add_terms(reader, entry, value, true);
}

static void
read_curation(EntryReader *reader, Entry *entry, Datum ref, Columns *columns)
{
	Table *aspects = &reader->aspects;

	entry->is_curated = entry->is_curated && table_find(&reader->subjects, ref);
	if (!entry->is_curated)
		return;
	for (table_start(aspects, value_in(&reader->subjects, 0)); table_next(aspects);)
	{
		Span column = text_in(aspects, ASPECT_COLUMN);
		const char *name = span_copy(text_in(aspects, ASPECT_NAME)).text;
		Jsonb *value;

		if (is_null(aspects, ASPECT_VALUE))
			continue;
		value = DatumGetJsonbP(value_in(aspects, ASPECT_VALUE));
		if (column.length == 0)
			read_own_aspect(reader, entry, name, value);
		else
			read_column_aspect(reader, entry, column_named(columns, column), name, value);
	}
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
	values = with_value(NIL, FACET_ENTITY, span_of("dataset"));
	values = with_value(values, FACET_CONNECTION, span_of(ref.connection));
	if (--ref.path.length > 0)
	{
		ref.entity = REF_SPACE;
		values = with_value(values, FACET_SCHEMA, span_of(ref.path.parts[ref.path.length - 1]));
		values = with_value(values, FACET_SCHEMA_PATH, span_of(path_text(ref.path)));
		values = with_value(values, FACET_SPACE_REF, span_of(ref_print(&ref)));
	}
	reader->space_prefix = prefix.length > 0 ? span_copy(prefix) : (Span){0};
	reader->connection = ref.connection;
	reader->space_values = values;
	MemoryContextSwitchTo(caller);
}

/* Six parts: a description, an owner, a tag or term, a domain, a classification, described columns.
 */
static double
completeness_of(const Entry *entry, const Columns *columns)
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
read_factors(EntryReader *reader, Entry *entry, const Columns *columns)
{
	const Table *row = &reader->datasets;
	TimestampTz changed_at = DatumGetInt64(value_in(row, DATASET_CHANGED_AT));

	entry->calls = popularity_in(&reader->uses, value_in(row, DATASET_REF));
	if (table_find(&reader->qualities, Int64GetDatum(entry->key)))
		entry->quality = DatumGetFloat8(value_in(&reader->qualities, 0));
	entry->completeness = completeness_of(entry, columns);

	/* When a scan first came by says nothing of a dataset's age. */
	if (changed_at != DatumGetInt64(value_in(row, DATASET_CREATED_AT)))
		entry->changed_at = changed_at;
}

static bool
read_dataset(EntryReader *reader, Entry *entry)
{
	Table *row = &reader->datasets;
	Columns columns = {0};
	int comment_count;

	if (!table_find(row, Int64GetDatum(entry->key)))
		return false;
	entry->entity = "dataset";
	entry->ref = text_in(row, DATASET_REF);
	entry->path = texts_in(row, DATASET_PATH, &entry->path_length);
	entry->type = text_in(row, DATASET_TYPE);
	entry->description = text_in(row, DATASET_COMMENT);
	entry->removed = !is_null(row, DATASET_REMOVED_AT);
	columns.names = texts_in(row, DATASET_NAMES, &columns.count);
	columns.comments = texts_in(row, DATASET_COMMENTS, &comment_count);
	if (entry->path_length == 0 || comment_count != columns.count)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("dataset " INT64_FORMAT " is damaged", entry->key),
				errhint("Call catalog_verify()."));
	entry->name = entry->path[entry->path_length - 1];

	read_space(reader, entry);
	entry->connection = reader->connection;
	entry->place = with_value(list_copy(reader->space_values), FACET_TYPE, entry->type);

	add_passage(entry, FIELD_NAME, entry->name);
	add_passage(entry, FIELD_PATH, span_of(entry->connection));
	for (int i = 0; i < entry->path_length - 1; i++)
		add_passage(entry, FIELD_PATH, entry->path[i]);
	add_passage(entry, FIELD_COMMENT, entry->description);
	for (int i = 0; i < columns.count; i++)
	{
		add_passage(entry, FIELD_COLUMN, columns.names[i]);
		add_passage(entry, FIELD_COLUMN_COMMENT, columns.comments[i]);
	}
	read_curation(reader, entry, value_in(row, DATASET_REF), &columns);
	if (reader->with_factors)
		read_factors(reader, entry, &columns);
	return true;
}

static bool
read_definition(EntryReader *reader, Entry *entry)
{
	Table *row = &reader->definitions;

	if (!table_find(row, Int64GetDatum(-entry->key)) ||
		DatumGetBool(value_in(row, DEFINITION_DELETED)))
		return false;
	entry->ref = text_in(row, DEFINITION_REF);
	entry->name = text_in(row, DEFINITION_NAME);
	entry->type = span_copy(text_in(row, DEFINITION_ENTITY));
	entry->entity = entry->type.text;
	entry->place = with_value(with_value(NIL, FACET_ENTITY, entry->type), FACET_TYPE, entry->type);
	add_passage(entry, FIELD_NAME, entry->name);
	read_curation(reader, entry, value_in(row, DEFINITION_REF), &(Columns){0});
	return true;
}

EntryReader *
entries_begin(bool with_factors)
{
	EntryReader *reader = palloc(sizeof(EntryReader));

	*reader = (EntryReader){
		.with_factors = with_factors,
		.context = CurrentMemoryContext,
		.datasets = {.probe = {.table_name = "dataset", "dataset_pkey", 1}, dataset_columns},
		.definitions = {.probe = {.table_name = "definition", "definition_pkey", 1},
						definition_columns},
		.subjects = {.probe = {.table_name = "subject", "subject_ref_key", 1}, subject_columns},
		.aspects = {.probe = {.table_name = "aspect", "aspect_place", 1}, aspect_columns},
		.qualities = {.probe = {.table_name = "dataset_quality", "dataset_quality_pkey", 1},
					  quality_columns},
		.uses = popularity_probe(),
		.carried = map_create(),
		.space_context =
			AllocSetContextCreate(CurrentMemoryContext, "catalog space", ALLOCSET_DEFAULT_SIZES)};
	reader->datasets.probe.context = reader->definitions.probe.context =
		reader->subjects.probe.context = reader->aspects.probe.context =
			reader->qualities.probe.context = reader->uses.context = CurrentMemoryContext;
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
	probe_close(&reader->datasets.probe);
	probe_close(&reader->definitions.probe);
	probe_close(&reader->subjects.probe);
	probe_close(&reader->aspects.probe);
	probe_close(&reader->qualities.probe);
	probe_close(&reader->uses);
	MemoryContextDelete(reader->space_context);
}
