/*
 * openlineage_event.c
 *		Reads the datasets and the column lineage of an OpenLineage event.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "base/string_map.h"
#include "calls/event.h"
#include "import/file_names.h"
#include "import/openlineage_event.h"
#include "lineage/unmatched.h"
#include "text/utf8.h"

typedef struct EventReader
{
	const List *namespaces;
	LineageEvent event;
	JsonbContainer *job; /* the event's, or NULL */
	StringMap *by_name;	 /* the event's datasets, by namespace and name */
} EventReader;

/* Return a dataset's or a job's facet, or NULL if it is absent or marked as deleted. */
static JsonbContainer *
facet_of(JsonbContainer *dataset, const char *name)
{
	JsonbContainer *facet = event_object(event_object(dataset, "facets"), name);

	return event_flag_is(facet, "_deleted", true) ? NULL : facet;
}

static bool
is_job(JsonbContainer *named)
{
	return same_text(event_string(named, "type"), "JOB");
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

/* Return the one match of a dataset that is on no connection. */
static NamespaceMatch *
match_without_connection(const EventDataset *dataset)
{
	NamespaceMatch *match = palloc0(sizeof(NamespaceMatch));

	match->ref = file_ref_of(dataset->namespace, dataset->name);
	if (match->ref == NULL)
		match->ref = dataset->key;
	return match;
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
	*dataset = (EventDataset){namespace, name, unmatched_key(namespace, name), NIL};

	/* The facet "lineage" may name other jobs, which we cannot follow. */
	if (!is_job(named))
		dataset->matches = matches_with_symlinks(reader, named);
	if (dataset->matches == NIL)
		dataset->matches = list_make1(match_without_connection(dataset));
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

/* Add a use for each transformation of an input column, or one of the kind "otherwise". */
static void
add_uses(EventReader *reader, EventOutput *output, JsonbContainer *input, const char *to_column,
		 EdgeKind otherwise)
{
	List *transformations = event_objects(input, "transformations");

	if (transformations == NIL)
		add_use(reader, output, input, to_column, otherwise);
	for (int i = 0; i < list_length(transformations); i++)
		add_use(reader, output, input, to_column, kind_of(list_nth(transformations, i)));
	output->lists_all_uses = output->lists_all_uses || transformations != NIL;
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
		add_uses(reader, output, list_nth(inputs, i), field->key,
				 is_identity ? EDGE_COPY : EDGE_VALUE);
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

	*output = (EventOutput){.dataset = dataset_of(reader, named),
							.lists_all_uses = fields != NIL && of_whole != NIL};
	for (int i = 0; i < list_length(fields); i++)
		read_field(reader, output, list_nth(fields, i));
	for (int i = 0; i < list_length(of_whole); i++)
		add_use(reader, output, list_nth(of_whole, i), NULL, EDGE_INDIRECT);
	return output;
}

/* Whether an entry or an input of the facet "lineage" stands for the event's own job. */
static bool
is_own_job(const EventReader *reader, JsonbContainer *named)
{
	const char *name = event_string(named, "name");

	return is_job(named) && (name == NULL || (same_text(name, event_string(reader->job, "name")) &&
											  same_text(event_string(named, "namespace"),
														event_string(reader->job, "namespace"))));
}

/* Read the declared inputs of one output column, or of the whole output if "to_column" is NULL. */
static void
read_declared_inputs(EventReader *reader, EventOutput *output, JsonbContainer *target,
					 const char *to_column)
{
	List *inputs = event_objects(target, "inputs");

	for (int i = 0; i < list_length(inputs); i++)
	{
		JsonbContainer *input = list_nth(inputs, i);

		if (is_own_job(reader, input))
			output->comes_from_job = true;
		else if (event_string(input, "field") == NULL)
			output->sources = lappend(output->sources, dataset_of(reader, input));
		else if (to_column != NULL)
			add_uses(reader, output, input, to_column, EDGE_VALUE);
		else
			add_use(reader, output, input, NULL, EDGE_INDIRECT);
	}
}

/* Read what the facet "lineage" declares for one target.  "named" has the target's name. */
static EventOutput *
read_declared_output(EventReader *reader, JsonbContainer *named, JsonbContainer *target)
{
	JsonbContainer *by_field = event_object(target, "fields");
	List *fields = by_field != NULL ? object_members(by_field) : NIL;
	EventOutput *output = palloc(sizeof(EventOutput));

	*output = (EventOutput){.dataset = dataset_of(reader, named)};
	read_declared_inputs(reader, output, target, NULL);
	output->lists_all_uses = fields != NIL && output->uses != NIL;
	for (int i = 0; i < list_length(fields); i++)
	{
		const JsonbMember *field = list_nth(fields, i);

		read_declared_inputs(reader, output, value_as_object(&field->value, "lineage.fields"),
							 field->key);
	}
	return output;
}

/* Read the entries of the job's facet "lineage". */
static void
read_entries(EventReader *reader, const List *entries)
{
	LineageEvent *event = &reader->event;

	for (int i = 0; i < list_length(entries); i++)
	{
		JsonbContainer *entry = list_nth(entries, i);
		List *inputs = event_objects(entry, "inputs");

		if (!is_own_job(reader, entry))
		{
			event->outputs = lappend(event->outputs, read_declared_output(reader, entry, entry));
			continue;
		}
		for (int j = 0; j < list_length(inputs); j++)
		{
			if (!is_own_job(reader, list_nth(inputs, j)))
				event->job_inputs =
					lappend(event->job_inputs, dataset_of(reader, list_nth(inputs, j)));
		}
	}
	event->inputs = list_concat(event->inputs, event->job_inputs);
	if (event->job_inputs == NIL)
		event->job_inputs = event->inputs;
}

/* Read the event's "outputs", except those that the facet "lineage" has described already. */
static void
read_other_outputs(EventReader *reader, const List *outputs)
{
	StringMap *is_declared = map_create();

	for (int i = 0; i < list_length(reader->event.outputs); i++)
	{
		const EventOutput *output = list_nth(reader->event.outputs, i);

		map_put(is_declared, output->dataset->key, output);
	}
	for (int i = 0; i < list_length(outputs); i++)
	{
		if (map_get(is_declared, dataset_of(reader, list_nth(outputs, i))->key) == NULL)
			reader->event.outputs =
				lappend(reader->event.outputs, read_output(reader, list_nth(outputs, i)));
	}
}

static void
read_job_event(EventReader *reader, JsonbContainer *event)
{
	List *inputs = event_objects(event, "inputs");
	List *outputs = event_objects(event, "outputs");
	JsonbContainer *lineage = facet_of(reader->job, "lineage");

	for (int i = 0; i < list_length(inputs); i++)
		reader->event.inputs =
			lappend(reader->event.inputs, dataset_of(reader, list_nth(inputs, i)));

	/*
	 * Match every output before reading any lineage. A dataset is matched only at its first
	 * mention, and the facets mention datasets without their symlinks.
	 */
	for (int i = 0; i < list_length(outputs); i++)
		dataset_of(reader, list_nth(outputs, i));
	reader->event.declares_lineage = lineage != NULL && object_get(lineage, "entries") != NULL;
	read_entries(reader, event_objects(lineage, "entries"));
	read_other_outputs(reader, outputs);
}

LineageEvent
openlineage_read(JsonbContainer *event, const List *namespaces)
{
	EventReader reader = {
		.namespaces = namespaces, .job = event_object(event, "job"), .by_name = map_create()};
	JsonbContainer *dataset = event_object(event, "dataset");
	JsonbContainer *lineage = facet_of(dataset, "lineage");

	if (reader.job != NULL)
		read_job_event(&reader, event);
	else if (lineage != NULL)
	{
		reader.event.declares_lineage = true;
		reader.event.outputs = list_make1(read_declared_output(&reader, dataset, lineage));
	}
	return reader.event;
}
