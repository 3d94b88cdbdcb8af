/*
 * aspects.c
 *		What its curation adds to an entry.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "json/jsonb_values.h"
#include "search/aspects.h"
#include "search/keyed.h"

/* clang-format off */
enum {ASPECT_COLUMN, ASPECT_NAME, ASPECT_VALUE};

static const char *const aspect_columns[] = {"column_name", "name", "value", NULL};
static const char *const subject_columns[] = {"id", NULL};
/* clang-format on */

/* A term or a domain, as those that carry it are found by it. */
typedef struct Carried
{
	const char *name;
	const char *slug;
	List *synonyms;
} Carried;

struct AspectReader
{
	MemoryContext context;
	Keyed subjects;
	Keyed aspects;
	StringMap *carried;
};

static void
add_strings(Entry *entry, Field field, const List *strings)
{
	for (int i = 0; i < list_length(strings); i++)
		entry_add_passage(entry, field, span_of(string_of_jsonb(list_nth(strings, i))));
}

static const Carried *
carried_by(AspectReader *reader, Jsonb *item)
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
add_terms(AspectReader *reader, Entry *entry, Jsonb *value, bool of_column)
{
	List *items = list_of_jsonb(value);

	for (int i = 0; i < list_length(items); i++)
	{
		const Carried *term = carried_by(reader, list_nth(items, i));

		entry_add_passage(entry, of_column ? FIELD_COLUMN_TERM : FIELD_TERM, span_of(term->name));
		add_strings(entry, of_column ? FIELD_COLUMN_TERM : FIELD_SYNONYM, term->synonyms);
	}
}

static void
add_tags(Entry *entry, const List *tags)
{
	for (int i = 0; i < list_length(tags); i++)
	{
		char *tag = string_of_jsonb(list_nth(tags, i));

		entry_add_passage(entry, FIELD_TAG, span_of(tag));
		entry->tags = lappend(entry->tags, tag);
		entry->labels = with_facet(entry->labels, FACET_TAGS, span_of(tag));
	}
}

static void
add_owners(Entry *entry, const List *owners)
{
	for (int i = 0; i < list_length(owners); i++)
		entry->labels = with_facet(entry->labels, FACET_OWNER,
								   span_of(member_string(list_nth(owners, i), "id")));
}

static void
add_domain(AspectReader *reader, Entry *entry, Jsonb *value)
{
	const Carried *domain = carried_by(reader, value);

	entry->labels = with_facet(entry->labels, FACET_DOMAIN, span_of(domain->name));
	entry->labels = with_facet(entry->labels, FACET_DOMAIN_ALIAS, span_of(domain->slug));
	entry->labels =
		with_facet(entry->labels, FACET_DOMAIN_ALIAS, span_of(member_string(value, "ref")));
}

static void
add_description(Entry *entry, const char *description)
{
	entry_add_passage(entry, FIELD_DESCRIPTION, span_of(description));
	entry->description = span_of(description);
}

static void
read_own_aspect(AspectReader *reader, Entry *entry, const char *name, Jsonb *value)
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
			with_facet(entry->labels, FACET_CLASSIFICATION, span_of(string_of_jsonb(value)));
	else if (strcmp(name, "definition") == 0)
	{
		entry_add_passage(entry, FIELD_SYNONYM, span_of(member_string(value, "display_name")));
		add_strings(entry, FIELD_SYNONYM, list_of_jsonb(member_of(value, "synonyms")));
		entry_add_passage(entry, FIELD_BODY, span_of(member_string(value, "formula")));
	}
	else if (strcmp(name, "page") == 0)
	{
		add_description(entry, member_string(value, "summary"));
		entry_add_passage(entry, FIELD_BODY, span_of(member_string(value, "body")));
	}
}

/* The place of its comment, or NULL for a column that was dropped, whose curation lies dormant. */
static Span *
column_named(EntryColumns *columns, Span name)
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
read_column_aspect(AspectReader *reader, Entry *entry, Span *described, const char *name,
				   Jsonb *value)
{
	if (described == NULL)
		return;
	if (strcmp(name, "description") == 0)
	{
		*described = span_of(string_of_jsonb(value));
		entry_add_passage(entry, FIELD_COLUMN_DESCRIPTION, *described);
	}
	else if (strcmp(name, "tags") == 0)
		add_strings(entry, FIELD_COLUMN_TAG, list_of_jsonb(value));
	else if (strcmp(name, "glossary_terms") == 0)
		add_terms(reader, entry, value, true);
}

void
aspects_read(AspectReader *reader, Entry *entry, Datum ref, EntryColumns *columns)
{
	Keyed *aspects = &reader->aspects;

	entry->is_curated = entry->is_curated && keyed_find(&reader->subjects, ref);
	if (!entry->is_curated)
		return;
	for (keyed_start(aspects, keyed_value(&reader->subjects, 0)); keyed_next(aspects);)
	{
		Span column = keyed_text(aspects, ASPECT_COLUMN);
		const char *name = span_copy(keyed_text(aspects, ASPECT_NAME)).text;
		Jsonb *value;

		if (keyed_is_null(aspects, ASPECT_VALUE))
			continue;
		value = DatumGetJsonbP(keyed_value(aspects, ASPECT_VALUE));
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

	*reader = (AspectReader){.context = CurrentMemoryContext,
							 .subjects = keyed_begin("subject", "subject_ref_key", subject_columns),
							 .aspects = keyed_begin("aspect", "aspect_place", aspect_columns),
							 .carried = map_create()};
	return reader;
}

void
aspects_end(AspectReader *reader)
{
	keyed_end(&reader->subjects);
	keyed_end(&reader->aspects);
}
