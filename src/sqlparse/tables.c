/*
 * tables.c
 *		Turns the name of a table into a ResolvedTable, and asks the session for its columns.
 *
 * A name is completed to the dialect's number of parts with the session's defaults.
 */
#include "postgres.h"

#include "sqlparse/variables.h"
#include "text/utf8.h"

/*
 * Returns the table's columns.  If they are unknown or "table" is NULL, returns one nameless
 * "placeholder" that stands for them all.  The session is asked once for each table.
 */
ResolvedRelation *
table_relation(SqlResolver *r, ResolvedTable *table)
{
	const char **names = NULL;
	int count = 0;
	Provenance *leaves;

	if (table == NULL)
	{
		ResolvedRelation *unknown = relation_new(r, 1);

		relation_add(r, unknown, (ResolvedColumn){.is_opaque = true});
		return unknown;
	}
	if (table->relation != NULL)
		return table->relation;
	if (r->session->find_columns == NULL ||
		!r->session->find_columns(r->session->argument, table->path, &names, &count))
	{
		table->relation = relation_new(r, 1);
		relation_add(r, table->relation,
					 (ResolvedColumn){.value = table_unlisted_column(r, table, NULL)});
		return table->relation;
	}
	table->relation = relation_new(r, count);
	leaves = workspace_alloc(r->work, count * sizeof(Provenance));
	for (int i = 0; i < count; i++)
	{
		leaves[i].table = table;
		leaves[i].column = symbol_of_name(r->work, names[i]);
		relation_add_named(r, table->relation, leaves[i].column,
						   (TracedValue){.provenance = &leaves[i], .is_copy = true});
	}
	return table->relation;
}

/*
 * Returns the one ResolvedTable that has this full name, and creates it at the first call.
 * The workspace's map is used as a tree.  For a.b.c, the key (a, b) gives an address p, and
 * the key (p, c) gives the table.
 */
static ResolvedTable *
find_table(SqlResolver *r, SqlSymbol *const *parts)
{
	int count = r->dialect->name_parts;
	void **slot = workspace_slot(r->work, parts[0], parts[1]);
	ResolvedTable *table;

	for (int i = 2; i < count; i++)
	{
		if (*slot == NULL)
			*slot = NEW(r->work, char); /* just an address to own the next level */
		slot = workspace_slot(r->work, *slot, parts[i]);
	}
	if (*slot != NULL)
		return *slot;
	*slot = table = NEW(r->work, ResolvedTable);
	table->path = (NamePath){count, workspace_alloc(r->work, count * sizeof(char *))};
	for (int i = 0; i < count; i++)
	{
		table->parts[i] = parts[i];
		table->path.parts[i] = parts[i]->text;
	}
	table->rows = (Provenance){.table = table, .is_rows = true};
	return table;
}

/* Like find_table, and also records that the statement names the table. */
static ResolvedTable *
table_with_parts(SqlResolver *r, SqlSymbol *const *parts)
{
	ResolvedTable *table = find_table(r, parts);

	vector_add(r->work, &r->tables, table);
	return table;
}

/* Returns the table with a full name that the caller of the parser gave. */
ResolvedTable *
table_at_path(SqlResolver *r, NamePath path)
{
	SqlSymbol *parts[MAX_TABLE_NAME_PARTS] = {0};

	if (path.length != r->dialect->name_parts)
		elog(ERROR, "a table's full name cannot have %d parts", path.length);
	for (int i = 0; i < path.length; i++)
		parts[i] = symbol_of(r->work, path.parts[i]);
	return find_table(r, parts);
}

/* Records that the statement reads the table, which may be NULL. */
void
table_read(SqlResolver *r, ResolvedTable *table)
{
	if (table != NULL && table->contents != NULL)
		variable_note_use(r, table->contents);
	else if (table != NULL)
		provenance_add(r->work, &r->indirect, &table->rows);
}

/* Returns the session's default for part i of a table's full name, or NULL. */
static const char *
default_part(const SqlResolver *r, int i)
{
	const char *defaults[MAX_TABLE_NAME_PARTS] = {r->session->server, r->session->catalog,
												  r->session->schema, NULL};

	return defaults[MAX_TABLE_NAME_PARTS - r->dialect->name_parts + i];
}

/*
 * Looks for an unqualified name in the system schema, and then in the default schema.
 * Returns NULL if neither is known to have it, since it may be a system table that is not
 * cataloged.  "parts" is the full name with the default schema, which may be NULL, and is
 * overwritten.
 */
static ResolvedTable *
find_system_table(SqlResolver *r, SqlSymbol **parts)
{
	SqlSymbol **schema = &parts[r->dialect->name_parts - 2];
	SqlSymbol *default_schema = *schema;
	ResolvedTable *table;

	*schema = symbol_of(r->work, r->dialect->system_schema);
	table = table_with_parts(r, parts);
	if (*schema == default_schema || table_relation(r, table)->placeholder_count == 0)
		return table;
	if (default_schema == NULL)
		return NULL;
	*schema = default_schema;
	table = table_with_parts(r, parts);
	return table_relation(r, table)->placeholder_count == 0 ? table : NULL;
}

/* Returns the table under its new name.  The parts that the new name lacks stay as they were. */
ResolvedTable *
table_after_rename(SqlResolver *r, const ResolvedTable *table, const SqlName *name)
{
	int missing = r->dialect->name_parts - name->parts.count;
	SqlSymbol *parts[MAX_TABLE_NAME_PARTS] = {0};

	Assert(missing >= 0);
	for (int i = 0; i < r->dialect->name_parts; i++)
		parts[i] = i < missing ? table->parts[i] : symbol_at(&name->parts, i - missing);
	return table_with_parts(r, parts);
}

/*
 * Fills in the parts of a table's full name, with "schema" as the default schema.  A part is NULL
 * if it has no default.  Returns whether every part before the schema is known.
 */
static bool
complete_name(SqlResolver *r, const SqlName *name, const char *schema, SqlSymbol **parts)
{
	int count = r->dialect->name_parts;
	int missing = count - name->parts.count;
	bool has_catalog = true;

	Assert(missing >= 0 && name->parts.count > 0);
	for (int i = 0; i < count; i++)
	{
		const char *fallback = i == count - 2 ? schema : default_part(r, i);

		if (i >= missing)
			parts[i] = symbol_at(&name->parts, i - missing);
		else if (fallback != NULL)
			parts[i] = symbol_of_name(r->work, fallback);
		else if (i < count - 2)
			has_catalog = false;
	}
	return has_catalog;
}

/*
 * Returns the table that a name means.  If the name needs a default that the session
 * lacks, reports it as unresolved and returns NULL.
 */
ResolvedTable *
table_named(SqlResolver *r, const SqlName *name, bool is_temporary)
{
	const Dialect *dialect = r->dialect;
	int schema = dialect->name_parts - 2;
	SqlSymbol *parts[MAX_TABLE_NAME_PARTS] = {0};
	bool has_catalog =
		complete_name(r, name,
					  is_temporary && dialect->temporary_schema != NULL ? dialect->temporary_schema
																		: r->session->schema,
					  parts);
	ResolvedTable *table = NULL;

	/* An unqualified name such as pg_class may mean a system table. */
	if (has_catalog && name->parts.count == 1 && !is_temporary &&
		dialect->system_table_prefix != NULL &&
		starts_with(symbol_at(&name->parts, 0)->text, dialect->system_table_prefix))
		table = find_system_table(r, parts);
	else if (has_catalog && parts[schema] != NULL)
		table = table_with_parts(r, parts);
	if (table == NULL)
	{
		report_unresolved(r, name->span);
		r->has_incomplete_table_name = true;
	}
	return table;
}

/* Asks the session whether the name means a temporary table. */
static bool
names_temporary_table(const SqlResolver *r, const SqlName *name)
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

/* Returns the table that a name means with this default schema, if its columns are known. */
static ResolvedTable *
known_table(SqlResolver *r, const SqlName *name, const char *schema)
{
	SqlSymbol *parts[MAX_TABLE_NAME_PARTS] = {0};

	if (!complete_name(r, name, schema, parts) || parts[r->dialect->name_parts - 2] == NULL ||
		table_relation(r, find_table(r, parts))->placeholder_count > 0)
		return NULL;
	return table_with_parts(r, parts);
}

/* Returns the first known table of this name in the schemas of the search path, or NULL. */
static ResolvedTable *
search_schemas(SqlResolver *r, const SqlName *name)
{
	ResolvedTable *table = NULL;

	for (int i = 0; table == NULL && i < r->session->search_path_count; i++)
		table = known_table(r, name, r->session->search_path[i]);
	return table;
}

/* Like table_named, for a table that exists already and so may be a temporary one. */
ResolvedTable *
table_existing(SqlResolver *r, const SqlName *name)
{
	ResolvedTable *table =
		r->body != NULL && name->parts.count == 1
			? workspace_get(r->work, &r->body->tables, symbol_at(&name->parts, 0))
			: NULL;

	if (table != NULL)
		return table_with_parts(r, table->parts);
	if (names_temporary_table(r, name))
		return table_named(r, name, true);
	table = search_schemas(r, name);
	return table != NULL ? table : table_named(r, name, false);
}

/* Returns the table of a name that may also mean something else, such as a type, or NULL. */
ResolvedTable *
table_if_known(SqlResolver *r, const SqlName *name)
{
	ResolvedTable *table;

	if (name->parts.count > r->dialect->name_parts)
		return NULL;
	table = search_schemas(r, name);
	return table != NULL ? table : known_table(r, name, r->session->schema);
}
