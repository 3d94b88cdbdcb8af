/*
 * scope.c
 *		Listing one scope of Trino (a catalog, a schema or a table) with a few bulk queries.
 *
 * Each query returns one kind of fact about all tables in the scope, such as their columns or
 * their comments. The rows are unordered and can number millions. So each becomes a record of
 * (schema, table, fact, values) in a sorter, which brings the facts of each table together.
 *
 * Only information_schema.tables decides whether a table exists. The other queries can
 * silently omit a table that is there.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "db/sorter.h"
#include "sources/privileges.h"
#include "sources/trino/scope.h"
#include "text/utf8.h"

/* Once a record of columns is larger than this, the table's next column starts a new record. */
#define COLUMN_RECORD_BYTES (64 * 1024)

/* The kinds of record, in the order in which a table's records come out of the sorter. */
typedef enum Fact
{
	FACT_TABLE,
	FACT_COLUMNS,
	FACT_COMMENT,
	FACT_VIEW,
	FACT_MATERIALIZED_VIEW,
	FACT_PRIVILEGE
} Fact;

/* How to query one kind of fact. */
typedef struct FactQuery
{
	const char *what;	  /* for warnings */
	const char *values;	  /* the select list, after the schema and the table */
	const char *relation; /* in system.metadata, or in the catalog's information_schema */

	/* For a relation in system.metadata, its column that holds the table's name; else NULL. */
	const char *system_table_column;

	/*
	 * The UNKNOWN_* bits (sink.h) that the tables get if this query fails. 0 means that the query
	 * is required, and its failure fails the whole scope.
	 */
	int unknown;
} FactQuery;

static const FactQuery fact_queries[] = {
	[FACT_TABLE] = {"tables", "table_type", "tables", NULL, 0},
	[FACT_COLUMNS] = {"columns",
					  "column_name, data_type, ordinal_position, is_nullable, comment, extra_info",
					  "columns", NULL, 0},
	[FACT_COMMENT] = {"comments", "comment", "table_comments", "table_name", UNKNOWN_COMMENT},
	[FACT_VIEW] = {"view definitions", "view_definition", "views", NULL, UNKNOWN_DEFINITION},
	[FACT_MATERIALIZED_VIEW] = {"materialized views", "definition, comment", "materialized_views",
								"name", UNKNOWN_TYPE | UNKNOWN_DEFINITION},
	[FACT_PRIVILEGE] = {"privileges",
						"grantee, privilege_type, is_grantable, grantee_type, grantor",
						"table_privileges", NULL, UNKNOWN_PRIVILEGES},
};

typedef struct FactCollector
{
	const TrinoScope *scope;
	RecordSorter *sorter;
	Fact fact;			   /* of the running query */
	int unknown;		   /* the UNKNOWN_* bits of the queries that failed */
	StringInfoData record; /* the record being built, which may hold several columns */
	bool has_open_record;
} FactCollector;

typedef struct TableColumn
{
	SourceColumn column;
	int64 position;
	bool is_partition_key;
} TableColumn;

/* A table, while its facts are read back from the sorter. */
typedef struct TrinoTable
{
	SourceDataset dataset;
	bool is_listed; /* information_schema.tables has it */
	List *columns;
	StringInfo privileges; /* NULL until it has one */
} TrinoTable;

static const char *
query_text(NamePath path, const FactQuery *query)
{
	bool in_system = query->system_table_column != NULL;
	const char *schema = in_system ? "schema_name" : "table_schema";
	const char *table = in_system ? query->system_table_column : "table_name";
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfo(&sql, "SELECT %s, %s, %s FROM ", schema, table, query->values);
	if (in_system)
		appendStringInfo(&sql, "system.metadata.%s WHERE catalog_name = %s AND ", query->relation,
						 trino_literal(path.parts[0]));
	else
		appendStringInfo(&sql, "%s.information_schema.%s WHERE ", trino_identifier(path.parts[0]),
						 query->relation);

	if (path.length == 1)
		appendStringInfo(&sql, "%s <> 'information_schema'", schema);
	else
		appendStringInfo(&sql, "%s = %s", schema, trino_literal(path.parts[1]));
	if (path.length == 3)
		appendStringInfo(&sql, " AND %s = %s", table, trino_literal(path.parts[2]));
	if (query == &fact_queries[FACT_COMMENT])
		appendStringInfoString(&sql, " AND comment IS NOT NULL");
	return sql.data;
}

static void
flush_record(FactCollector *collector)
{
	if (collector->has_open_record)
		sorter_put(collector->sorter, record_datum(&collector->record));
	collector->has_open_record = false;
}

/*
 * Read a record's schema and table, and return whether they are the given ones. If so, the reader
 * is left at the byte that holds the record's Fact.
 */
static bool
read_key_matches(RecordReader *record, const char *schema, const char *table)
{
	return strcmp(record_string(record), schema) == 0 && strcmp(record_string(record), table) == 0;
}

/*
 * True if a row can be added to the open record. Consecutive columns of one table share a
 * record, which leaves far fewer records to sort.
 */
static bool
continues_record(FactCollector *collector, const char *schema, const char *table)
{
	RecordReader run;

	if (!collector->has_open_record || collector->fact != FACT_COLUMNS ||
		collector->record.len > COLUMN_RECORD_BYTES)
		return false;
	run = record_open(record_datum(&collector->record));
	return read_key_matches(&run, schema, table);
}

/* Add a row to a record. A row has the schema, the table, and then the FactQuery's "values". */
static void
on_row(const TrinoRow *row, void *argument)
{
	FactCollector *collector = argument;
	StringInfo record = &collector->record;
	const char *schema = trino_text(row, 0);
	const char *table = trino_text(row, 1);

	if (!continues_record(collector, schema, table))
	{
		flush_record(collector);
		record_begin(record);
		record_put_string(record, schema);
		record_put_string(record, table);
		record_put_byte(record, collector->fact);
		collector->has_open_record = true;
	}

	record_put_string(record, trino_text(row, 2));
	record_put_string(record, trino_text(row, 3));
	if (collector->fact == FACT_COLUMNS)
	{
		record_put_int(record, trino_integer(row, 4));
		record_put_byte(record, !same_text(trino_text(row, 5), "NO"));
		record_put_string(record, trino_text(row, 6));
		record_put_byte(record, same_text(trino_text(row, 7), "partition key"));
	}
	else if (collector->fact == FACT_PRIVILEGE)
	{
		record_put_byte(record, same_text(trino_text(row, 4), "YES"));
		record_put_string(record, trino_text(row, 5));
		record_put_string(record, trino_text(row, 6));
	}
}

/* A catalog without access control, such as Hive with allow-all, rejects the privileges query. */
static bool
has_no_access_control(Fact fact, const char *problem)
{
	return fact == FACT_PRIVILEGE && strstr(problem, "NOT_SUPPORTED: ") == problem;
}

/* Run all fact queries into the sorter. The failure of an optional one only adds a warning. */
static TrinoResult
collect_facts(FactCollector *collector)
{
	const TrinoScope *scope = collector->scope;

	for (Fact fact = FACT_TABLE; fact <= FACT_PRIVILEGE; fact++)
	{
		const FactQuery *query = &fact_queries[fact];
		TrinoResult result;

		collector->fact = fact;

		/* The schema and table must be strings, and so must a column's name and type. */
		result =
			trino_run(scope->client,
					  &(TrinoQuery){query_text(scope->path, query), fact == FACT_COLUMNS ? 4 : 2,
									scope->deadline, on_row, collector, true, false});
		flush_record(collector);
		if (result.problem == NULL || has_no_access_control(fact, result.problem))
			continue;
		if (query->unknown == 0)
			return result;

		collector->unknown |= query->unknown;
		sink_warning(scope->sink, psprintf("the %s of %s could not be read: %s", query->what,
										   path_text(scope->path), result.problem));
	}
	return (TrinoResult){TRINO_FINISHED, 0, NULL};
}

static void
add_columns(TrinoTable *table, RecordReader *record)
{
	/* One past the limit is enough for the sink to refuse the table. */
	while (record->at < record->end && list_length(table->columns) <= MAX_DATASET_COLUMNS)
	{
		TableColumn *next = palloc0(sizeof(TableColumn));

		next->column.name = record_string(record);
		next->column.type = record_string(record);
		next->position = record_int(record);
		next->column.nullable = record_byte(record);
		next->column.comment = record_string(record);
		next->is_partition_key = record_byte(record);
		table->columns = lappend(table->columns, next);
	}
}

static void
add_privilege(TrinoTable *table, RecordReader *record)
{
	SourceGrant grant = {.grantee = record_string(record)};
	const char *name = record_string(record);
	bool grantable = record_byte(record);
	const char *type = record_string(record);

	/* If the privileges query failed, its rows may be incomplete, so ignore them. */
	if (grant.grantee == NULL || name == NULL || (table->dataset.unknown & UNKNOWN_PRIVILEGES))
		return;
	grant.grantee_type = type != NULL ? utf8_lower(type) : NULL;
	grant.grantor = record_string(record);
	grant.privileges = list_make1(privilege_name(name, grantable));
	if (table->privileges == NULL)
		table->privileges = makeStringInfo();
	privileges_add(table->privileges, &grant);
}

/* Add one record to its table. The table points into the record, which must outlive it. */
static void
add_fact(TrinoTable *table, RecordReader *record)
{
	SourceDataset *dataset = &table->dataset;
	Fact fact = record_byte(record);
	const char *value;

	if (fact == FACT_COLUMNS)
	{
		add_columns(table, record);
		return;
	}
	if (fact == FACT_PRIVILEGE)
	{
		add_privilege(table, record);
		return;
	}

	value = record_string(record);
	if (fact == FACT_TABLE)
	{
		table->is_listed = true;
		dataset->type = same_text(value, "VIEW") ? "view" : "table";

		/* A view's SQL counts as unknown until a later record supplies it. */
		if (same_text(value, "VIEW"))
			dataset->unknown = (dataset->unknown & ~UNKNOWN_TYPE) | UNKNOWN_DEFINITION;
	}
	else if (fact == FACT_COMMENT)
	{
		dataset->comment = value;
		dataset->unknown &= ~UNKNOWN_COMMENT;
	}
	else if (value != NULL)
	{
		dataset->definition = value;
		dataset->unknown &= ~UNKNOWN_DEFINITION;
	}

	if (fact == FACT_MATERIALIZED_VIEW)
	{
		const char *comment = record_string(record);

		dataset->type = "materialized_view";
		dataset->unknown &= ~UNKNOWN_TYPE;
		if (comment != NULL && *comment != '\0')
			dataset->comment = comment;
	}
}

static int
compare_positions(const ListCell *left, const ListCell *right)
{
	int64 a = ((const TableColumn *) lfirst(left))->position;
	int64 b = ((const TableColumn *) lfirst(right))->position;

	return (a > b) - (a < b);
}

static void
declare_table(const TrinoScope *scope, TrinoTable *table)
{
	SourceDataset *dataset = &table->dataset;
	SourceColumn *columns = palloc(list_length(table->columns) * sizeof(SourceColumn));
	StringInfoData keys;

	initStringInfo(&keys);
	list_sort(table->columns, compare_positions);
	for (int i = 0; i < list_length(table->columns); i++)
	{
		const TableColumn *next = list_nth(table->columns, i);

		columns[dataset->column_count++] = next->column;
		if (next->is_partition_key)
		{
			appendStringInfoString(&keys, keys.len > 0 ? "," : "");
			jsontext_stored_string(&keys, next->column.name);
		}
	}
	dataset->columns = columns;
	if (table->privileges != NULL)
		dataset->privileges = privileges_end(table->privileges);
	if (keys.len > 0)
		dataset->structure = psprintf("{\"partitioning\":{\"columns\":[%s]}}", keys.data);

	if (dataset->column_count == 0)
	{
		/* Whatever hid its columns probably hid its comment and privileges too. */
		dataset->unknown |= UNKNOWN_COLUMNS | UNKNOWN_STRUCTURE;
		dataset->unknown |= dataset->comment == NULL ? UNKNOWN_COMMENT : 0;
		dataset->unknown |= dataset->privileges == NULL ? UNKNOWN_PRIVILEGES : 0;
		dataset->error = "Trino lists it without columns; SHOW COLUMNS may say why";
	}
	else
		dataset->describable = scope->has_files && strcmp(dataset->type, "table") == 0;
	sink_dataset(scope->sink, dataset);
}

/* Read the sorted records, report each table to the sink, and return the number of tables. */
static int64
declare_tables(const FactCollector *collector)
{
	MemoryContext scratch = scratch_begin();
	int64 count = 0;
	RecordReader record;

	for (; sorter_peek(collector->sorter, &record); scratch_reset(scratch))
	{
		const char *schema = pstrdup(record_string(&record));
		const char *name = pstrdup(record_string(&record));
		TrinoTable table = {
			.dataset = {.path = NAME_PATH(collector->scope->path.parts[0], schema, name),
						.unknown = collector->unknown}};

		while (sorter_peek(collector->sorter, &record) && read_key_matches(&record, schema, name))
		{
			record = sorter_take(collector->sorter);
			read_key_matches(&record, schema, name);
			add_fact(&table, &record);
		}
		if (table.is_listed)
			declare_table(collector->scope, &table);
		count += table.is_listed;
	}
	scratch_end(scratch);
	return count;
}

TrinoResult
trino_read_scope(const TrinoScope *scope, int64 *tables)
{
	FactCollector collector = {.scope = scope, .sorter = sorter_begin()};
	TrinoResult result;

	initStringInfo(&collector.record);
	result = collect_facts(&collector);
	*tables = result.problem == NULL ? declare_tables(&collector) : 0;
	sorter_end(collector.sorter);
	return result;
}
