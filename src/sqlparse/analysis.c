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

static int
compare_tables(const void *a, const void *b)
{
	return path_compare((*(ResolvedTable *const *) a)->path, (*(ResolvedTable *const *) b)->path);
}

/* Orders leaves by table and then by column.  The tables' ranks must be set. */
static int
compare_leaves(const void *a, const void *b)
{
	const Provenance *x = *(Provenance *const *) a;
	const Provenance *y = *(Provenance *const *) b;

	CHECK_FOR_INTERRUPTS();
	return x->table != y->table ? x->table->rank - y->table->rank
								: strcmp(x->column->text, y->column->text);
}

static int
compare_symbols(const void *a, const void *b)
{
	return strcmp((*(SqlSymbol *const *) a)->text, (*(SqlSymbol *const *) b)->text);
}

static void
sort(PointerVector *vector, int (*compare)(const void *, const void *))
{
	if (vector->count > 1)
		qsort(vector->items, vector->count, sizeof(void *), compare);
}

/*
 * Replaces the contents of "leaves" with the columns that these provenances lead to.  If
 * one leads to a table's unknown columns, that table is marked uncertain instead.
 */
static void
find_columns(SqlResolver *r, const PointerVector *provenances, PointerVector *leaves)
{
	int count = 0;

	provenance_leaves(r->work, provenances, leaves);
	for (int i = 0; i < leaves->count; i++)
	{
		Provenance *leaf = leaves->items[i];

		if (leaf->column == NULL)
			leaf->table->is_uncertain = true;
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
list_outputs(SqlResolver *r, const ResolvedRelation *outputs, SqlAnalysis *analysis)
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
		find_columns(r, &(PointerVector){&provenance, provenance != NULL, 1}, &leaves);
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

			leaf->feeds_output = true;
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
list_indirect(SqlResolver *r, SqlAnalysis *analysis)
{
	PointerVector leaves = {0};

	find_columns(r, &r->named, &leaves);
	for (int i = 0; i < leaves.count; i++)
	{
		if (!((Provenance *) leaves.items[i])->feeds_output)
			vector_add(r->work, &r->indirect, leaves.items[i]);
	}
	find_columns(r, &r->indirect, &leaves);
	sort(&leaves, compare_leaves);
	analysis->indirect = workspace_alloc(r->work, leaves.count * sizeof(QualifiedColumn));
	analysis->indirect_count = leaves.count;
	for (int i = 0; i < leaves.count; i++)
	{
		const Provenance *leaf = leaves.items[i];

		analysis->indirect[i] = (QualifiedColumn){leaf->table->path, leaf->column->text};
	}
}

/*
 * Lists the tables that are read, uncertain or written by a CTE.  Call this after the
 * columns are listed, which can make more tables uncertain.
 */
static void
list_tables(SqlResolver *r, SqlAnalysis *analysis)
{
	size_t size = r->tables.count * sizeof(NamePath);
	PointerVector leaves = {0};

	provenance_leaves(r->work, &r->uncertain, &leaves);
	for (int i = 0; i < leaves.count; i++)
		((Provenance *) leaves.items[i])->table->is_uncertain = true;

	analysis->reads = workspace_alloc(r->work, size);
	analysis->uncertain = workspace_alloc(r->work, size);
	analysis->other_writes = workspace_alloc(r->work, size);
	for (int i = 0; i < r->tables.count; i++)
	{
		const ResolvedTable *table = r->tables.items[i];

		if (table->is_read)
			analysis->reads[analysis->read_count++] = table->path;
		if (table->is_uncertain)
			analysis->uncertain[analysis->uncertain_count++] = table->path;
		if (table->is_also_written)
			analysis->other_writes[analysis->other_write_count++] = table->path;
	}
}

/* Lists the unresolved names, each once. */
static void
list_unresolved(SqlResolver *r, SqlAnalysis *analysis)
{
	PointerVector *names = &r->unresolved;

	sort(names, compare_symbols);
	analysis->unresolved = workspace_alloc(r->work, names->count * sizeof(char *));
	for (int i = 0; i < names->count; i++)
	{
		if (i == 0 || names->items[i] != names->items[i - 1])
			analysis->unresolved[analysis->unresolved_count++] = symbol_at(names, i)->text;
	}
}

/*
 * Returns the write whose columns become the outputs: the statement's own, or else the
 * first in its CTEs that writes any column.  What the other writes use counts as indirect.
 */
static const TableWrite *
choose_write(SqlResolver *r)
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
			write->table->is_also_written = true;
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
	const ResolvedTable *subject =
		tree->subject.parts.count > 0 ? table_existing(r, &tree->subject) : NULL;

	if (subject != NULL && tree->new_name.parts.count > 0)
	{
		analysis->renamed = subject->path;
		analysis->renamed_to = table_after_rename(r, subject, &tree->new_name)->path;
	}
	if (tree->planned != NULL)
		resolve_statement(r, NULL, tree->planned);

	sort(&r->tables, compare_tables);
	analysis->named = workspace_alloc(r->work, r->tables.count * sizeof(NamePath));
	for (int i = 0; i < r->tables.count; i++)
		analysis->named[analysis->named_count++] =
			((const ResolvedTable *) r->tables.items[i])->path;
}

SqlAnalysis
sql_analyze(const char *sql, const SqlSession *session)
{
	SqlWorkspace work;
	SqlTree tree;
	SqlResolver r = {.work = &work, .dialect = session->dialect};
	SqlAnalysis analysis = {0};
	const ResolvedRelation *outputs;

	workspace_init(&work, session->dialect);
	tree = sql_parse(&work, sql);
	r.session = session;
	r.uses = (SqlUse **) tree.uses.items;
	r.outermost = tree.statement;
	outputs = resolve_statement(&r, NULL, tree.statement);

	analysis.kind = tree.statement->kind;
	analysis.if_not_exists = tree.statement->if_not_exists;
	analysis.calls_table_function = tree.calls_table_function;
	analysis.has_incomplete_table_name = r.has_incomplete_table_name;
	analysis.length = tree.length;
	if (r.writes.count > 0)
	{
		const TableWrite *write = choose_write(&r);

		analysis.kind = write->kind;
		analysis.writes = write->table != NULL ? write->table->path : EMPTY_PATH;
		outputs = write->outputs;
	}
	if (analysis.kind == STATEMENT_QUERY && (tree.calls_table_function || tree.has_side_effects))
		analysis.kind = STATEMENT_OTHER;

	sort(&r.tables, compare_tables);
	for (int i = 0; i < r.tables.count; i++)
		((ResolvedTable *) r.tables.items[i])->rank = i;
	list_outputs(&r, outputs, &analysis);
	list_indirect(&r, &analysis);
	list_tables(&r, &analysis);
	list_unresolved(&r, &analysis);
	list_named(&r, &tree, &analysis);
	return analysis;
}
