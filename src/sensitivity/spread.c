/*
 * spread.c
 *		Following a change downstream, to the columns whose labels it may have changed.
 *
 * The walk passes only through columns that have a label or a mark.  So its cost depends on how
 * much is classified, and not on the size of the lineage graph.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "connections/holds.h"
#include "db/sql.h"
#include "lineage/graph.h"
#include "sensitivity/erasing.h"
#include "sensitivity/labels.h"
#include "sensitivity/marks.h"
#include "sensitivity/spread.h"

/* A dataset that the walk has reached. */
typedef struct ReachedDataset
{
	const char *ref;
	bool is_whole; /* all its columns are queued */
	bool has_queued_successors;
	List *withheld; /* the names of its columns whose values must be erased */
} ReachedDataset;

typedef struct LabelSpread
{
	bool is_final;
	MemoryContext context; /* outlives each step's scratch context */
	LabelReader *labels;
	MarkTable *marks;
	List *queue; /* the references of columns and datasets, each only once */
	StringMap *is_queued;
	StringMap *datasets; /* ReachedDataset by reference */
	List *to_erase;		 /* those of them that have withheld columns */
} LabelSpread;

static char *
lasting_copy(const LabelSpread *spread, const char *text)
{
	return MemoryContextStrdup(spread->context, text);
}

static void
lasting_append(const LabelSpread *spread, List **list, void *item)
{
	MemoryContext caller = MemoryContextSwitchTo(spread->context);

	*list = lappend(*list, item);
	MemoryContextSwitchTo(caller);
}

static ReachedDataset *
reached_dataset(LabelSpread *spread, const char *ref)
{
	ReachedDataset *dataset = map_get(spread->datasets, ref);

	if (dataset == NULL)
	{
		dataset = MemoryContextAllocZero(spread->context, sizeof(ReachedDataset));
		dataset->ref = lasting_copy(spread, ref);
		map_put(spread->datasets, dataset->ref, dataset);
	}
	return dataset;
}

static void
enqueue(LabelSpread *spread, const char *ref)
{
	char *copy;

	if (map_get(spread->is_queued, ref) != NULL)
		return;
	copy = lasting_copy(spread, ref);
	map_put(spread->is_queued, copy, copy);
	lasting_append(spread, &spread->queue, copy);
}

static void
enqueue_all(LabelSpread *spread, const List *refs)
{
	for (int i = 0; i < list_length(refs); i++)
		enqueue(spread, list_nth(refs, i));
}

static void
enqueue_columns(LabelSpread *spread, const char *dataset, const List *names)
{
	for (int i = 0; i < list_length(names); i++)
	{
		const char *name = list_nth(names, i);

		enqueue(spread, *name != '\0' ? ref_of_column(dataset, name) : dataset);
	}
}

/* Queue a dataset's columns, including those that only its curation or its marks still name. */
static void
enqueue_dataset(LabelSpread *spread, const char *ref)
{
	ReachedDataset *reached = reached_dataset(spread, ref);
	const DatasetFacts *dataset;

	if (reached->is_whole)
		return;
	reached->is_whole = true;
	dataset = labels_dataset(spread->labels, ref);
	enqueue_columns(spread, ref, dataset->columns);
	enqueue_columns(spread, ref, dataset->curated);
	enqueue_all(spread, marks_in_dataset(spread->marks, ref));
}

/* A column that a dataset has lost may live on in another: see facts_suggest_restricted. */
static void
enqueue_curated(LabelSpread *spread, const char *ref)
{
	const DatasetFacts *dataset = labels_dataset(spread->labels, ref_without_column(ref));

	if (ref_names_column(ref) && !dataset->has_lost_column)
		enqueue(spread, ref);
	else
		enqueue_dataset(spread, dataset->ref);
}

static bool
has_marked_dataset(const LabelSpread *spread, const List *refs)
{
	for (int i = 0; i < list_length(refs); i++)
	{
		if (marks_in_dataset(spread->marks, list_nth(refs, i)) != NIL)
			return true;
	}
	return false;
}

/* Queue the columns of a dataset that have an edge from a marked column. */
static void
enqueue_edge_targets(LabelSpread *spread, const char *ref)
{
	LineageGraph *graph = graph_open();
	List *edges = graph_edges_into_dataset(graph, graph_hash(ref));

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		const GraphNode *to = NULL;

		if (edge->kind >= EDGE_VALUE && marks_have_node(spread->marks, edge->from_id))
			to = graph_node(graph, edge->to_id);
		if (to != NULL)
			enqueue(spread, to->ref);
	}
	graph_close(graph);
}

/* Queue only what has a mark, or is next to one.  No other column can have gained a label. */
static void
enqueue_changed(LabelSpread *spread, const char *ref)
{
	enqueue_edge_targets(spread, ref);
	if (marks_in_dataset(spread->marks, ref) != NIL ||
		has_marked_dataset(spread, labels_other_names(spread->labels, ref)) ||
		has_marked_dataset(spread, labels_dataset(spread->labels, ref)->predecessors))
		enqueue_dataset(spread, ref);
}

/* Which column a name became is not worked out here: all that it may have become are queued. */
static void
enqueue_successors(LabelSpread *spread, const DatasetFacts *dataset)
{
	ReachedDataset *reached = reached_dataset(spread, dataset->ref);
	List *successors;

	if (reached->has_queued_successors)
		return;
	reached->has_queued_successors = true;
	enqueue_dataset(spread, dataset->ref);
	successors = facts_successors(dataset);
	for (int i = 0; i < list_length(successors); i++)
		enqueue_dataset(spread, list_nth(successors, i));
}

static void
for_each(LabelSpread *spread, List *const *refs, void (*action)(LabelSpread *, const char *))
{
	MemoryContext scratch = scratch_begin();

	/* The action may append to the list. */
	for (int i = 0; i < list_length(*refs); i++, scratch_reset(scratch))
	{
		labels_trim(spread->labels);
		action(spread, list_nth(*refs, i));
	}
	scratch_end(scratch);
}

static void
note_withheld(LabelSpread *spread, const LabeledColumn *column)
{
	ReachedDataset *dataset = reached_dataset(spread, column->dataset->ref);

	if (dataset->withheld == NIL)
		lasting_append(spread, &spread->to_erase, unconstify(char *, dataset->ref));
	lasting_append(spread, &dataset->withheld, lasting_copy(spread, column->name));
}

/*
 * Return whether to write a dataset's profile or insights now.  Their rows stay locked until the
 * transaction ends, so those of a dataset that the caller may not curate are left to the commit.
 */
static bool
may_lock_rows_of(const LabelSpread *spread, const char *dataset_ref)
{
	Caller caller;

	if (spread->is_final)
		return true;
	caller = caller_load();
	return caller.admin || caller_may_on_ref(&caller, "curate", dataset_ref);
}

/* Propose what a column's inputs have, if that is sensitive and more than it has already. */
static void
propose_if_computed(const LabelSpread *spread, const LabeledColumn *column)
{
	Label inputs;
	List *tags;
	int known;

	if (column->written.level != UNCLASSIFIED ||
		map_get(column->dataset->live, column->name) == NULL)
		return;
	inputs = labels_of_inputs(spread->labels, column->ref);
	if (!label_is_sensitive(&inputs))
		return;

	/* A classification of its own ends the tags that it inherits, so those are proposed too. */
	known = list_length(column->label.tags);
	inputs.tags = list_concat_copy(column->label.tags, inputs.tags);
	tags = tags_with_inherited(NULL, &inputs);
	if (inputs.level <= column->label.level && list_length(tags) == known)
		return;
	tags = list_copy_tail(tags, list_length(sensitive_tags_in(column->written.tags)));
	if (may_lock_rows_of(spread, column->dataset->ref) && connection_try_hold_for(column->ref))
		sql_exec_active(
			"SELECT catalog_store.propose_label($1, $2, $3, (SELECT min(id) "
			"  FROM catalog_store.capture WHERE category = 'sensitive_data' AND refs[1] = $1 "
			"    AND principal_id = 0))",
			arg_text(column->ref),
			arg_text(inputs.level > column->label.level ? classification_name(inputs.level) : NULL),
			arg_datum(TEXTARRAYOID, text_array_of_list(tags)));
}

static void
visit(LabelSpread *spread, const char *ref)
{
	const LabeledColumn *column = labels_column(spread->labels, ref);
	MarkState state = MARK_NONE;

	if (!label_is_empty(&column->label))
		state = column_is_listed(column) ? MARK_LISTED : MARK_LABELED;
	propose_if_computed(spread, column);
	if (!marks_set(spread->marks, ref, state, spread->is_final) && state == MARK_NONE)
		return;
	if (column->label.withholds_values && column->dataset->id != 0)
		note_withheld(spread, column);
	enqueue_all(spread, labels_heirs(spread->labels, ref));

	if (column->dataset->has_successor)
		enqueue_successors(spread, column->dataset);
}

static void
erase_values(LabelSpread *spread, const char *ref)
{
	if (!may_lock_rows_of(spread, ref) ||
		erase_withheld_values(labels_dataset(spread->labels, ref),
							  reached_dataset(spread, ref)->withheld))
		return;
	if (spread->is_final && connection_try_hold_for(ref))
		sql_exec_active(
			"INSERT INTO catalog_store.label_backlog (dataset) SELECT catalog_store.ref_bound($1) "
			"WHERE NOT EXISTS (SELECT FROM catalog_store.label_backlog WHERE dataset::text = $1)",
			arg_text(ref));
}

void
spread_labels(const LabelChanges *changes, bool is_final)
{
	MemoryContext context = scratch_begin();
	LabelSpread spread = {.is_final = is_final,
						  .context = context,
						  .labels = labels_open(NULL),
						  .marks = marks_open(),
						  .is_queued = map_create(),
						  .datasets = map_create()};
	List *marked = changes->all_marked ? marks_datasets() : NIL;

	for_each(&spread, &changes->curated, enqueue_curated);
	for_each(&spread, &marked, enqueue_dataset);
	for_each(&spread, &changes->changed, enqueue_changed);
	for_each(&spread, &spread.queue, visit);
	marks_close(spread.marks);
	for_each(&spread, &spread.to_erase, erase_values);
	labels_close(spread.labels);
	scratch_end(context);
}
