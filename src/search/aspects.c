/*
 * aspects.c
 *		Adding curation to a search entry: descriptions, tags, terms, owners and the like.
 *
 * An entry is also found by the names and synonyms of its glossary terms, and is filtered by the
 * name of its domain. A reader looks each term or domain up once, and caches its names.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "json/jsonb_values.h"
#include "search/aspects.h"
#include "search/column_text.h"

/* clang-format off */
enum {ASPECT_COLUMN, ASPECT_NAME, ASPECT_VALUE};
enum {SUBJECT_ID, SUBJECT_REF};

static const char *const aspect_columns[] = {"column_name", "name", "value", NULL};
static const char *const subject_columns[] = {"id", "ref", NULL};
/* clang-format on */

/* The names of a glossary term or domain that entries link to. */
typedef struct LinkedDefinition
{
	const char *name;
	const char *slug;
	List *synonyms;
} LinkedDefinition;

struct AspectReader
{
	MemoryContext context;
	Lookup subjects;
	Lookup aspects;
	StringMap *linked; /* LinkedDefinition by reference */
};

static void
add_strings(SearchEntry *entry, EntryField field, const List *strings)
{
	for (int i = 0; i < list_length(strings); i++)
		entry_add_text(entry, field, span_of(string_of_jsonb(list_nth(strings, i))));
}

/*
 * Return the names of the term or domain that an item {"ref": ...} links to, or no names if it does
 * not exist. They are in its aspect "definition". The empty column name in the lookup selects an
 * aspect of the entity itself, and not of a column.
 */
static const LinkedDefinition *
linked_definition(AspectReader *reader, Jsonb *item)
{
	const char *ref = member_string(item, "ref");
	LinkedDefinition *linked = map_get(reader->linked, ref);
	MemoryContext caller;
	SqlRow row;

	if (linked != NULL)
		return linked;
	caller = MemoryContextSwitchTo(reader->context);
	linked = palloc0(sizeof(LinkedDefinition));
	if (lookup_row("subject", "ref", CStringGetTextDatum(ref), subject_columns, &row))
	{
		SqlRows rows =
			lookup_prefix("aspect", "aspect_place", LOOKUP_COLUMNS("value"), row_datum(row, 0),
						  CStringGetTextDatum(""), CStringGetTextDatum("definition"));
		Jsonb *record = rows.count > 0 ? row_jsonb(sql_row(rows, 0), 0) : NULL;

		*linked = (LinkedDefinition){member_string(record, "name"), member_string(record, "slug"),
									 list_of_jsonb(member_of(record, "synonyms"))};
	}
	map_put(reader->linked, pstrdup(ref), linked);
	MemoryContextSwitchTo(caller);
	return linked;
}

static void
add_terms(AspectReader *reader, SearchEntry *entry, Jsonb *value, bool of_column)
{
	List *items = list_of_jsonb(value);

	for (int i = 0; i < list_length(items); i++)
	{
		const LinkedDefinition *term = linked_definition(reader, list_nth(items, i));

		entry_add_text(entry, of_column ? FIELD_COLUMN_TERM : FIELD_TERM, span_of(term->name));
		add_strings(entry, of_column ? FIELD_COLUMN_TERM : FIELD_SYNONYM, term->synonyms);
	}
}

static void
add_tags(SearchEntry *entry, const List *tags)
{
	for (int i = 0; i < list_length(tags); i++)
	{
		char *tag = string_of_jsonb(list_nth(tags, i));

		entry_add_text(entry, FIELD_TAG, span_of(tag));
		entry->tags = lappend(entry->tags, tag);
		entry->curated_facets = facet_list_append(entry->curated_facets, FACET_TAGS, span_of(tag));
	}
}

static void
add_owners(SearchEntry *entry, const List *owners)
{
	for (int i = 0; i < list_length(owners); i++)
		entry->curated_facets = facet_list_append(
			entry->curated_facets, FACET_OWNER, span_of(member_string(list_nth(owners, i), "id")));
}

static void
add_domain(AspectReader *reader, SearchEntry *entry, Jsonb *value)
{
	const LinkedDefinition *domain = linked_definition(reader, value);

	entry->curated_facets =
		facet_list_append(entry->curated_facets, FACET_DOMAIN, span_of(domain->name));
	entry->curated_facets =
		facet_list_append(entry->curated_facets, FACET_DOMAIN_ALIAS, span_of(domain->slug));
	entry->curated_facets = facet_list_append(entry->curated_facets, FACET_DOMAIN_ALIAS,
											  span_of(member_string(value, "ref")));
}

static void
add_description(SearchEntry *entry, const char *description)
{
	entry_add_text(entry, FIELD_DESCRIPTION, span_of(description));
	entry->description = span_of(description);
}

/* Add an aspect of the entity itself.  Aspects that are not searchable are ignored. */
static void
read_own_aspect(AspectReader *reader, SearchEntry *entry, const char *name, Jsonb *value)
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
		entry->curated_facets = facet_list_append(entry->curated_facets, FACET_CLASSIFICATION,
												  span_of(string_of_jsonb(value)));
	else if (strcmp(name, "definition") == 0)
	{
		entry_add_text(entry, FIELD_SYNONYM, span_of(member_string(value, "display_name")));
		add_strings(entry, FIELD_SYNONYM, list_of_jsonb(member_of(value, "synonyms")));
		entry_add_text(entry, FIELD_BODY, span_of(member_string(value, "formula")));
	}
	else if (strcmp(name, "page") == 0)
	{
		add_description(entry, member_string(value, "summary"));
		entry_add_text(entry, FIELD_BODY, span_of(member_string(value, "body")));
	}
}

/* Return the named column's item of columns->comments, or NULL if the column was dropped. */
static TextSpan *
column_named(EntryColumns *columns, TextSpan name)
{
	if (columns->by_name == NULL)
	{
		columns->by_name = map_create();
		for (int i = 0; i < columns->count; i++)
			map_put(columns->by_name, span_copy(columns->names[i]).text, &columns->comments[i]);
	}
	return map_get(columns->by_name, span_copy(name).text);
}

/* Add an aspect of a column.  "described" is NULL for a dropped column, which is not indexed. */
static void
read_column_aspect(AspectReader *reader, SearchEntry *entry, TextSpan *described, const char *name,
				   Jsonb *value)
{
	if (described == NULL)
		return;
	if (strcmp(name, "description") == 0)
	{
		*described = span_of(string_of_jsonb(value));
		entry_add_text(entry, FIELD_COLUMN_DESCRIPTION, *described);
	}
	else if (strcmp(name, "tags") == 0)
		add_strings(entry, FIELD_COLUMN_TAG, list_of_jsonb(value));
	else if (strcmp(name, "glossary_terms") == 0)
		add_terms(reader, entry, value, true);
}

/* Move to an entry's row in "subject", or return false if it has none. */
static bool
find_subject(Lookup *subjects, const SearchEntry *entry, Datum ref, const EntryRows *indexed)
{
	if (indexed != NULL)
	{
		ItemPointerData tid = indexed->subject;

		if (!ItemPointerIsValid(&tid))
			return false;
		if (lookup_at_tid(subjects, &tid) &&
			span_equals(column_text(subjects, SUBJECT_REF), entry->ref))
			return true;
	}
	return lookup_find(subjects, ref);
}

void
aspects_read(AspectReader *reader, SearchEntry *entry, Datum ref, const EntryRows *indexed,
			 EntryColumns *columns)
{
	Lookup *aspects = &reader->aspects;

	if (!find_subject(&reader->subjects, entry, ref, indexed))
		return;
	entry->rows.subject = lookup_tid(&reader->subjects);
	for (lookup_start(aspects, reader->subjects.values[SUBJECT_ID]); lookup_next(aspects);)
	{
		TextSpan column = column_text(aspects, ASPECT_COLUMN);
		const char *name = span_copy(column_text(aspects, ASPECT_NAME)).text;
		Jsonb *value;

		if (aspects->nulls[ASPECT_VALUE])
			continue;
		value = DatumGetJsonbP(aspects->values[ASPECT_VALUE]);
		if (column.length == 0)
			read_own_aspect(reader, entry, name, value);
		else
			read_column_aspect(reader, entry, column_named(columns, column), name, value);
	}
}

AspectReader *
aspects_begin(void)
{
	AspectReader *reader = palloc(sizeof(AspectReader));

	reader->context = CurrentMemoryContext;
	reader->linked = map_create();
	lookup_init(&reader->subjects, "subject", "subject_ref_key", 1, subject_columns);
	lookup_init(&reader->aspects, "aspect", "aspect_place", 1, aspect_columns);
	return reader;
}

void
aspects_end(AspectReader *reader)
{
	lookup_close(&reader->subjects);
	lookup_close(&reader->aspects);
}
