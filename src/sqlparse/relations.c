/*
 * relations.c
 *		Lists of columns, and the tables that a statement names.
 */
#include "postgres.h"

#include "sqlparse/resolver.h"
#include "text/utf8.h"

static Column ambiguous;

void
report_unresolved(Resolver *r, Span span)
{
	vector_add(r->work, &r->unresolved, symbol_of_bytes(r->work, span.start, span.length));
}

Relation *
relation_new(Resolver *r, int capacity)
{
	Relation *relation = NEW(r->work, Relation);

	relation->capacity = Max(capacity, 1);
	relation->columns = workspace_alloc(r->work, relation->capacity * sizeof(Column));
	return relation;
}

void
relation_add(Resolver *r, Relation *relation, Column column)
{
	if (relation->count == MAX_DATASET_COLUMNS)
		workspace_refuse("columns in one result", MAX_DATASET_COLUMNS);
	if (relation->count == relation->capacity)
	{
		Column *columns = workspace_alloc(r->work, 2 * relation->capacity * sizeof(Column));

		relation->columns = memcpy(columns, relation->columns, relation->count * sizeof(Column));
		relation->capacity *= 2;
	}
	relation->columns[relation->count++] = column;
	relation->gap_count += column.name == NULL;
	relation->known_count += relation->gap_count == 0;
}

/* A column that the statement gives no name gets the one that its server would give it. */
void
relation_add_named(Resolver *r, Relation *relation, Symbol *name, Value value)
{
	char numbered[NAMEDATALEN];

	if (name == NULL && r->dialect->numbers_unnamed_columns)
	{
		snprintf(numbered, sizeof(numbered), "%s%d", r->dialect->unnamed_column, relation->count);
		name = symbol_of(r->work, numbered);
	}
	else if (name == NULL)
		name = symbol_of(r->work, r->dialect->unnamed_column);
	relation_add(r, relation, (Column){.name = name, .value = value});
}

const Column *
relation_find(Resolver *r, Relation *relation, const Symbol *name)
{
	for (int i = 0; !relation->is_indexed && i < relation->count; i++)
	{
		void **slot = index_slot(r->work, relation, relation->columns[i].name);

		*slot = *slot == NULL ? &relation->columns[i] : &ambiguous;
	}
	relation->is_indexed = true;
	return index_get(r->work, relation, name);
}

Origin *
relation_whole(Resolver *r, Relation *relation)
{
	Vector origins = {0};

	if (relation->has_whole)
		return relation->whole;
	for (int i = 0; i < relation->count; i++)
		origins_add(r->work, &origins, relation->columns[i].value.origin);
	relation->has_whole = true;
	return relation->whole = origins_join(r->work, &origins);
}

void
relation_doubt(Resolver *r, Relation *relation)
{
	if (!relation->is_doubted)
		origins_add(r->work, &r->doubted, relation_whole(r, relation));
	relation->is_doubted = true;
}

static bool
is_of_table(const Column *gap)
{
	const Origin *origin = gap->value.origin;

	return origin != NULL && origin->table != NULL && origin->column == NULL;
}

bool
gap_value(Resolver *r, const Column *gap, Symbol *name, Value *value)
{
	if (gap == &ambiguous || gap->is_opaque)
		return false;
	*value = derived(gap->value.origin);
	if (is_of_table(gap))
	{
		*value = table_unlisted_column(r, gap->value.origin->table, name);
		value->is_copy = gap->value.is_copy;
	}
	return true;
}

Relation *
relation_renamed(Resolver *r, Relation *relation, const Vector *names, Span span)
{
	int known = relation->known_count;
	const Column *gap = &relation->columns[known];
	Value unplaced = {0};
	Relation *renamed;

	if (names->count == 0)
		return relation;

	/* Trino wants a name for each column: if the counts differ, what we know is stale. */
	if (relation->gap_count == 0 &&
		(r->dialect->has_partial_alias_lists ? names->count > known : names->count != known))
	{
		known = 0;
		gap = &ambiguous;
	}
	if (names->count > known)
	{
		if (gap != &ambiguous && known == relation->count - 1 && !gap->is_opaque &&
			!is_of_table(gap))
			unplaced = derived(gap->value.origin);
		else
		{
			report_unresolved(r, span);
			relation_doubt(r, relation);
		}
	}

	renamed = relation_new(r, relation->count);
	for (int i = 0; i < names->count; i++)
		relation_add_named(r, renamed, symbol_at(names, i),
						   i < known ? relation->columns[i].value : unplaced);
	for (int i = Min(names->count, known);
		 r->dialect->has_partial_alias_lists && i < relation->count; i++)
	{
		if (names->count <= known || relation->columns[i].name == NULL)
			relation_add(r, renamed, relation->columns[i]);
	}
	return renamed;
}

Value
table_unlisted_column(Resolver *r, Table *table, Symbol *name)
{
	Origin **leaf = (Origin **) index_slot(r->work, &table->path, name);

	if (*leaf == NULL)
	{
		*leaf = NEW(r->work, Origin);
		(*leaf)->table = table;
		(*leaf)->column = name;
	}
	return (Value){*leaf, true};
}

Relation *
table_relation(Resolver *r, Table *table)
{
	const char **names = NULL;
	int count = 0;
	Origin *leaves;

	if (table == NULL)
	{
		Relation *unknown = relation_new(r, 1);

		relation_add(r, unknown, (Column){.is_opaque = true});
		return unknown;
	}
	if (table->relation != NULL)
		return table->relation;
	if (r->session->find_columns == NULL ||
		!r->session->find_columns(r->session->argument, table->path, &names, &count))
	{
		table->relation = relation_new(r, 1);
		relation_add(r, table->relation, (Column){.value = table_unlisted_column(r, table, NULL)});
		return table->relation;
	}
	table->relation = relation_new(r, count);
	leaves = workspace_alloc(r->work, count * sizeof(Origin));
	for (int i = 0; i < count; i++)
	{
		leaves[i].table = table;
		leaves[i].column = symbol_of_name(r->work, names[i]);
		relation_add_named(r, table->relation, leaves[i].column, (Value){&leaves[i], true});
	}
	return table->relation;
}

/* Returns the one Table that has this full name.  The index has a level for each part. */
static Table *
table_at(Resolver *r, Symbol *const *parts)
{
	int count = r->dialect->name_parts;
	void **slot = index_slot(r->work, parts[0], parts[1]);
	Table *table;

	for (int i = 2; i < count; i++)
	{
		if (*slot == NULL)
			*slot = NEW(r->work, char);
		slot = index_slot(r->work, *slot, parts[i]);
	}
	if (*slot != NULL)
		return *slot;
	*slot = table = NEW(r->work, Table);
	table->path = (NamePath){count, workspace_alloc(r->work, count * sizeof(char *))};
	for (int i = 0; i < count; i++)
	{
		table->parts[i] = parts[i];
		table->path.parts[i] = parts[i]->text;
	}
	vector_add(r->work, &r->tables, table);
	return table;
}

/* Returns the session's default for part i of a table's full name, or NULL. */
static const char *
default_part(const Resolver *r, int i)
{
	const char *defaults[MAX_TABLE_NAME_PARTS] = {r->session->server, r->session->catalog,
												  r->session->schema, NULL};

	return defaults[MAX_TABLE_NAME_PARTS - r->dialect->name_parts + i];
}

/*
 * Looks for a bare name in the system schema and then in the default schema, which may be NULL.
 * Returns NULL if neither is known to have it: it may be a system table that is not cataloged.
 */
static Table *
find_system_table(Resolver *r, Symbol **parts)
{
	Symbol **schema = &parts[r->dialect->name_parts - 2];
	Symbol *default_schema = *schema;
	Table *table;

	*schema = symbol_of(r->work, r->dialect->system_schema);
	table = table_at(r, parts);
	if (*schema == default_schema || table_relation(r, table)->gap_count == 0)
		return table;
	if (default_schema == NULL)
		return NULL;
	*schema = default_schema;
	table = table_at(r, parts);
	return table_relation(r, table)->gap_count == 0 ? table : NULL;
}

/* The parts that the name lacks are the other table's. */
Table *
table_beside(Resolver *r, const Table *table, const SqlName *name)
{
	int missing = r->dialect->name_parts - name->parts.count;
	Symbol *parts[MAX_TABLE_NAME_PARTS] = {0};

	for (int i = 0; i < r->dialect->name_parts; i++)
		parts[i] = i < missing ? table->parts[i] : symbol_at(&name->parts, i - missing);
	return table_at(r, parts);
}

Table *
table_named(Resolver *r, const SqlName *name, bool is_temporary)
{
	const SqlDialect *dialect = r->dialect;
	int missing = dialect->name_parts - name->parts.count;
	int schema = dialect->name_parts - 2;
	Symbol *parts[MAX_TABLE_NAME_PARTS] = {0};
	bool has_catalog = true; /* every part before the schema is known */
	Table *table = NULL;

	for (int i = 0; i < dialect->name_parts; i++)
	{
		const char *fallback = default_part(r, i);

		if (i == schema && is_temporary && dialect->temporary_schema != NULL)
			fallback = dialect->temporary_schema;
		if (i >= missing)
			parts[i] = symbol_at(&name->parts, i - missing);
		else if (fallback != NULL)
			parts[i] = symbol_of_name(r->work, fallback);
		else if (i < schema)
			has_catalog = false;
	}
	if (has_catalog && name->parts.count == 1 && !is_temporary &&
		dialect->system_table_prefix != NULL &&
		starts_with(symbol_at(&name->parts, 0)->text, dialect->system_table_prefix))
		table = find_system_table(r, parts);
	else if (has_catalog && parts[schema] != NULL)
		table = table_at(r, parts);
	if (table == NULL)
	{
		report_unresolved(r, name->span);
		r->has_unplaced_table = true;
	}
	return table;
}

/* Asks the session whether a bare name means a temporary table. */
static bool
names_temporary_table(const Resolver *r, const SqlName *name)
{
	const char *parts[MAX_TABLE_NAME_PARTS];
	int count = r->dialect->name_parts;

	if (!r->dialect->searches_temporary_schema || r->session->is_temporary == NULL ||
		name->parts.count > 1)
		return false;
	for (int i = 0; i < count - 1; i++)
	{
		if ((parts[i] = default_part(r, i)) == NULL)
			return false;
	}
	parts[count - 1] = symbol_at(&name->parts, 0)->text;
	return r->session->is_temporary(r->session->argument, (NamePath){count, parts});
}

Table *
table_existing(Resolver *r, const SqlName *name)
{
	return table_named(r, name, names_temporary_table(r, name));
}
