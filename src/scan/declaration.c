/*
 * declaration.c
 *		A declaration: what a scan or a registration says about one path, as a sortable record.
 *
 * Each dataset is stored with the hash of its record's content, so that an unchanged
 * one is skipped. It is safe to change the layout: the next scan finds every hash
 * different, compares each dataset in full, and reports no change.
 */
#include "postgres.h"

#include "common/hashfn.h"

#include "base/limits.h"
#include "scan/declaration.h"
#include "text/utf8.h"

static void
put_text(StringInfo buffer, const char *text)
{
	record_put_string(buffer, utf8_clean(text));
}

/* Write the fields by which records sort, and the estimates. None of these is hashed. */
static void
put_head(StringInfo buffer, DeclarationKind kind, NamePath path, int64 sequence,
		 const SourceEstimates *estimates)
{
	Assert(path.length <= MAX_PATH_PARTS);
	record_begin(buffer);
	for (int i = 0; i < path.length; i++)
		record_put_string(buffer, path.parts[i]);
	record_put_string(buffer, NULL);
	record_put_byte(buffer, kind);
	record_put_int(buffer, sequence);

	record_put_byte(buffer, estimates != NULL);
	if (estimates != NULL)
	{
		record_put_int(buffer, estimates->source_id);
		record_put_int(buffer, estimates->source_birth);
		record_put_int(buffer, Max(estimates->row_count, -1));
		record_put_int(buffer, Max(estimates->size_bytes, -1));
		record_put_byte(buffer, estimates->has_first_name);
		record_put_byte(buffer, estimates->has_first_column_names);
	}
}

void
declaration_write_unread(StringInfo buffer, DeclarationKind kind, NamePath path, const char *reason)
{
	put_head(buffer, kind, path, 0, NULL);
	put_text(buffer, reason);
}

void
declaration_write(StringInfo buffer, const SourceDataset *dataset, int64 sequence)
{
	put_head(buffer, DECLARED_DATASET, dataset->path, sequence, dataset->estimates);
	put_text(buffer, dataset->error);
	record_put_int(buffer, dataset->unknown);
	record_put_byte(buffer, dataset->class);
	put_text(buffer, dataset->type);
	put_text(buffer, dataset->comment);
	put_text(buffer, dataset->definition);
	put_text(buffer, dataset->url);
	put_text(buffer, dataset->structure);
	put_text(buffer, dataset->privileges);
	record_put_int(buffer, dataset->column_count);
	for (int i = 0; i < dataset->column_count; i++)
	{
		put_text(buffer, dataset->columns[i].name);
		put_text(buffer, dataset->columns[i].type);
		put_text(buffer, dataset->columns[i].comment);
		record_put_byte(buffer, dataset->columns[i].nullable);
		record_put_short(buffer, dataset->columns[i].number);
	}
}

static const SourceEstimates *
read_estimates(RecordReader *record)
{
	SourceEstimates *estimates = palloc(sizeof(SourceEstimates));

	estimates->source_id = record_int(record);
	estimates->source_birth = record_int(record);
	estimates->row_count = record_int(record);
	estimates->size_bytes = record_int(record);
	estimates->has_first_name = record_byte(record);
	estimates->has_first_column_names = record_byte(record);
	return estimates;
}

Declaration
declaration_read_head(RecordReader record)
{
	Declaration declaration = {.path.parts = palloc(MAX_PATH_PARTS * sizeof(char *))};

	for (const char *part; (part = record_string(&record)) != NULL;)
	{
		Assert(declaration.path.length < MAX_PATH_PARTS);
		declaration.path.parts[declaration.path.length++] = part;
	}
	declaration.kind = record_byte(&record);
	declaration.content = record;
	return declaration;
}

Declaration
declaration_read(RecordReader record)
{
	Declaration declaration = declaration_read_head(record);

	record = declaration.content;
	record_int(&record); /* skip the sequence number */
	if (record_byte(&record))
		declaration.estimates = read_estimates(&record);

	declaration.hash = (int64) hash_bytes_extended((const unsigned char *) record.at,
												   (int) (record.end - record.at), 0);
	declaration.error = record_string(&record);
	declaration.content = record;
	return declaration;
}

SourceDataset
declaration_content(const Declaration *declaration)
{
	SourceDataset dataset = {.path = declaration->path, .error = declaration->error};
	RecordReader record = declaration->content;
	SourceColumn *columns;

	Assert(declaration->kind == DECLARED_DATASET);
	dataset.unknown = (int) record_int(&record);
	dataset.class = record_byte(&record);
	dataset.type = record_string(&record);
	dataset.comment = record_string(&record);
	dataset.definition = record_string(&record);
	dataset.url = record_string(&record);
	dataset.structure = record_string(&record);
	dataset.privileges = record_string(&record);
	dataset.column_count = (int) record_int(&record);

	columns = palloc(dataset.column_count * sizeof(SourceColumn));
	for (int i = 0; i < dataset.column_count; i++)
	{
		columns[i].name = record_string(&record);
		columns[i].type = record_string(&record);
		columns[i].comment = record_string(&record);
		columns[i].nullable = record_byte(&record);
		columns[i].number = record_short(&record);
	}
	Assert(record.at == record.end);
	dataset.columns = columns;
	return dataset;
}

char *
dataset_ref(const Connection *connection, NamePath path)
{
	return ref_print(&(Ref){.entity = REF_DATASET,
							.kind = connection->source->kind,
							.connection = connection->name,
							.path = path});
}
