/*
 * analysis.c
 *		The entry point: parses a statement, resolves its names, and builds the result.
 *
 * Name resolution leaves a list of tables and a provenance graph (provenance.h), which links
 * each value to the table columns that it comes from.  Those columns are the graph's "leaves".
 * The functions here turn those into the sorted lists of SqlAnalysis.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* The tables that a statement uses, which are found while its columns are listed. */
typedef struct UsedTables
{
	PointerVector read; /* of ResolvedTable, like the next two */
	PointerVector uncertain;
	PointerVector also_written;
} UsedTables;

/* Orders tables as path_compare does.  Equal parts share a symbol, so few texts are compared. */
static int
table_order(const ResolvedTable *a, const ResolvedTable *b)
{
	CHECK_FOR_INTERRUPTS();
	for (int i = 0; a != b && i < a->path.length; i++)
	{
		if (a->parts[i] != b->parts[i])
			return strcmp(a->parts[i]->text, b->parts[i]->text);
	}
	return 0;
}

static int
compare_tables(const void *a, const void *b)
{
	return table_order(*(ResolvedTable *const *) a, *(ResolvedTable *const *) b);
}

/* Orders leaves by table and then by column. */
static int
compare_leaves(const void *a, const void *b)
{
	const Provenance *x = *(Provenance *const *) a;
	const Provenance *y = *(Provenance *const *) b;
	int order = table_order(x->table, y->table);

	return order != 0 ? order : strcmp(x->column->text, y->column->text);
}

static int
compare_calls(const void *a, const void *b)
{
	const SqlCall *x = &(*(ResolvedCall *const *) a)->call;
	const SqlCall *y = &(*(ResolvedCall *const *) b)->call;
	int order = x == y ? 0 : path_compare(x->name, y->name);

	return order != 0 ? order : x->argument_count - y->argument_count;
}

static int
compare_symbols(const void *a, const void *b)
{
	return strcmp((*(SqlSymbol *const *) a)->text, (*(SqlSymbol *const *) b)->text);
}

/* Sorts a vector, and removes the repeats of each pointer. */
static void
sort(PointerVector *vector, int (*compare)(const void *, const void *))
{
	int count = 1;

	if (vector->count <= 1)
		return;
	qsort(vector->items, vector->count, sizeof(void *), compare);
	for (int i = 1; i < vector->count; i++)
	{
		if (vector->items[i] != vector->items[count - 1])
			vector->items[count++] = vector->items[i];
	}
	vector->count = count;
}

static void
add_uncertain(SqlResolver *r, UsedTables *used, ResolvedTable *table)
{
	if (table->uncertain_in != r)
		vector_add(r->work, &used->uncertain, table);
	table->uncertain_in = r;
}

/*
 * Replaces the contents of "leaves" with the columns that these provenances lead to.  If one leads
 * to a table's rows or to its unknown columns, the table is added to "used" instead.
 */
static void
find_columns(SqlResolver *r, const PointerVector *provenances, PointerVector *leaves,
			 UsedTables *used)
{
	int count = 0;

	provenance_leaves(r->work, provenances, leaves);
	for (int i = 0; i < leaves->count; i++)
	{
		Provenance *leaf = leaves->items[i];

		if (leaf->is_rows)
			vector_add(r->work, &used->read, leaf->table);
		else if (leaf->column == NULL)
			add_uncertain(r, used, leaf->table);
		else
			leaves->items[count++] = leaf;
	}
	leaves->count = count;
}

/*
 * Lists each output column with its sources.  A placeholder, which stands for columns that we
 * cannot list, is left out, and the tables that it comes from are marked uncertain.
 */
static void
list_outputs(SqlResolver *r, const ResolvedRelation *outputs, UsedTables *used,
			 SqlAnalysis *analysis)
{
	PointerVector leaves = {0};
	int total = 0;

	analysis->outputs = workspace_alloc(r->work, outputs->count * sizeof(OutputColumn));
	for (int i = 0; i < outputs->count; i++)
	{
		const ResolvedColumn *column = &outputs->columns[i];
		void *provenance = column->value.provenance;
		OutputColumn *output;

		if (column->name == NULL)
		{
			provenance_add(r->work, &r->uncertain, provenance);
			continue;
		}
		/* The vector holds this one provenance, or nothing if it is NULL. */
		find_columns(r, &(PointerVector){&provenance, provenance != NULL, 1}, &leaves, used);
		sort(&leaves, compare_leaves);
		if ((total += leaves.count) > MAX_ANALYSIS_SOURCES)
			workspace_limit_error("sources of its columns", MAX_ANALYSIS_SOURCES);
		output = &analysis->outputs[analysis->output_count++];
		output->name = column->name->text;
		output->sources = workspace_alloc(r->work, leaves.count * sizeof(OutputSource));
		output->source_count = leaves.count;
		for (int j = 0; j < leaves.count; j++)
		{
			Provenance *leaf = leaves.items[j];

			leaf->feeds_output_of = r;
			output->sources[j] =
				(OutputSource){{leaf->table->path, leaf->column->text}, column->value.is_copy};
		}
	}
}

/*
 * Lists the columns that filter, join, group or order.  A column that is named but feeds
 * no output is listed too, because dropping it would break the statement.  Call this after
 * list_outputs, which marks the columns that feed an output.
 */
static void
list_indirect(SqlResolver *r, UsedTables *used, SqlAnalysis *analysis)
{
	PointerVector leaves = {0};

	find_columns(r, &r->named, &leaves, used);
	for (int i = 0; i < leaves.count; i++)
	{
		if (((Provenance *) leaves.items[i])->feeds_output_of != r)
			vector_add(r->work, &r->indirect, leaves.items[i]);
	}
	find_columns(r, &r->indirect, &leaves, used);
	sort(&leaves, compare_leaves);
	analysis->indirect = workspace_alloc(r->work, leaves.count * sizeof(QualifiedColumn));
	analysis->indirect_count = leaves.count;
	for (int i = 0; i < leaves.count; i++)
	{
		const Provenance *leaf = leaves.items[i];

		analysis->indirect[i] = (QualifiedColumn){leaf->table->path, leaf->column->text};
	}
}

/* Returns the sorted paths of the tables, each once, and sets *count. */
static NamePath *
table_paths(SqlResolver *r, PointerVector *tables, int *count)
{
	NamePath *paths;

	sort(tables, compare_tables);
	paths = workspace_alloc(r->work, tables->count * sizeof(NamePath));
	for (int i = 0; i < tables->count; i++)
		paths[i] = ((const ResolvedTable *) tables->items[i])->path;
	*count = tables->count;
	return paths;
}

/*
 * Lists the tables that are read, uncertain or written by a CTE.  Call this after the
 * columns are listed, which can make more tables uncertain.
 */
static void
list_tables(SqlResolver *r, UsedTables *used, SqlAnalysis *analysis)
{
	PointerVector leaves = {0};

	provenance_leaves(r->work, &r->uncertain, &leaves);
	for (int i = 0; i < leaves.count; i++)
		add_uncertain(r, used, ((Provenance *) leaves.items[i])->table);
	analysis->reads = table_paths(r, &used->read, &analysis->read_count);
	analysis->uncertain = table_paths(r, &used->uncertain, &analysis->uncertain_count);
	analysis->other_writes = table_paths(r, &used->also_written, &analysis->other_write_count);

	/* A table that is read through a variable counts as named too. */
	for (int i = 0; i < used->read.count; i++)
		vector_add(r->work, &r->tables, used->read.items[i]);
}

/* Lists the unresolved names, each once. */
static void
list_unresolved(SqlResolver *r, SqlAnalysis *analysis)
{
	PointerVector *names = &r->unresolved;

	sort(names, compare_symbols);
	analysis->unresolved = workspace_alloc(r->work, names->count * sizeof(char *));
	analysis->unresolved_count = names->count;
	for (int i = 0; i < names->count; i++)
		analysis->unresolved[i] = symbol_at(names, i)->text;
}

static void
list_calls(SqlResolver *r, SqlAnalysis *analysis)
{
	sort(&r->calls, compare_calls);
	analysis->calls = workspace_alloc(r->work, r->calls.count * sizeof(SqlCall));
	analysis->call_count = r->calls.count;
	for (int i = 0; i < r->calls.count; i++)
		analysis->calls[i] = ((const ResolvedCall *) r->calls.items[i])->call;
}

/*
 * Returns the write whose columns become the outputs: the statement's own, or else the
 * first in its CTEs that writes any column.  What the other writes use counts as indirect.
 */
static const TableWrite *
choose_write(SqlResolver *r, UsedTables *used)
{
	const TableWrite *chosen;

	Assert(r->writes.count > 0);
	chosen = r->writes.items[0];

	for (int i = 1; r->outermost->target == NULL && i < r->writes.count; i++)
	{
		if (chosen->outputs->count == 0)
			chosen = r->writes.items[i];
	}
	for (int i = 0; i < r->writes.count; i++)
	{
		const TableWrite *write = r->writes.items[i];

		provenance_add(r->work, &r->named,
					   write == chosen ? NULL : relation_row_provenance(r, write->outputs));
		if (write->table != NULL && write->table != chosen->table)
			vector_add(r->work, &used->also_written, write->table);
	}
	return chosen;
}

/*
 * Lists every table that the statement names.  That includes tables that it does not read, as
 * under EXPLAIN or DESCRIBE.  They are resolved here, so this must come last, to keep them out
 * of the other lists.
 */
static void
list_named(SqlResolver *r, const SqlTree *tree, SqlAnalysis *analysis)
{
	for (int i = 0; i < tree->subjects.count; i++)
	{
		const ResolvedTable *subject = table_existing(r, tree->subjects.items[i]);

		if (subject != NULL && tree->new_name.parts.count > 0)
		{
			analysis->renamed = subject->path;
			analysis->renamed_to = table_after_rename(r, subject, &tree->new_name)->path;
		}
	}
	if (tree->planned != NULL)
		resolve_statement(r, NULL, tree->planned);
	analysis->named = table_paths(r, &r->tables, &analysis->named_count);
}

/* Builds the result for a statement that has been resolved.  "outputs" is what that returned. */
SqlAnalysis
analysis_report(SqlResolver *r, const SqlTree *tree, const ResolvedRelation *outputs)
{
	UsedTables used = {0};
	SqlAnalysis analysis = {.kind = tree->statement->kind,
							.if_not_exists = tree->statement->if_not_exists,
							.or_replace = tree->statement->or_replace,
							.drops = tree->drops,
							.calls_table_function = tree->calls_table_function,
							.has_incomplete_table_name = r->has_incomplete_table_name,
							.length = tree->length,
							.block_language = tree->block_language,
							.block = tree->block};

	if (r->writes.count > 0)
	{
		const TableWrite *write = choose_write(r, &used);

		analysis.kind = write->kind;
		analysis.writes = write->table != NULL ? write->table->path : EMPTY_PATH;
		outputs = write->outputs;
	}
	if (analysis.kind == STATEMENT_QUERY && (tree->calls_table_function || tree->has_side_effects))
		analysis.kind = STATEMENT_OTHER;

	list_outputs(r, outputs, &used, &analysis);
	list_indirect(r, &used, &analysis);
	list_tables(r, &used, &analysis);
	list_unresolved(r, &analysis);
	list_calls(r, &analysis);
	list_named(r, tree, &analysis);
	return analysis;
}

SqlAnalysis
sql_analyze(const char *sql, const SqlSession *session)
{
	SqlWorkspace work;
	SqlTree tree;
	SqlResolver r;

	workspace_init(&work, session->dialect);
	tree = sql_parse(&work, sql);
	r = resolver_for(&work, session, &tree);
	return analysis_report(&r, &tree, resolve_statement(&r, NULL, tree.statement));
}
