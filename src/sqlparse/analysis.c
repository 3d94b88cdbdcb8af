/*
 * analysis.c
 *		Parses a statement, resolves its names, and lists what was found.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

static int
compare_tables(const void *a, const void *b)
{
	return path_compare((*(Table *const *) a)->path, (*(Table *const *) b)->path);
}

static int
compare_leaves(const void *a, const void *b)
{
	const Origin *x = *(Origin *const *) a;
	const Origin *y = *(Origin *const *) b;

	CHECK_FOR_INTERRUPTS();
	return x->table != y->table ? x->table->rank - y->table->rank
								: strcmp(x->column->text, y->column->text);
}

static int
compare_symbols(const void *a, const void *b)
{
	return strcmp((*(Symbol *const *) a)->text, (*(Symbol *const *) b)->text);
}

static void
sort(Vector *vector, int (*compare)(const void *, const void *))
{
	if (vector->count > 1)
		qsort(vector->items, vector->count, sizeof(void *), compare);
}

/* The columns that these come from.  A table of which it is unknown columns is uncertain. */
static void
find_columns(Resolver *r, const Vector *origins, Vector *leaves)
{
	int count = 0;

	origins_leaves(r->work, origins, leaves);
	for (int i = 0; i < leaves->count; i++)
	{
		Origin *leaf = leaves->items[i];

		if (leaf->column == NULL)
			leaf->table->is_uncertain = true;
		else
			leaves->items[count++] = leaf;
	}
	leaves->count = count;
}

static void
list_outputs(Resolver *r, const Relation *outputs, Analysis *analysis)
{
	Vector leaves = {0};
	int total = 0;

	analysis->outputs = workspace_alloc(r->work, outputs->count * sizeof(OutputColumn));
	for (int i = 0; i < outputs->count; i++)
	{
		const Column *column = &outputs->columns[i];
		void *origin = column->value.origin;
		OutputColumn *output;

		if (column->name == NULL)
		{
			origins_add(r->work, &r->doubted, origin);
			continue;
		}
		find_columns(r, &(Vector){&origin, origin != NULL, 1}, &leaves);
		sort(&leaves, compare_leaves);
		if ((total += leaves.count) > MAX_ANALYSIS_SOURCES)
			workspace_refuse("sources of its columns", MAX_ANALYSIS_SOURCES);
		output = &analysis->outputs[analysis->output_count++];
		output->name = column->name->text;
		output->sources = workspace_alloc(r->work, leaves.count * sizeof(ColumnSource));
		output->source_count = leaves.count;
		for (int j = 0; j < leaves.count; j++)
		{
			Origin *leaf = leaves.items[j];

			leaf->feeds_output = true;
			output->sources[j] =
				(ColumnSource){{leaf->table->path, leaf->column->text}, column->value.is_copy};
		}
	}
}

/* A column that is named and feeds no output still breaks the statement if it is dropped. */
static void
list_indirect(Resolver *r, Analysis *analysis)
{
	Vector leaves = {0};

	find_columns(r, &r->named, &leaves);
	for (int i = 0; i < leaves.count; i++)
	{
		if (!((Origin *) leaves.items[i])->feeds_output)
			vector_add(r->work, &r->indirect, leaves.items[i]);
	}
	find_columns(r, &r->indirect, &leaves);
	sort(&leaves, compare_leaves);
	analysis->indirect = workspace_alloc(r->work, leaves.count * sizeof(ColumnName));
	analysis->indirect_count = leaves.count;
	for (int i = 0; i < leaves.count; i++)
	{
		const Origin *leaf = leaves.items[i];

		analysis->indirect[i] = (ColumnName){leaf->table->path, leaf->column->text};
	}
}

static void
list_tables(Resolver *r, Analysis *analysis)
{
	size_t size = r->tables.count * sizeof(NamePath);
	Vector leaves = {0};

	origins_leaves(r->work, &r->doubted, &leaves);
	for (int i = 0; i < leaves.count; i++)
		((Origin *) leaves.items[i])->table->is_uncertain = true;

	analysis->reads = workspace_alloc(r->work, size);
	analysis->uncertain = workspace_alloc(r->work, size);
	analysis->other_writes = workspace_alloc(r->work, size);
	for (int i = 0; i < r->tables.count; i++)
	{
		const Table *table = r->tables.items[i];

		if (table->is_read)
			analysis->reads[analysis->read_count++] = table->path;
		if (table->is_uncertain)
			analysis->uncertain[analysis->uncertain_count++] = table->path;
		if (table->is_also_written)
			analysis->other_writes[analysis->other_write_count++] = table->path;
	}
}

static void
list_unresolved(Resolver *r, Analysis *analysis)
{
	Vector *names = &r->unresolved;

	sort(names, compare_symbols);
	analysis->unresolved = workspace_alloc(r->work, names->count * sizeof(char *));
	for (int i = 0; i < names->count; i++)
	{
		if (i == 0 || names->items[i] != names->items[i - 1])
			analysis->unresolved[analysis->unresolved_count++] = symbol_at(names, i)->text;
	}
}

/* The statement's own, or else the first in its WITH that writes columns, or else the first. */
static const Write *
choose_write(Resolver *r)
{
	const Write *chosen = r->writes.items[0];

	for (int i = 1; r->outermost->target == NULL && i < r->writes.count; i++)
	{
		if (chosen->outputs->count == 0)
			chosen = r->writes.items[i];
	}
	for (int i = 0; i < r->writes.count; i++)
	{
		const Write *write = r->writes.items[i];

		origins_add(r->work, &r->named, write == chosen ? NULL : relation_whole(r, write->outputs));
		if (write->table != NULL && write->table != chosen->table)
			write->table->is_also_written = true;
	}
	return chosen;
}

/* Last, since what is only planned or described has no part in the other lists. */
static void
list_named(Resolver *r, const SqlTree *tree, Analysis *analysis)
{
	const Table *subject = tree->subject.parts.count > 0 ? table_existing(r, &tree->subject) : NULL;

	if (subject != NULL && tree->new_name.parts.count > 0)
	{
		analysis->renamed = subject->path;
		analysis->renamed_to = table_beside(r, subject, &tree->new_name)->path;
	}
	if (tree->planned != NULL)
		resolve_statement(r, NULL, tree->planned);

	sort(&r->tables, compare_tables);
	analysis->named = workspace_alloc(r->work, r->tables.count * sizeof(NamePath));
	for (int i = 0; i < r->tables.count; i++)
		analysis->named[analysis->named_count++] = ((const Table *) r->tables.items[i])->path;
}

Analysis
sql_analyze(const char *sql, const SqlSession *session)
{
	Workspace work;
	SqlTree tree;
	Resolver r = {.work = &work, .dialect = session->dialect};
	Analysis analysis = {0};
	const Relation *outputs;

	workspace_init(&work, session->dialect);
	tree = sql_parse(&work, sql);
	r.session = session;
	r.uses = (SqlUse **) tree.uses.items;
	r.outermost = tree.statement;
	outputs = resolve_statement(&r, NULL, tree.statement);

	analysis.kind = tree.statement->kind;
	analysis.if_not_exists = tree.statement->if_not_exists;
	analysis.calls_table_function = tree.calls_table_function;
	analysis.has_unplaced_table = r.has_unplaced_table;
	analysis.length = tree.length;
	if (r.writes.count > 0)
	{
		const Write *write = choose_write(&r);

		analysis.kind = write->kind;
		analysis.writes = write->table != NULL ? write->table->path : EMPTY_PATH;
		outputs = write->outputs;
	}
	if (analysis.kind == STATEMENT_QUERY && (tree.calls_table_function || tree.has_side_effects))
		analysis.kind = STATEMENT_OTHER;

	sort(&r.tables, compare_tables);
	for (int i = 0; i < r.tables.count; i++)
		((Table *) r.tables.items[i])->rank = i;
	list_outputs(&r, outputs, &analysis);
	list_indirect(&r, &analysis);
	list_tables(&r, &analysis);
	list_unresolved(&r, &analysis);
	list_named(&r, &tree, &analysis);
	return analysis;
}
