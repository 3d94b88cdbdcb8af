/*
 * labels.c
 *		Working out the label of a column: its classification and its sensitive tags.
 *
 * Sources may form cycles, and chains of any length.  So nothing here is recursive: resolve()
 * collects all that lies upstream, and then passes labels downstream until none changes.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#include "json/jsonb_values.h"
#include "lineage/graph.h"
#include "lineage/other_names.h"
#include "sensitivity/labels.h"

/* See labels_trim. */
#define MAX_CACHE_BYTES ((Size) 32 * 1024 * 1024)

typedef struct LabelNode
{
	LabeledColumn column;

	/*
	 * DT_NOEND, unless the node stands for a name that another column has taken over.  Then it is
	 * the time of the rename, and the node has what was known of that name then.
	 */
	TimestampTz as_of;
	Classification dataset_level;

	bool has_links; /* the next two lists are loaded */
	List *sources;	/* the LabelNodes whose values it has */
	List *inputs;	/* those that it is computed from */

	bool is_reached; /* by resolve(); after that call, its label is final */
	bool is_queued;
	List *dependents; /* the nodes that resolve() has found to have it as a source or input */
} LabelNode;

struct LabelReader
{
	const Caller *caller;
	MemoryContext context; /* holds all that follows */
	StringMap *nodes;
	FactReader *facts;
	LineageGraph *graph;
	bool has_same_as;
	List *same_as; /* for other_names_of; loaded at its first use */
};

static void
begin_cache(LabelReader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);

	reader->nodes = map_create();
	reader->facts = facts_open();
	reader->graph = graph_open();
	reader->has_same_as = false;
	MemoryContextSwitchTo(caller);
}

LabelReader *
labels_open(const Caller *caller)
{
	LabelReader *reader = palloc(sizeof(LabelReader));

	reader->caller = caller;
	reader->context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog labels", ALLOCSET_DEFAULT_SIZES);
	begin_cache(reader);
	return reader;
}

void
labels_close(LabelReader *reader)
{
	facts_close(reader->facts);
	graph_close(reader->graph);
}

void
labels_trim(LabelReader *reader)
{
	if (MemoryContextMemAllocated(reader->context, false) < MAX_CACHE_BYTES)
		return;
	labels_close(reader);
	MemoryContextReset(reader->context);
	begin_cache(reader);
}

/* Of two origins, prefer a visible one, and then the first in order. */
static bool
is_better_origin(const LabelReader *reader, const char *offered, const char *known)
{
	bool is_visible;

	if (offered == known)
		return false;
	is_visible = reader->caller == NULL || caller_can_see_ref(reader->caller, offered);
	if (reader->caller != NULL && is_visible != caller_can_see_ref(reader->caller, known))
		return is_visible;
	return strcmp(offered, known) < 0;
}

static LabelTag *
find_tag(const Label *label, const char *name)
{
	for (int i = 0; i < list_length(label->tags); i++)
	{
		if (strcmp(((LabelTag *) list_nth(label->tags, i))->name, name) == 0)
			return list_nth(label->tags, i);
	}
	return NULL;
}

static void
append_tag(Label *label, const char *name, const char *origin)
{
	LabelTag *tag = palloc(sizeof(LabelTag));

	*tag = (LabelTag){name, origin};
	label->tags = lappend(label->tags, tag);
}

/* Add another label to a column's.  Returns whether that changed it. */
static bool
absorb(const LabelReader *reader, LabeledColumn *column, const Label *other)
{
	Label *label = &column->label;
	bool changed = other->withholds_values && !label->withholds_values;

	label->withholds_values |= other->withholds_values;
	if (other->level > label->level ||
		(other->level == label->level && label->origin != NULL && label->origin != column->ref &&
		 is_better_origin(reader, other->origin, label->origin)))
	{
		label->level = other->level;
		label->origin = other->origin;
		changed = true;
	}
	for (int i = 0; i < list_length(other->tags); i++)
	{
		const LabelTag *offered = list_nth(other->tags, i);
		LabelTag *known = find_tag(label, offered->name);

		CHECK_FOR_INTERRUPTS();
		if (known == NULL)
			append_tag(label, offered->name, offered->origin);
		else if (known->origin != column->ref &&
				 is_better_origin(reader, offered->origin, known->origin))
			known->origin = offered->origin;
		else
			continue;
		changed = true;
	}
	return changed;
}

/* Return the label that a node has without its sources. */
static Label
own_label(const LabelNode *node)
{
	const LabeledColumn *column = &node->column;
	List *tags = *column->name != '\0' ? sensitive_tags_in(column->written.tags) : NIL;
	Label label = {.level = column->written.level, .origin = column->ref};

	if (label.level == UNCLASSIFIED)
	{
		label.level = node->dataset_level;
		label.origin = label.level != UNCLASSIFIED ? column->dataset->ref : NULL;
	}
	label.withholds_values = Max(label.level, node->dataset_level) == CLASSIFIED_RESTRICTED;
	for (int i = 0; i < list_length(tags); i++)
		append_tag(&label, list_nth(tags, i), column->ref);
	return label;
}

static LabelNode *
node_of(LabelReader *reader, const char *ref)
{
	LabelNode *node = map_get(reader->nodes, ref);
	const DatasetFacts *dataset;
	const char *name;

	if (node != NULL)
		return node;
	dataset = facts_of(reader->facts, ref_without_column(ref));
	name = ref_names_column(ref) ? ref_parse(ref).name : "";
	node = palloc(sizeof(LabelNode));
	*node = (LabelNode){.column = {pstrdup(ref), dataset, name, facts_written(dataset, name)},
						.as_of = DT_NOEND,
						.dataset_level = facts_written(dataset, "").level};
	node->column.label = own_label(node);
	map_put(reader->nodes, node->column.ref, node);
	return node;
}

/*
 * Return the node for a column's former name, or NULL if that name lends nothing.  What is written
 * on a name after another column has taken it is about the other column.
 */
static LabelNode *
node_of_former(LabelReader *reader, const LabeledColumn *column, const FormerName *former)
{
	const DatasetFacts *dataset = facts_of(reader->facts, former->dataset);
	const char *ref = ref_of_column(dataset->ref, former->column);
	LabelNode *node;

	if (map_get(dataset->live, former->column) == NULL)
		return node_of(reader, ref);
	if (strcmp(ref, column->ref) == 0)
		return NULL;

	/* The name's curation was moved to a newer dataset, whose history does not go back so far. */
	if (!former->is_followed && dataset->created_at > former->renamed_at)
		return node_of(reader, ref);
	node = palloc(sizeof(LabelNode));
	*node = (LabelNode){.column = {ref, dataset, former->column}, .as_of = former->renamed_at};

	/* Following the rename has moved the name's curation, but has left its edges. */
	if (former->is_followed)
		return node;
	node->column.written = facts_written_at(dataset, former->column, former->renamed_at);
	if (dataset != column->dataset)
		node->dataset_level = facts_written_at(dataset, "", former->renamed_at).level;
	node->column.label = own_label(node);
	return node;
}

/* A scan gives the new holder of a name its own defining edges, and leaves the others in place. */
static bool
edge_applies(const LabelNode *node, const LineageEdge *edge)
{
	return edge->kind >= EDGE_VALUE && (TIMESTAMP_IS_NOEND(node->as_of) ||
										(!edge->defines && edge->first_seen_at <= node->as_of));
}

/*
 * Append the column that an edge comes from.  If that was renamed after a statement recorded the
 * edge, the data is that of the renamed column, so append that too.
 */
static List *
append_ends(LabelReader *reader, List *links, const LineageEdge *edge, const char *from_ref)
{
	LabelNode *from = node_of(reader, from_ref);
	List *later = edge->defines ? NIL
								: facts_later_names(reader->facts, from->column.dataset,
													from->column.name, edge->first_seen_at);

	for (int i = 0; i < list_length(later); i++)
		links = lappend(links, node_of(reader, list_nth(later, i)));
	return lappend(links, from);
}

static void
load_edges(LabelReader *reader, LabelNode *node)
{
	const GraphNode *target = graph_node_named(reader->graph, node->column.ref);
	List *edges = target->is_stored ? graph_edges_into(reader->graph, target) : NIL;

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		const GraphNode *from = graph_node(reader->graph, edge->from_id);
		List **links = edge->kind == EDGE_COPY ? &node->sources : &node->inputs;

		CHECK_FOR_INTERRUPTS();
		if (from != NULL && edge_applies(node, edge))
			*links = append_ends(reader, *links, edge, from->ref);
	}
}

/* Inputs decide only what is withheld and proposed, so a reader that shows labels needs none. */
static void
load_generation(LabelReader *reader, LabelNode *node)
{
	const List *refs = reader->caller == NULL
						   ? facts_inputs_of(reader->facts, node->column.dataset, node->column.name)
						   : NIL;

	for (int i = 0; i < list_length(refs); i++)
		node->inputs = lappend(node->inputs, node_of(reader, list_nth(refs, i)));
}

static void
load_links(LabelReader *reader, LabelNode *node)
{
	const LabeledColumn *column = &node->column;
	List *names;

	if (node->has_links || *column->name == '\0')
		return;
	node->has_links = true;
	load_edges(reader, node);
	if (!TIMESTAMP_IS_NOEND(node->as_of))
		return;

	load_generation(reader, node);
	names = labels_other_names(reader, column->ref);
	for (int i = 0; i < list_length(names); i++)
		node->sources = lappend(node->sources, node_of(reader, list_nth(names, i)));
	names = map_get(column->dataset->former, column->name);
	for (int i = 0; i < list_length(names); i++)
	{
		LabelNode *former = node_of_former(reader, column, list_nth(names, i));

		if (former != NULL)
			node->sources = lappend(node->sources, former);
	}
}

/*
 * A column that was renamed to a classified name, as in a swap, has not got that classification
 * itself.  So it keeps a higher one that was written on its former name.
 */
static void
keep_former_level(LabelReader *reader, LabeledColumn *column)
{
	List *names = map_get(column->dataset->former, column->name);

	for (int i = 0; i < list_length(names); i++)
	{
		const FormerName *name = list_nth(names, i);
		const LabelNode *former = name->renamed_at > column->written.classified_at
									  ? node_of_former(reader, column, name)
									  : NULL;

		if (former != NULL && former->column.written.level > column->written.level)
		{
			Label label = own_label(former);

			absorb(reader, column, &label);
		}
	}
}

/* Note that a node depends on these, and append those that are newly reached to "reached". */
static List *
reach_all(List *reached, const List *upstream, LabelNode *dependent)
{
	for (int i = 0; i < list_length(upstream); i++)
	{
		LabelNode *node = list_nth(upstream, i);

		node->dependents = lappend(node->dependents, dependent);
		if (!node->is_reached)
			reached = lappend(reached, node);
		node->is_reached = true;
	}
	return reached;
}

/* Return the start and all that it inherits from, except for nodes that are resolved already. */
static List *
reach_upstream(LabelReader *reader, LabelNode *start)
{
	List *reached = list_make1(start);

	start->is_reached = true;
	for (int i = 0; i < list_length(reached); i++)
	{
		LabelNode *node = list_nth(reached, i);
		LabeledColumn *column = &node->column;
		bool is_present = TIMESTAMP_IS_NOEND(node->as_of);

		CHECK_FOR_INTERRUPTS();
		if (is_present && reader->caller == NULL &&
			facts_suggest_restricted(reader->facts, column->dataset, column->name))
			column->label.withholds_values = true;
		if (column->written.level == UNCLASSIFIED)
		{
			load_links(reader, node);
			reached = reach_all(reach_all(reached, node->sources, node), node->inputs, node);
		}
		else if (is_present)
			keep_former_level(reader, column);
	}
	return reached;
}

/* Give a node what its sources and inputs have so far.  Returns whether that changed its label. */
static bool
inherit(const LabelReader *reader, LabelNode *node)
{
	bool changed = false;

	if (node->column.written.level != UNCLASSIFIED)
		return false;
	for (int i = 0; i < list_length(node->sources); i++)
	{
		const LabelNode *source = list_nth(node->sources, i);

		changed |= absorb(reader, &node->column, &source->column.label);
	}
	for (int i = 0; i < list_length(node->inputs); i++)
	{
		const LabelNode *input = list_nth(node->inputs, i);

		changed |= absorb(reader, &node->column,
						  &(Label){.withholds_values = input->column.label.withholds_values});
	}
	return changed;
}

/*
 * Make a node's label final.  Labels only grow, so this ends.  The list is used as a stack, which
 * takes the farthest nodes first: a chain then needs only one pass.
 */
static const LabeledColumn *
resolve(LabelReader *reader, LabelNode *start)
{
	List *stack = start->is_reached ? NIL : reach_upstream(reader, start);

	for (int i = 0; i < list_length(stack); i++)
		((LabelNode *) list_nth(stack, i))->is_queued = true;
	while (stack != NIL)
	{
		LabelNode *node = llast(stack);

		CHECK_FOR_INTERRUPTS();
		stack = list_delete_last(stack);
		node->is_queued = false;
		if (!inherit(reader, node))
			continue;
		for (int i = 0; i < list_length(node->dependents); i++)
		{
			LabelNode *dependent = list_nth(node->dependents, i);

			if (!dependent->is_queued)
				stack = lappend(stack, dependent);
			dependent->is_queued = true;
		}
	}
	return &start->column;
}

const DatasetFacts *
labels_dataset(LabelReader *reader, const char *ref)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);
	const DatasetFacts *dataset = facts_of(reader->facts, ref);

	MemoryContextSwitchTo(caller);
	return dataset;
}

const LabeledColumn *
labels_column(LabelReader *reader, const char *ref)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);
	const LabeledColumn *column = resolve(reader, node_of(reader, ref));

	MemoryContextSwitchTo(caller);
	return column;
}

Label
labels_of_inputs(LabelReader *reader, const char *ref)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);
	LabelNode *node = node_of(reader, ref);
	LabeledColumn combined = {0};

	load_links(reader, node);
	for (int i = 0; i < list_length(node->inputs); i++)
		absorb(reader, &combined, &resolve(reader, list_nth(node->inputs, i))->label);
	MemoryContextSwitchTo(caller);
	return combined.label;
}

List *
labels_origins_above(LabelReader *reader, const char *ref, Classification level)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);
	List *reached = list_make1(node_of(reader, ref));
	StringMap *seen = map_create();
	List *origins = NIL;

	for (int i = 0; i < list_length(reached); i++)
	{
		LabelNode *node = list_nth(reached, i);
		const LabeledColumn *column = resolve(reader, node);

		CHECK_FOR_INTERRUPTS();
		if (column->label.level <= level ||
			(TIMESTAMP_IS_NOEND(node->as_of) && map_get(seen, column->ref) != NULL))
			continue;
		if (TIMESTAMP_IS_NOEND(node->as_of))
			map_put(seen, column->ref, node);
		if (column->written.level > level)
			origins = lappend(origins, unconstify(char *, column->ref));
		else if (node->dataset_level > level)
			origins = lappend(origins, unconstify(char *, column->dataset->ref));
		load_links(reader, node);
		reached = list_concat(reached, node->sources);
	}
	MemoryContextSwitchTo(caller);
	return origins;
}

List *
labels_later_names(LabelReader *reader, const LabeledColumn *column)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);
	List *refs = facts_later_names(reader->facts, column->dataset, column->name, DT_NOBEGIN);

	MemoryContextSwitchTo(caller);
	return refs;
}

List *
labels_other_names(LabelReader *reader, const char *ref)
{
	if (!reader->has_same_as)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->context);

		reader->same_as = other_names_load();
		reader->has_same_as = true;
		MemoryContextSwitchTo(caller);
	}
	return other_names_of(reader->same_as, ref);
}

static List *
append_targets(LabelReader *reader, List *refs, const char *from_ref)
{
	List *edges = graph_edges_from(reader->graph, graph_hash(from_ref));

	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);
		const GraphNode *to =
			edge->kind >= EDGE_VALUE ? graph_node(reader->graph, edge->to_id) : NULL;

		if (to != NULL)
			refs = lappend(refs, unconstify(char *, to->ref));
	}
	return refs;
}

List *
labels_heirs(LabelReader *reader, const char *ref)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);
	const LabeledColumn *column = &node_of(reader, ref)->column;
	List *names = map_get(column->dataset->former, column->name);
	List *heirs = append_targets(reader, labels_other_names(reader, ref), ref);

	for (int i = 0; i < list_length(names); i++)
	{
		const FormerName *former = list_nth(names, i);

		heirs = append_targets(reader, heirs, ref_of_column(former->dataset, former->column));
	}
	heirs = list_concat(heirs, facts_generated_from(reader->facts, column->dataset, column->name));
	MemoryContextSwitchTo(caller);
	return heirs;
}

const char *
column_inherits_from(const LabeledColumn *column)
{
	const Label *label = &column->label;

	if (label->origin != NULL && label->origin != column->ref)
		return label->origin;
	for (int i = 0; i < list_length(label->tags); i++)
	{
		const LabelTag *tag = list_nth(label->tags, i);

		if (tag->origin != column->ref)
			return tag->origin;
	}
	return NULL;
}

List *
tags_with_inherited(Jsonb *written, const Label *label)
{
	List *names = list_of_jsonb(written);
	StringMap *is_written = map_create();

	for (int i = 0; i < list_length(names); i++)
	{
		char *name = string_of_jsonb(list_nth(names, i));

		lfirst(list_nth_cell(names, i)) = name;
		map_put(is_written, name, name);
	}
	for (int i = 0; i < list_length(label->tags); i++)
	{
		const LabelTag *tag = list_nth(label->tags, i);

		if (map_get(is_written, tag->name) == NULL)
			names = lappend(names, unconstify(char *, tag->name));
	}
	return names;
}
