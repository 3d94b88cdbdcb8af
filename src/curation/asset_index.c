/*
 * asset_index.c
 *		Finding the assets of a data product that a quality rule may apply to, without trying
 *		every asset for every rule.
 *
 * A rule names columns, each perhaps qualified by the end of its table's path.  For each name and
 * each qualifier that the rules use, the index lists the datasets that have it.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "base/string_map.h"
#include "curation/asset_index.h"
#include "db/lookup.h"
#include "ref/syntax.h"
#include "scan/packed.h"
#include "sqlparse/rule.h"
#include "text/utf8.h"

struct AssetIndex
{
	MemoryContext context;
	List *datasets;

	/* Each value points to a List of datasets.  by_column is filled only when it is needed. */
	StringMap *by_qualifier;
	StringMap *by_column;
	bool has_columns;

	/* The columns of the dataset that was last asked for, since many rules may be on one. */
	MemoryContext columns_context;
	const char *columns_ref;
	const SourceColumn *columns;
	int column_count;
};

char *
rule_name_key(const char *name)
{
	return utf8_lower(pnstrdup(name, utf8_clip(name, strlen(name), RULE_NAME_BYTES)));
}

/* Return the key for the last "length" parts of a path. */
static char *
qualifier_key(NamePath path, int length)
{
	char *key = "";

	Assert(length <= path.length);
	for (int i = path.length - length; i < path.length; i++)
		key = psprintf("%s.%s", key, rule_name_key(path.parts[i]));
	return key;
}

const SourceColumn *
columns_of_dataset(const char *dataset_ref, int *count)
{
	SqlRow row;

	*count = 0;
	if (!lookup_row(
			"dataset", "ref", CStringGetTextDatum(dataset_ref),
			LOOKUP_COLUMNS("column_names", "column_types", "column_nullable", "column_comments"),
			&row))
		return NULL;
	return columns_unpack(row, 0, count);
}

const SourceColumn *
assets_columns(AssetIndex *assets, const char *dataset_ref, int *count)
{
	if (!same_text(assets->columns_ref, dataset_ref))
	{
		MemoryContext caller;

		MemoryContextReset(assets->columns_context);
		caller = MemoryContextSwitchTo(assets->columns_context);
		assets->columns_ref = pstrdup(dataset_ref);
		assets->columns = columns_of_dataset(dataset_ref, &assets->column_count);
		MemoryContextSwitchTo(caller);
	}
	*count = assets->column_count;
	return assets->columns;
}

/* Add a dataset to a key's list, if any rule uses that key. */
static void
add_dataset(const AssetIndex *assets, StringMap *map, const char *key, char *dataset_ref)
{
	List **datasets = map_get(map, key);

	if (datasets != NULL && (*datasets == NIL || llast(*datasets) != dataset_ref))
	{
		MemoryContext caller = MemoryContextSwitchTo(assets->context);

		*datasets = lappend(*datasets, dataset_ref);
		MemoryContextSwitchTo(caller);
	}
}

AssetIndex *
assets_index(List *datasets, const List *named)
{
	AssetIndex *assets = palloc(sizeof(AssetIndex));
	MemoryContext scratch;

	*assets = (AssetIndex){.context = CurrentMemoryContext,
						   .datasets = datasets,
						   .by_qualifier = map_create(),
						   .by_column = map_create()};
	assets->columns_context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog columns", ALLOCSET_DEFAULT_SIZES);
	for (int i = 0; i < list_length(named); i++)
	{
		const RuleColumn *use = list_nth(named, i);

		map_put(assets->by_column, rule_name_key(use->name), palloc0(sizeof(List *)));
		if (use->table.length > 0)
			map_put(assets->by_qualifier, qualifier_key(use->table, use->table.length),
					palloc0(sizeof(List *)));
	}

	scratch = scratch_begin();
	for (int i = 0; i < list_length(datasets); i++, scratch_reset(scratch))
	{
		NamePath path = ref_parse(list_nth(datasets, i)).path;

		for (int length = 1; length <= path.length; length++)
			add_dataset(assets, assets->by_qualifier, qualifier_key(path, length),
						list_nth(datasets, i));
	}
	scratch_end(scratch);
	return assets;
}

static void
index_columns(AssetIndex *assets)
{
	MemoryContext scratch = scratch_begin();

	for (int i = 0; i < list_length(assets->datasets); i++, scratch_reset(scratch))
	{
		char *ref = list_nth(assets->datasets, i);
		int count;
		const SourceColumn *columns = assets_columns(assets, ref, &count);

		for (int j = 0; j < count; j++)
			add_dataset(assets, assets->by_column, rule_name_key(columns[j].name), ref);
	}
	scratch_end(scratch);
	assets->has_columns = true;
}

/* Return the shorter of a list of datasets and the list of a key. */
static const List *
shorter(const List *datasets, StringMap *map, const char *key)
{
	List **listed = map_get(map, key);

	Assert(listed != NULL); /* assets_index was given this column */
	return list_length(*listed) < list_length(datasets) ? *listed : datasets;
}

const List *
assets_candidates(AssetIndex *assets, const List *named)
{
	const List *candidates = assets->datasets;

	for (int i = 0; i < list_length(named); i++)
	{
		NamePath table = ((const RuleColumn *) list_nth(named, i))->table;

		if (table.length > 0)
			candidates =
				shorter(candidates, assets->by_qualifier, qualifier_key(table, table.length));
	}
	for (int i = 0; i < list_length(named) && list_length(candidates) > 1; i++)
	{
		if (!assets->has_columns)
			index_columns(assets);
		candidates = shorter(candidates, assets->by_column,
							 rule_name_key(((const RuleColumn *) list_nth(named, i))->name));
	}
	return candidates;
}

const List *
assets_all(const AssetIndex *assets)
{
	return assets->datasets;
}
