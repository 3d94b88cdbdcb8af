/*
 * temporary_store.c
 *		Keeping a source session's temporary tables from one recorded call to the next.
 *
 * A table's content is stored as a record (db/record.h), since only this file reads it.  As with
 * edges, no writer waits for a row lock: it leaves a locked row, and readers merge the rows.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "db/record.h"
#include "lineage/graph.h"
#include "lineage/temporary_store.h"
#include "text/utf8.h"

int64
temporary_owner_id(const char *author, const char *session, const char *user)
{
	const char *name = session != NULL ? session : user;

	return graph_hash(path_text(
		NAME_PATH(author, session != NULL ? "session" : "user", name != NULL ? name : "")));
}

static void
put_table(StringInfo out, NamePath table)
{
	record_put_byte(out, table.length);
	for (int i = 0; i < table.length; i++)
		record_put_string(out, table.parts[i]);
}

static NamePath
read_table(RecordReader *in)
{
	NamePath table = {.length = record_byte(in)};

	table.parts = palloc(table.length * sizeof(char *));
	for (int i = 0; i < table.length; i++)
		table.parts[i] = record_string(in);
	return table;
}

static void
put_tables(StringInfo out, const NamePath *tables, int count)
{
	record_put_int(out, count);
	for (int i = 0; i < count; i++)
		put_table(out, tables[i]);
}

static NamePath *
read_tables(RecordReader *in, int *count)
{
	NamePath *tables;

	*count = (int) record_int(in);
	tables = palloc(*count * sizeof(NamePath));
	for (int i = 0; i < *count; i++)
		tables[i] = read_table(in);
	return tables;
}

static void
put_column(StringInfo out, QualifiedColumn column)
{
	put_table(out, column.table);
	record_put_string(out, column.name);
}

static QualifiedColumn
read_column(RecordReader *in)
{
	QualifiedColumn column = {.table = read_table(in)};

	column.name = record_string(in);
	return column;
}

static void
put_output(StringInfo out, const OutputColumn *output)
{
	record_put_string(out, output->name);
	record_put_int(out, output->source_count);
	for (int i = 0; i < output->source_count; i++)
	{
		put_column(out, output->sources[i].column);
		record_put_byte(out, output->sources[i].is_copy);
	}
}

static OutputColumn
read_output(RecordReader *in)
{
	OutputColumn output = {.name = record_string(in)};

	output.source_count = (int) record_int(in);
	output.sources = palloc(output.source_count * sizeof(OutputSource));
	for (int i = 0; i < output.source_count; i++)
	{
		output.sources[i].column = read_column(in);
		output.sources[i].is_copy = record_byte(in);
	}
	return output;
}

static Datum
pack(const StoredTemporary *stored)
{
	const SqlAnalysis *content = &stored->content;
	StringInfoData out;

	initStringInfo(&out);
	record_begin(&out);
	record_put_byte(&out, stored->has_all_columns);
	put_tables(&out, content->reads, content->read_count);
	put_tables(&out, content->uncertain, content->uncertain_count);
	record_put_int(&out, content->indirect_count);
	for (int i = 0; i < content->indirect_count; i++)
		put_column(&out, content->indirect[i]);
	record_put_int(&out, content->output_count);
	for (int i = 0; i < content->output_count; i++)
		put_output(&out, &content->outputs[i]);
	return record_datum(&out);
}

static StoredTemporary *
unpack(Datum bytes)
{
	RecordReader in = record_open(PointerGetDatum(PG_DETOAST_DATUM(bytes)));
	StoredTemporary *stored = palloc0(sizeof(StoredTemporary));
	SqlAnalysis *content = &stored->content;

	stored->has_all_columns = record_byte(&in);
	content->reads = read_tables(&in, &content->read_count);
	content->uncertain = read_tables(&in, &content->uncertain_count);
	content->indirect_count = (int) record_int(&in);
	content->indirect = palloc(content->indirect_count * sizeof(QualifiedColumn));
	for (int i = 0; i < content->indirect_count; i++)
		content->indirect[i] = read_column(&in);
	content->output_count = (int) record_int(&in);
	content->outputs = palloc(content->output_count * sizeof(OutputColumn));
	for (int i = 0; i < content->output_count; i++)
		content->outputs[i] = read_output(&in);
	return stored;
}

List *
temporary_rows_load(TemporaryOwner owner, NamePath table)
{
	SqlRows rows =
		lookup_prefix("temporary_table", "temporary_table_name", LOOKUP_COLUMNS("content"),
					  Int32GetDatum(owner.connection_id), Int64GetDatum(owner.id),
					  Int64GetDatum(graph_hash(path_text(table))));
	List *all = NIL;

	for (int64 i = 0; i < rows.count; i++)
		all = lappend(all, unpack(row_datum(sql_row(rows, i), 0)));
	return all;
}

List *
temporary_rows_named_in(TemporaryOwner owner, const char *sql)
{
	SqlRows rows =
		sql_read("SELECT path FROM catalog_store.temporary_table "
				 "WHERE connection_id = $1 AND owner_id = $2 "
				 "  AND strpos($3, lower_name) > 0",
				 arg_int4(owner.connection_id), arg_int8(owner.id), arg_text(utf8_lower(sql)));
	List *tables = NIL;

	for (int64 i = 0; i < rows.count; i++)
	{
		NamePath *table = palloc(sizeof(NamePath));

		table->parts = text_array_elements(row_datum(sql_row(rows, i), 0), &table->length);
		tables = lappend(tables, table);
	}
	return tables;
}

void
temporary_rows_replace(TemporaryOwner owner, NamePath table, const StoredTemporary *stored)
{
	SqlArg name_id = arg_int8(graph_hash(path_text(table)));

	sql_exec("DELETE FROM catalog_store.temporary_table WHERE ctid = ANY (ARRAY("
			 "  SELECT ctid FROM catalog_store.temporary_table "
			 "  WHERE (connection_id, owner_id, name_id) = ($1, $2, $3) FOR UPDATE SKIP LOCKED))",
			 arg_int4(owner.connection_id), arg_int8(owner.id), name_id);
	if (stored != NULL)
		sql_exec("INSERT INTO catalog_store.temporary_table "
				 "  (connection_id, owner_id, name_id, path, lower_name, content) "
				 "VALUES ($1, $2, $3, $4, $5, $6)",
				 arg_int4(owner.connection_id), arg_int8(owner.id), name_id,
				 arg_texts(table.parts, table.length),
				 arg_text(utf8_lower(table.parts[table.length - 1])),
				 arg_datum(BYTEAOID, pack(stored)));
}

int64
temporary_rows_expire(int limit)
{
	return sql_exec("DELETE FROM catalog_store.temporary_table WHERE ctid = ANY (ARRAY("
					"  SELECT ctid FROM catalog_store.temporary_table "
					"  WHERE written_at < now() - interval '7 days' "
					"  LIMIT $1 FOR UPDATE SKIP LOCKED))",
					arg_int4(limit))
		.count;
}
