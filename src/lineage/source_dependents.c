/*
 * source_dependents.c
 *		The part of impact analysis that follows what the source knows to depend on a dataset.
 *
 * The source also reports objects that the scan's role may not use, which are therefore not
 * cataloged.  Those are counted as withheld, like the ones that are hidden from the caller.
 */
#include "postgres.h"

#include "common/string.h"

#include "db/lookup.h"
#include "lineage/source_dependents.h"
#include "text/utf8.h"

/* Flags for a kind of dependency. */
#define BREAKS 0x01		/* its node breaks too, and so does what reads that */
#define IS_COLUMN 0x02	/* it is a column, whose name is the dependency's */
#define IF_DROPPED 0x04 /* it is not affected by missing data, only by a drop at the source */
#define GOES_ALONG 0x08 /* its node would have to be dropped too */

typedef struct KindRule
{
	const char *kind;
	const char *via; /* or NULL if that depends on what it uses */
	int flags;
} KindRule;

static const KindRule kind_rules[] = {
	{"view", "lineage", BREAKS},
	{"routine", "routine", BREAKS},
	{"generated_column", NULL, BREAKS | IS_COLUMN | GOES_ALONG},
	{"column", "lineage", BREAKS | IS_COLUMN},
	{"child_table", "lineage", BREAKS | IF_DROPPED | GOES_ALONG},
	{"foreign_key", "foreign_key", IF_DROPPED},
	{"trigger", "trigger", 0},
	{"rule", "trigger", 0},
	{"policy", "policy", 0},
	{NULL, NULL, IF_DROPPED},
};

/* One dependency on an affected node. */
typedef struct Use
{
	const Affected *affected;
	const char *dataset; /* the affected node's */
	const char *column;	 /* the affected column's name, or NULL for a whole dataset */
	const Dependency *dependency;
	const KindRule *rule;
} Use;

static const KindRule *
rule_of(const Dependency *dependency)
{
	const KindRule *rule = kind_rules;

	while (rule->kind != NULL && !dependency_is(dependency, rule->kind))
		rule++;
	return rule;
}

/* Whether the object belongs to no dataset of its own, and so is listed under the used one. */
static bool
is_listed_under_used(const Dependency *dependency)
{
	return dependency->dataset == NULL || dependency_is(dependency, "chunk");
}

/* Whether a dataset is cataloged with all these columns.  A scan leaves out the forbidden ones. */
static bool
has_columns(const char *dataset, const List *columns)
{
	SqlRow row;

	if (!lookup_row("dataset", "ref", CStringGetTextDatum(dataset), LOOKUP_COLUMNS("column_names"),
					&row))
		return false;
	for (int i = 0; i < list_length(columns); i++)
	{
		if (!text_array_has(row_datum(row, 0), list_nth(columns, i)))
			return false;
	}
	return true;
}

/*
 * Whether the scan's role may know of the object, and the caller of one that has no dataset.  The
 * name of an index or a constraint often contains those of its columns.
 */
static bool
may_be_named(const ImpactSearch *impact, const Use *use)
{
	const Dependency *dependency = use->dependency;

	if (dependency->dataset == NULL)
		return dependency->name != NULL &&
			   caller_can_see_whole_connection(impact->caller, ref_parse(use->dataset).connection);
	if (dependency_is(dependency, "chunk"))
		return true;
	if ((use->rule->flags & IS_COLUMN) != 0 || dependency_is(dependency, "default"))
		return has_columns(dependency->dataset, list_make1(unconstify(char *, dependency->name)));
	return has_columns(dependency->dataset, same_text(dependency->dataset, use->dataset)
												? dependency->dropping_columns
												: NIL);
}

/* Return the node under which an object is listed. */
static GraphNode *
node_of(const ImpactSearch *impact, const Use *use)
{
	const Dependency *dependency = use->dependency;
	const char *column = dependency_is(dependency, "child_table") ? use->column : NULL;

	if (is_listed_under_used(dependency))
		return graph_node_named(impact->graph, use->dataset);
	if ((use->rule->flags & IS_COLUMN) != 0)
		column = dependency->name;
	return graph_node_named(impact->graph, column != NULL
											   ? ref_of_column(dependency->dataset, column)
											   : dependency->dataset);
}

/* A routine's reference ends with the list of its argument types, in quotes. */
static bool
names_routine(const char *dataset)
{
	return pg_str_endswith(dataset, ")\")");
}

static const char *
via_of(const Use *use)
{
	if (use->rule->via != NULL)
		return use->rule->via;
	if (names_routine(use->dataset))
		return "routine";
	return is_listed_under_used(use->dependency) ||
				   same_text(use->dependency->dataset, use->dataset)
			   ? "same_table"
			   : "lineage";
}

static void
list_object(ImpactSearch *impact, const Use *use, bool blocks)
{
	const Dependency *dependency = use->dependency;
	GraphNode *node = node_of(impact, use);
	Dependent dependent = impact_successor(use->affected, node, via_of(use));
	int flags = use->rule->flags;

	if (impact_skips(impact,
					 (ImpactStep){dependent.through, dependency->dataset != NULL ? node : NULL,
								  NULL, dependency}))
		return;
	if (!may_be_named(impact, use))
	{
		impact->found.withheld +=
			impact_is_first(impact, psprintf("object " INT64_FORMAT, dependency->object_id));
		return;
	}
	if ((flags & BREAKS) == 0 || (use->column != NULL && !ref_names_column(node->ref)))
		dependent.is_indirect = true;
	impact_list(impact, dependent, &(DependentObject){dependency, blocks});
	if ((flags & BREAKS) != 0)
		impact_follow(impact, dependent, (flags & GOES_ALONG) != 0 && use->affected->is_dropped);
}

/* List an object that the source drops along with the affected node, without an error. */
static void
list_dropped(ImpactSearch *impact, const Use *use)
{
	const Dependency *dependency = use->dependency;
	GraphNode *node = dependency->dataset != NULL ? node_of(impact, use) : NULL;
	Dependency *unnamed;

	if (!use->affected->is_dropped ||
		impact_skips(impact, (ImpactStep){use->affected->dependent.node, node, NULL, dependency}))
		return;
	if (may_be_named(impact, use) && (node == NULL || graph_node_is_visible(impact->caller, node)))
	{
		impact_list_dropped(impact, dependency);
		return;
	}
	unnamed = palloc0(sizeof(Dependency));
	unnamed->kind = dependency->kind;
	impact_list_dropped(impact, unnamed);
}

/* A dataset's own objects go with it, and so do those of the dataset that the search began at. */
static void
follow_use_of_dataset(ImpactSearch *impact, const Use *use)
{
	const Dependency *dependency = use->dependency;

	if (same_text(dependency->dataset, use->dataset) ||
		same_text(dependency->dataset, impact->start->ref) ||
		dependency_is(dependency, "partition"))
		return;
	if (dependency->blocks_drop)
		list_object(impact, use, true);
	else
		list_dropped(impact, use);
}

/* A child table loses a column with its parent, although it cannot drop that column by itself. */
static void
follow_use_of_column(ImpactSearch *impact, const Use *use)
{
	const Dependency *dependency = use->dependency;

	if (same_text(dependency->dataset, impact->start->ref) ||
		(dependency_is(dependency, "inherited_column") &&
		 use->affected->dependent.node != impact->start))
		return;
	if (names_include(dependency->blocking_columns, use->column))
		list_object(impact, use, true);
	else if (dependency_is(dependency, "child_table") ||
			 names_include(dependency->named_columns, use->column))
		list_object(impact, use, false);
	else if (names_include(dependency->dropping_columns, use->column))
	{
		/* PostgreSQL 14 and earlier drop a generated column without an error. */
		if ((use->rule->flags & BREAKS) != 0)
			list_object(impact, use, false);
		else
			list_dropped(impact, use);
	}
}

void
follow_dependencies(ImpactSearch *impact, const Affected *affected)
{
	const char *ref = affected->dependent.node->ref;
	Use use = {.affected = affected, .dataset = ref_without_column(ref)};
	List *dependencies =
		ref_names_dataset(use.dataset) ? impact_dependencies_on(impact, use.dataset) : NIL;

	if (dependencies != NIL && use.dataset != ref)
		use.column = ref_parse(ref).name;
	for (int i = 0; i < list_length(dependencies) && !impact->found.truncated; i++)
	{
		use.dependency = list_nth(dependencies, i);
		use.rule = rule_of(use.dependency);

		/* Whatever calls a broken routine fails, even a default or a constraint. */
		if ((use.rule->flags & IF_DROPPED) != 0 && !affected->is_dropped &&
			!names_routine(use.dataset))
			continue;
		if (use.column != NULL)
			follow_use_of_column(impact, &use);
		else
			follow_use_of_dataset(impact, &use);
	}
}
