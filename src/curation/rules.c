/*
 * rules.c
 *		The quality rules of data products, and the dataset that each applies to.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/asset_index.h"
#include "curation/rules.h"
#include "json/jsonb_values.h"
#include "sqlparse/rule.h"
#include "text/utf8.h"

/* A callback for rule_translate, which appends each column to a list. */
static const char *
collect(void *columns, RuleColumn *column)
{
	*(List **) columns = lappend(*(List **) columns, column);
	return "";
}

static List *
columns_named_in(const char *rule)
{
	List *columns = NIL;

	rule_translate(rule, RULE_DIALECT, collect, &columns);
	return columns;
}

static char *
dataset_of_rule(Jsonb *item)
{
	List *reads = list_of_jsonb(member_of(item, "reads"));

	return reads == NIL ? NULL : string_of_jsonb(linitial(reads));
}

/* Return a rule's item, bound to this dataset. */
static Jsonb *
bind_rule(Jsonb *item, const char *dataset_ref)
{
	return jsonb_with(item, "reads", jsonb_of_list(list_make1(jsonb_of_string(dataset_ref))));
}

/* Whether a name in a rule matches a stored name, ignoring letter case. */
static bool
names_match(const char *stored, const char *written)
{
	return strcmp(rule_name_key(stored), utf8_lower(written)) == 0;
}

const SourceColumn *
rule_column(const SourceColumn *columns, int count, const char *name)
{
	const SourceColumn *match = NULL;
	int match_count = 0;

	for (int i = 0; i < count; i++)
	{
		if (strcmp(columns[i].name, name) == 0)
			return &columns[i];
	}
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (names_match(columns[i].name, name) && match_count++ == 0)
			match = &columns[i];
	}
	return match_count == 1 ? match : NULL;
}

/*
 * Whether each column's qualifier, if it has one, is a suffix of the dataset's path. For
 * example, sales.orders.total fits the path hive.sales.orders.
 */
static bool
qualifiers_match(NamePath path, const List *named)
{
	for (int i = 0; i < list_length(named); i++)
	{
		NamePath table = ((RuleColumn *) list_nth(named, i))->table;

		for (int j = 1; j <= table.length; j++)
		{
			if (j > path.length ||
				!names_match(path.parts[path.length - j], table.parts[table.length - j]))
				return false;
		}
	}
	return true;
}

/*
 * Return why a rule with these columns cannot apply to a dataset, or NULL if it can.  Sets
 * *has_columns if the dataset has all the columns.
 */
static char *
why_not_applicable(AssetIndex *assets, const char *dataset_ref, const List *named,
				   bool *has_columns)
{
	char *problem = NULL;
	int count;
	const SourceColumn *columns = assets_columns(assets, dataset_ref, &count);

	for (int i = 0; i < list_length(named); i++)
	{
		const RuleColumn *use = list_nth(named, i);
		const SourceColumn *column = rule_column(columns, count, use->name);

		if (column == NULL)
			return psprintf("\"%s\" has no column \"%s\"", dataset_ref, use->name);
		if (use->is_condition && pg_strncasecmp(column->type, "bool", 4) != 0)
			problem =
				psprintf("column \"%s\" is not boolean, so it needs a comparison", column->name);
	}
	*has_columns = true;
	return problem;
}

/*
 * Return the one dataset of the list that a rule fits.  If several fit, raise an error.  If none
 * does, return NULL and set *problem, by preference to that of a dataset that has all the columns.
 */
static const char *
find_among(AssetIndex *assets, const List *datasets, const char *rule, const List *named,
		   const char **problem)
{
	const char *found = NULL;
	bool has_columns = false;

	for (int i = 0; i < list_length(datasets); i++)
	{
		const char *ref = list_nth(datasets, i);
		bool had_columns = has_columns;
		const char *reason;

		CHECK_FOR_INTERRUPTS();
		if (!qualifiers_match(ref_parse(ref).path, named))
			continue;
		if ((reason = why_not_applicable(assets, ref, named, &has_columns)) != NULL)
			*problem = had_columns ? *problem : reason;
		else if (found == NULL)
			found = ref;
		else
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("rule \"%s\" fits both \"%s\" and \"%s\"", rule, found, ref),
					errhint("Write more of the path before a column: schema.table.column."));
	}
	return found;
}

/* Return the one asset that a rule fits, or raise an error. */
static const char *
find_dataset(AssetIndex *assets, const char *rule)
{
	List *named = columns_named_in(rule);
	const char *problem = "no one asset of the data product has the table names in it";
	const char *found;

	if (named == NIL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid rule \"%s\": it names no column", rule));
	found = find_among(assets, assets_candidates(assets, named), rule, named, &problem);

	/* If no candidate fits, any asset may have the best explanation. */
	if (found == NULL)
		found = find_among(assets, assets_all(assets), rule, named, &problem);
	if (found == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid rule \"%s\": %s", rule, problem));
	return found;
}

/* Return the columns that the unbound rules name. */
static List *
columns_named_in_all(const List *items)
{
	List *named = NIL;

	for (int i = 0; i < list_length(items); i++)
	{
		if (dataset_of_rule(list_nth(items, i)) == NULL)
			rule_translate(member_string(list_nth(items, i), "rule"), RULE_DIALECT, collect,
						   &named);
	}
	return named;
}

Jsonb *
rules_bind(CurationEdit *edit, Jsonb *rules, Jsonb *earlier_rules, Jsonb *assets)
{
	AspectCollection *earlier =
		collection_open(ASPECT(QUALITY_CHECKS), earlier_rules, CurrentMemoryContext);
	List *links = rules != NULL ? aspect_links_gained(ASPECT(ASSETS), NULL, assets) : NIL;
	List *items = list_of_jsonb(rules);
	StringMap *is_asset = map_create();
	AssetIndex *index = NULL;
	List *datasets = NIL;

	for (int i = 0; i < list_length(links); i++)
	{
		Ref dataset = ref_in_column(ref_parse(list_nth(links, i)), NULL);
		char *ref = ref_print(&dataset);

		if (map_get(is_asset, ref) != NULL || !caller_can_see_ref(&edit->caller, ref))
			continue;
		map_put(is_asset, ref, ref);
		datasets = lappend(datasets, ref);
	}
	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = list_nth(items, i);
		const char *rule = member_string(item, "rule");
		const char *ref = dataset_of_rule(collection_get(earlier, rule));

		if (dataset_of_rule(item) != NULL)
			continue;

		/* A rule that is given again keeps its dataset, even if its column has been dropped. */
		if (ref == NULL || map_get(is_asset, ref) == NULL)
		{
			MemoryContext scratch;

			if (index == NULL)
				index = assets_index(datasets, columns_named_in_all(items));
			scratch = scratch_begin();
			ref = find_dataset(index, rule);
			scratch_end(scratch);
		}
		lfirst(list_nth_cell(items, i)) = bind_rule(item, ref);
	}
	return jsonb_of_list(items);
}

void
rules_require_right(const CurationEdit *edit, const AspectSlot *slot)
{
	AspectCollection *earlier = collection_open(slot->aspect, slot->previous, CurrentMemoryContext);
	List *items = list_of_jsonb(slot->value);

	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = list_nth(items, i);
		const char *ref = dataset_of_rule(item);

		if (!jsonb_same(item, collection_get(earlier, member_string(item, "rule"))) &&
			(ref == NULL || !caller_may_on_ref(&edit->caller, "profile", ref)))
			ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("permission denied to write a rule of \"%s\"", slot->subject->ref),
					errdetail("It takes the right to profile the table that the rule is on."));
	}
}

/* Print a moved column's name, qualified by as many parts of its table as the old name had. */
static const char *
new_name(const RuleColumn *use, Ref moved, NamePath table)
{
	StringInfoData out;

	initStringInfo(&out);
	for (int i = Max(table.length - use->table.length, 0); i < table.length; i++)
		appendStringInfo(&out, "%s.", quote_identifier(table.parts[i]));
	appendStringInfoString(&out, quote_identifier(moved.name));
	return out.data;
}

/*
 * Return the name under which to look up a rule's column among the renames. If the column
 * "Total" is being moved, "total" in a rule means that column, unless the dataset also has one
 * named "total". Any other name is returned as it is.
 */
static const char *
column_meant(const RenameMap *renames, const char *dataset_ref, const char *name)
{
	const char *moved =
		renames->entity == REF_COLUMN ? ref_parse(linitial(renames->from)).name : NULL;
	const SourceColumn *columns;
	const SourceColumn *present;
	int count;

	if (moved == NULL || strcmp(moved, name) == 0 || !names_match(moved, name))
		return name;
	columns = columns_of_dataset(dataset_ref, &count);
	present = rule_column(columns, count, name);
	return present != NULL && strcmp(present->name, name) == 0 ? name : moved;
}

/* Rewrite one rule's text and its dataset for a move. */
static Jsonb *
rule_renamed(RenameMap *renames, Jsonb *item)
{
	const char *rule = member_string(item, "rule");
	const char *from = dataset_of_rule(item);
	const char *to = renames_map(renames, from);
	NamePath table = ref_parse(to).path;
	List *named = columns_named_in(rule);
	StringInfoData out;
	int copied = 0;

	initStringInfo(&out);
	for (int i = 0; i < list_length(named); i++)
	{
		RuleColumn *use = list_nth(named, i);
		const char *column = ref_of_column(from, column_meant(renames, from, use->name));
		const char *mapped = renames_map(renames, column);
		Ref moved = ref_parse(mapped);

		/*
		 * Leave the name if it still fits, or if the column moved to a table other than
		 * the rule's.
		 */
		if (mapped == column || strcmp(mapped, ref_of_column(to, moved.name)) != 0 ||
			(strcmp(moved.name, use->name) == 0 && qualifiers_match(table, list_make1(use))))
			continue;
		appendStringInfo(&out, "%.*s%s", use->start - copied, rule + copied,
						 new_name(use, moved, table));
		copied = use->end;
	}
	appendStringInfoString(&out, rule + copied);
	return bind_rule(jsonb_with(item, "rule", jsonb_of_string(out.data)), to);
}

Jsonb *
rules_renamed(RenameMap *renames, Jsonb *rules)
{
	AspectCollection *renamed = collection_open(ASPECT(QUALITY_CHECKS), NULL, CurrentMemoryContext);
	List *items = list_of_jsonb(rules);

	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = rule_renamed(renames, list_nth(items, i));

		CHECK_FOR_INTERRUPTS();
		collection_put(renamed, member_string(item, "rule"), item);
	}
	return collection_value(renamed);
}
