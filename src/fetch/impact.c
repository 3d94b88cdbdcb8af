/*
 * impact.c
 *		catalog_impact: what would break if a dataset or column were dropped, and who
 *		owns it.
 *
 * lineage/dependents.c finds the dependents.  This file adds their owners, the data
 * products that contain them, and their recent readers.
 */
#include "postgres.h"

#include "curation/reading.h"
#include "db/lookup.h"
#include "db/provider.h"
#include "fetch/impact.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "lineage/popularity.h"
#include "ref/type.h"

/* What is affected, gathered while the dependents are listed. */
typedef struct Impact
{
	const Caller *caller;
	List *affected;		  /* the references of the starting entity and its dependents */
	List *datasets;		  /* the distinct datasets of those */
	StringMap *is_listed; /* the datasets and owner ids that are listed already */
	List *owners;		  /* the distinct owners of all of them */
} Impact;

/* Append the owners of a dataset or column to a list, and add the new ones to impact->owners. */
static List *
append_owners(Impact *impact, List *owners, const char *dataset, const char *column)
{
	const Curation *curation = curation_of(impact->caller, dataset, column, DT_NOEND);
	List *own = list_of_jsonb(curation_value(curation, column, ASPECT(OWNERS)));

	for (int i = 0; i < list_length(own); i++)
	{
		const char *id = member_string(list_nth(own, i), "id");

		if (map_get(impact->is_listed, id) == NULL)
			impact->owners = lappend(impact->owners, list_nth(own, i));
		map_put(impact->is_listed, id, id);
	}
	return list_concat(owners, own);
}

/* Record that a node is affected, and return its owners: a column's own, then its dataset's. */
static List *
add_affected(Impact *impact, const GraphNode *node)
{
	const char *dataset = ref_without_column(node->ref);
	List *owners = NIL;

	if (!ref_names_dataset(dataset))
		return NIL;
	impact->affected = lappend(impact->affected, unconstify(char *, node->ref));
	if (map_get(impact->is_listed, dataset) == NULL)
		impact->datasets = lappend(impact->datasets, unconstify(char *, dataset));
	map_put(impact->is_listed, dataset, dataset);
	if (dataset != node->ref)
		owners = append_owners(impact, owners, dataset, ref_parse(node->ref).name);
	return append_owners(impact, owners, dataset, "");
}

static void
build_values(JsonbBuilder *out, const char *key, const List *values)
{
	build_array(out, key);
	for (int i = 0; i < list_length(values); i++)
		build_jsonb(out, NULL, list_nth(values, i));
	build_end(out);
}

static void
build_dataset_state(JsonbBuilder *out, const GraphNode *node)
{
	const char *dataset = ref_without_column(node->ref);
	SqlRow row;

	if (!ref_names_dataset(dataset))
		return;
	build_string(out, "dataset", dataset);
	build_bool(out, "cataloged",
			   lookup_row("dataset", "ref", CStringGetTextDatum(dataset),
						  LOOKUP_COLUMNS("removed_at"), &row));
	build_bool(out, "removed", !row_is_null(row, 0));
}

static int
compare_dependents(const ListCell *left, const ListCell *right)
{
	const Dependent *a = lfirst(left);
	const Dependent *b = lfirst(right);

	return a->hops != b->hops ? a->hops - b->hops : strcmp(a->node->ref, b->node->ref);
}

/* Order by dataset, kind and name, with missing ones first. */
static int
compare_dependencies(const Dependency *a, const Dependency *b)
{
	const char *left[] = {a->dataset, a->kind, a->name};
	const char *right[] = {b->dataset, b->kind, b->name};
	int order = 0;

	for (size_t i = 0; i < lengthof(left) && order == 0; i++)
		order = strcmp(left[i] != NULL ? left[i] : "", right[i] != NULL ? right[i] : "");
	return order;
}

static int
compare_objects(const ListCell *left, const ListCell *right)
{
	return compare_dependencies(((const DependentObject *) lfirst(left))->dependency,
								((const DependentObject *) lfirst(right))->dependency);
}

static int
compare_dropped(const ListCell *left, const ListCell *right)
{
	return compare_dependencies(lfirst(left), lfirst(right));
}

static void
build_objects(JsonbBuilder *out, List *objects)
{
	list_sort(objects, compare_objects);
	build_array(out, "objects");
	for (int i = 0; i < list_length(objects); i++)
	{
		const DependentObject *object = list_nth(objects, i);

		build_object(out, NULL);
		build_string(out, "kind", object->dependency->kind);
		build_string(out, "name", object->dependency->name);
		build_bool(out, "blocks", object->blocks);
		build_end(out);
	}
	build_end(out);
}

static void
build_also_dropped(JsonbBuilder *out, List *dependencies)
{
	list_sort(dependencies, compare_dropped);
	build_array(out, "also_dropped");
	for (int i = 0; i < list_length(dependencies); i++)
	{
		const Dependency *dependency = list_nth(dependencies, i);

		build_object(out, NULL);
		build_string(out, "kind", dependency->kind);
		build_string(out, "name", dependency->name);
		build_string(out, "dataset", dependency->dataset);
		build_end(out);
	}
	build_end(out);
}

static void
build_dependents(JsonbBuilder *out, const char *key, Impact *impact, List *dependents)
{
	list_sort(dependents, compare_dependents);
	build_array(out, key);
	for (int i = 0; i < list_length(dependents); i++)
	{
		const Dependent *dependent = list_nth(dependents, i);

		build_object(out, NULL);
		build_string(out, "ref", dependent->node->ref);
		build_int(out, "hops", dependent->hops);
		build_string(out, "through", dependent->through->ref);
		build_string(out, "via", dependent->via);
		build_objects(out, dependent->objects);
		if (dependent->unresolved_reason != NULL)
			build_string(out, "reason", dependent->unresolved_reason);
		else
			build_bool(out, "indirect", dependent->is_indirect);
		build_dataset_state(out, dependent->node);
		build_values(out, "owners", add_affected(impact, dependent->node));
		build_end(out);
	}
	build_end(out);
}

/*
 * Add the data products that have an affected asset.  An asset that is a dataset counts if it
 * or one of its columns is affected. An asset that is a column counts if it or its whole
 * dataset is.
 */
static void
build_data_products(JsonbBuilder *out, const Impact *impact)
{
	/*
	 * The second branch of the UNION finds the links to an affected dataset's columns. The
	 * references of the columns of mcp:dataset:(k,c,t) all begin with "mcp:column:(k,c,t,", and
	 * "-" is the byte after ",", so they are one range of the index. OFFSET 0 keeps the planner
	 * from flattening the subqueries, so that each row is looked up in an index.
	 */
	SqlRows rows = sql_read(
		"WITH asset AS ("
		"  SELECT l.* FROM unnest($1 || $2) AS hit (ref), LATERAL ("
		"    SELECT * FROM catalog_store.link WHERE target = hit.ref COLLATE \"C\" OFFSET 0) l "
		"  UNION "
		"  SELECT l.* FROM unnest($1) AS hit (ref), "
		"    concat('mcp:column:', left(substr(hit.ref, length('mcp:dataset:') + 1), -1)) AS head, "
		"    LATERAL (SELECT * FROM catalog_store.link WHERE target > (head || ',') COLLATE \"C\" "
		"               AND target < (head || '-') COLLATE \"C\" OFFSET 0) l "
		"  WHERE starts_with(hit.ref, 'mcp:dataset:')) "
		"SELECT d.ref, d.name, to_jsonb(array_agg(asset.target ORDER BY asset.target)) "
		"FROM asset, "
		"  LATERAL (SELECT * FROM catalog_store.aspect WHERE id = asset.aspect_id OFFSET 0) a, "
		"  LATERAL (SELECT * FROM catalog_store.subject WHERE id = a.subject_id OFFSET 0) s, "
		"  LATERAL (SELECT * FROM catalog_store.definition "
		"           WHERE catalog_store.same_ref(ref, s.ref) OFFSET 0) d "
		"WHERE a.name = 'assets' AND NOT d.deleted "
		"GROUP BY d.id, d.ref, d.name ORDER BY d.name, d.id",
		arg_datum(TEXTARRAYOID, text_array_of_list(impact->affected)),
		arg_datum(TEXTARRAYOID, text_array_of_list(impact->datasets)));

	build_array(out, "data_products");
	for (int64 i = 0; i < rows.count; i++)
	{
		SqlRow row = sql_row(rows, i);
		const Curation *curation = curation_of(impact->caller, row_text(row, 0), "", DT_NOEND);

		build_object(out, NULL);
		build_column(out, "ref", row, 0);
		build_column(out, "name", row, 1);
		build_column(out, "assets", row, 2);
		build_values(out, "owners", list_of_jsonb(curation_value(curation, "", ASPECT(OWNERS))));
		build_end(out);
	}
	build_end(out);
}

void
impact_build(JsonbBuilder *out, const Caller *caller, const GraphNode *start,
			 const Dependents *found)
{
	Impact impact = {.caller = caller, .is_listed = map_create()};

	if (provider_is_on())
		add_affected(&impact, start);
	build_dependents(out, "dependents", &impact, found->certain);
	build_dependents(out, "unresolved", &impact, found->unresolved);
	build_also_dropped(out, found->also_dropped);
	build_values(out, "owners", impact.owners);
	build_data_products(out, &impact);
	popularity_build_readers(out, "recent_readers", impact.datasets);
	build_int(out, "withheld", found->withheld);
	build_bool(out, "truncated", found->truncated);
	build_string_list(out, "blind_spots", found->blind_spots);
}

PG_FUNCTION_INFO_V1(catalog_impact);
Datum
catalog_impact(PG_FUNCTION_ARGS)
{
	Caller caller = caller_load();
	LineageGraph *graph = graph_open();
	GraphNode *start = walk_start(graph, &caller, required_text_argument(fcinfo, 0, "ref"));
	Dependents found = dependents_of(graph, &caller, start, NULL);
	JsonbBuilder out = build_document();

	graph_close(graph);
	build_string(&out, "ref", start->ref);
	if (!provider_is_on())
		build_string(&out, "note", linitial(found.blind_spots));
	impact_build(&out, &caller, start, &found);
	PG_RETURN_JSONB_P(build_finish(&out));
}
