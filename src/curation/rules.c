/*
 * rules.c
 *		The rules of data products, and the dataset that each is on.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "curation/rules.h"
#include "db/lookup.h"
#include "json/jsonb_values.h"
#include "scan/packed.h"
#include "sqlparse/rule.h"
#include "text/utf8.h"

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

	rule_translate(rule, DIALECT_POSTGRES, collect, &columns);
	return columns;
}

static char *
dataset_of_rule(Jsonb *item)
{
	List *reads = list_of_jsonb(member_of(item, "reads"));

	return reads == NIL ? NULL : string_of_jsonb(linitial(reads));
}

static Jsonb *
rule_on(Jsonb *item, const char *dataset_ref)
{
	return jsonb_with(item, "reads", jsonb_of_list(list_make1(jsonb_of_string(dataset_ref))));
}

static bool
is_alike(const char *stored, const char *written)
{
	return strcmp(
			   utf8_lower(pnstrdup(stored, utf8_clip(stored, strlen(stored), POSTGRES_NAME_BYTES))),
			   utf8_lower(written)) == 0;
}

const SourceColumn *
rule_column(const SourceColumn *columns, int count, const char *name)
{
	const SourceColumn *alike = NULL;
	int alikes = 0;

	for (int i = 0; i < count; i++)
	{
		if (strcmp(columns[i].name, name) == 0)
			return &columns[i];
	}
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (is_alike(columns[i].name, name) && alikes++ == 0)
			alike = &columns[i];
	}
	return alikes == 1 ? alike : NULL;
}

static bool
has_tables_name(NamePath path, const List *named)
{
	for (int i = 0; i < list_length(named); i++)
	{
		NamePath table = ((RuleColumn *) list_nth(named, i))->table;

		for (int j = 1; j <= table.length; j++)
		{
			if (j > path.length ||
				!is_alike(path.parts[path.length - j], table.parts[table.length - j]))
				return false;
		}
	}
	return true;
}

static const SourceColumn *
columns_of(const char *dataset_ref, int *count)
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

/* NULL if the rule can be on this dataset, or else why not. */
static char *
misfit(const char *dataset_ref, const List *named, bool *has_columns)
{
	char *problem = NULL;
	int count;
	const SourceColumn *columns = columns_of(dataset_ref, &count);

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

static const char *
find_dataset(const char *rule, const List *datasets)
{
	List *named = columns_named_in(rule);
	const char *problem = "no one asset of the data product has the table names in it";
	const char *found = NULL;
	bool has_columns = false;

	if (named == NIL)
		problem = "it names no column";
	for (int i = 0; i < list_length(datasets) && named != NIL; i++)
	{
		const char *ref = list_nth(datasets, i);
		bool has_nearer = has_columns;
		const char *reason;

		CHECK_FOR_INTERRUPTS();
		if (!has_tables_name(ref_parse(ref).path, named))
			continue;
		if ((reason = misfit(ref, named, &has_columns)) != NULL)
			problem = has_nearer ? problem : reason;
		else if (found == NULL)
			found = ref;
		else
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("rule \"%s\" fits both \"%s\" and \"%s\"", rule, found, ref),
					errhint("Write more of the path before a column: schema.table.column."));
	}
	if (found == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid rule \"%s\": %s", rule, problem));
	return found;
}

Jsonb *
rules_bind(Edit *edit, Jsonb *rules, Jsonb *earlier_rules, Jsonb *assets)
{
	Collection *earlier =
		collection_open(ASPECT(QUALITY_CHECKS), earlier_rules, CurrentMemoryContext);
	List *links = rules != NULL ? aspect_links_gained(ASPECT(ASSETS), NULL, assets) : NIL;
	List *items = list_of_jsonb(rules);
	StringMap *is_asset = map_create();
	List *datasets = NIL;

	for (int i = 0; i < list_length(links); i++)
	{
		Ref dataset = ref_in_column(ref_parse(list_nth(links, i)), NULL);
		char *ref = ref_print(&dataset);

		if (map_get(is_asset, ref) != NULL || !caller_sees(&edit->caller, ref))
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

		/* One that is given again stays where it was, even if its column has gone since. */
		if (ref == NULL || map_get(is_asset, ref) == NULL)
		{
			MemoryContext scratch = scratch_begin();

			ref = find_dataset(rule, datasets);
			scratch_end(scratch);
		}
		lfirst(list_nth_cell(items, i)) = rule_on(item, ref);
	}
	return jsonb_of_list(items);
}

void
rules_require_right(const Edit *edit, const Slot *slot)
{
	Collection *earlier = collection_open(slot->aspect, slot->previous, CurrentMemoryContext);
	List *items = list_of_jsonb(slot->value);

	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = list_nth(items, i);
		const char *ref = dataset_of_rule(item);

		if (!jsonb_same(item, collection_get(earlier, member_string(item, "rule"))) &&
			(ref == NULL || !caller_may_on(&edit->caller, "profile", ref)))
			ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("permission denied to write a rule of \"%s\"", slot->subject->ref),
					errdetail("It takes the right to profile the table that the rule is on."));
	}
}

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

/* A rule may have the moved column in another letter case, unless a column is spelled just so. */
static const char *
column_meant(const Renames *renames, const char *dataset_ref, const char *name)
{
	const char *moved =
		renames->entity == REF_COLUMN ? ref_parse(linitial(renames->from)).name : NULL;
	const SourceColumn *columns;
	const SourceColumn *present;
	int count;

	if (moved == NULL || strcmp(moved, name) == 0 || !is_alike(moved, name))
		return name;
	columns = columns_of(dataset_ref, &count);
	present = rule_column(columns, count, name);
	return present != NULL && strcmp(present->name, name) == 0 ? name : moved;
}

static Jsonb *
rule_renamed(Renames *renames, Jsonb *item)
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

		/* A rule is on one table, so it cannot follow a column into another. */
		if (mapped == column || strcmp(mapped, ref_of_column(to, moved.name)) != 0 ||
			(strcmp(moved.name, use->name) == 0 && has_tables_name(table, list_make1(use))))
			continue;
		appendStringInfo(&out, "%.*s%s", use->start - copied, rule + copied,
						 new_name(use, moved, table));
		copied = use->end;
	}
	appendStringInfoString(&out, rule + copied);
	return rule_on(jsonb_with(item, "rule", jsonb_of_string(out.data)), to);
}

Jsonb *
rules_renamed(Renames *renames, Jsonb *rules)
{
	Collection *renamed = collection_open(ASPECT(QUALITY_CHECKS), NULL, CurrentMemoryContext);
	List *items = list_of_jsonb(rules);

	for (int i = 0; i < list_length(items); i++)
	{
		Jsonb *item = rule_renamed(renames, list_nth(items, i));

		CHECK_FOR_INTERRUPTS();
		collection_put(renamed, member_string(item, "rule"), item);
	}
	return collection_value(renamed);
}
