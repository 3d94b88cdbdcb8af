/*
 * openlineage_event.c
 *		Reads the datasets and the column lineage of an OpenLineage event.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "base/string_map.h"
#include "calls/event.h"
#include "import/openlineage_event.h"
#include "text/utf8.h"

typedef struct EventReader
{
	const List *namespaces;
	LineageEvent event;
	StringMap *by_name; /* the event's datasets, by namespace and name */
} EventReader;

/* Return a dataset's facet, or NULL if it is absent or marked as deleted. */
static JsonbContainer *
facet_of(JsonbContainer *dataset, const char *name)
{
	JsonbContainer *facet = event_object(event_object(dataset, "facets"), name);

	return event_flag_is(facet, "_deleted", true) ? NULL : facet;
}

static List *
matches_of(const EventReader *reader, JsonbContainer *named)
{
	return namespaces_match(reader->namespaces,
							event_required_string(named, "namespace", "a dataset"),
							event_required_string(named, "name", "a dataset"));
}

/*
 * Match a dataset by its name, or else by the first of its other names (the facet "symlinks")
 * that matches. Spark names a table by the location of its files, and gives the table's name
 * only as a symlink.
 */
static List *
matches_with_symlinks(const EventReader *reader, JsonbContainer *named)
{
	List *matches = matches_of(reader, named);
	List *symlinks = event_objects(facet_of(named, "symlinks"), "identifiers");

	for (int i = 0; i < list_length(symlinks) && matches == NIL; i++)
		matches = matches_of(reader, list_nth(symlinks, i));
	return matches;
}

/* Find or add the dataset that an object names by its "namespace" and "name". */
static EventDataset *
dataset_of(EventReader *reader, JsonbContainer *named)
{
	const char *namespace = event_required_string(named, "namespace", "a dataset");
	const char *name = event_required_string(named, "name", "a dataset");
	char *key = psprintf("%zu %s%s", strlen(namespace), namespace, name);
	EventDataset *dataset = map_get(reader->by_name, key);

	CHECK_FOR_INTERRUPTS();
	if (dataset != NULL)
		return dataset;
	if (list_length(reader->event.datasets) == MAX_EVENT_DATASETS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the event names more than %d datasets", MAX_EVENT_DATASETS));

	dataset = palloc(sizeof(EventDataset));
	*dataset = (EventDataset){namespace, name, matches_with_symlinks(reader, named)};
	reader->event.datasets = lappend(reader->event.datasets, dataset);
	map_put(reader->by_name, key, dataset);
	return dataset;
}

static void
add_use(EventReader *reader, EventOutput *output, JsonbContainer *input, const char *to_column,
		EdgeKind kind)
{
	ColumnUse *use = palloc(sizeof(ColumnUse));

	*use = (ColumnUse){dataset_of(reader, input),
					   event_required_string(input, "field", "an input field"),
					   kind == EDGE_INDIRECT ? NULL : to_column, kind};
	output->uses = lappend(output->uses, use);
}

/*
 * Map a transformation to a kind of edge. OpenLineage calls CONDITIONAL and WINDOW indirect,
 * but they affect the value of one column. The other indirect uses affect which rows there
 * are.
 */
static EdgeKind
kind_of(JsonbContainer *transformation)
{
	const char *subtype = event_string(transformation, "subtype");

	if (same_text(event_string(transformation, "type"), "INDIRECT"))
		return same_text(subtype, "CONDITIONAL") || same_text(subtype, "WINDOW") ? EDGE_VALUE
																				 : EDGE_INDIRECT;
	return same_text(subtype, "IDENTITY") && !event_flag_is(transformation, "masking", true)
			   ? EDGE_COPY
			   : EDGE_VALUE;
}

/*
 * Read the inputs of one output column. Older producers give one "transformationType" for the
 * column, and newer ones give "transformations" for each input.
 */
static void
read_field(EventReader *reader, EventOutput *output, const JsonbMember *field)
{
	JsonbContainer *object = value_as_object(&field->value, "columnLineage.fields");
	List *inputs = event_objects(object, "inputFields");
	bool is_identity = same_text(event_string(object, "transformationType"), "IDENTITY");

	for (int i = 0; i < list_length(inputs); i++)
	{
		JsonbContainer *input = list_nth(inputs, i);
		List *transformations = event_objects(input, "transformations");

		if (transformations == NIL)
			add_use(reader, output, input, field->key, is_identity ? EDGE_COPY : EDGE_VALUE);
		for (int j = 0; j < list_length(transformations); j++)
			add_use(reader, output, input, field->key, kind_of(list_nth(transformations, j)));
		output->lists_all_uses = output->lists_all_uses || transformations != NIL;
	}
}

/* Read an output. Its facet lists under "dataset" the columns that affect all of its rows. */
static EventOutput *
read_output(EventReader *reader, JsonbContainer *named)
{
	JsonbContainer *lineage = facet_of(named, "columnLineage");
	JsonbContainer *by_field = event_object(lineage, "fields");
	List *fields = by_field != NULL ? object_members(by_field) : NIL;
	List *of_whole = event_objects(lineage, "dataset");
	EventOutput *output = palloc(sizeof(EventOutput));

	*output = (EventOutput){dataset_of(reader, named), NIL, fields != NIL && of_whole != NIL};
	for (int i = 0; i < list_length(fields); i++)
		read_field(reader, output, list_nth(fields, i));
	for (int i = 0; i < list_length(of_whole); i++)
		add_use(reader, output, list_nth(of_whole, i), NULL, EDGE_INDIRECT);
	return output;
}

LineageEvent
openlineage_read(JsonbContainer *event, const List *namespaces)
{
	EventReader reader = {.namespaces = namespaces, .by_name = map_create()};
	List *inputs = event_objects(event, "inputs");
	List *outputs = event_objects(event, "outputs");

	for (int i = 0; i < list_length(inputs); i++)
		reader.event.inputs =
			lappend(reader.event.inputs, dataset_of(&reader, list_nth(inputs, i)));

	/*
	 * Match every output before reading any column lineage. A dataset is matched only at its
	 * first mention, and column lineage mentions datasets without their symlinks.
	 */
	for (int i = 0; i < list_length(outputs); i++)
		dataset_of(&reader, list_nth(outputs, i));
	for (int i = 0; i < list_length(outputs); i++)
		reader.event.outputs =
			lappend(reader.event.outputs, read_output(&reader, list_nth(outputs, i)));
	return reader.event;
}
