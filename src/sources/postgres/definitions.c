/*
 * definitions.c
 *		Reading the definitions that the server must print, such as the SQL of views.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "sources/postgres/definitions.h"

#define BATCH_SIZE 64

typedef struct DefinitionBatch
{
	const DefinitionQueue *queue;
	PgSession *session;
	MemoryContext context; /* lasts as long as the batch */
	int count;
	JsonValue *rows[BATCH_SIZE];
	const char *definitions[BATCH_SIZE]; /* parallel to rows; NULL until read */
} DefinitionBatch;

void
pg_definitions_defer(const DefinitionQueue *queue, const char *row)
{
	StringInfoData record;

	initStringInfo(&record);
	record_begin(&record);
	record_put_string(&record, row);
	spill_put(queue->rows, record_datum(&record));
}

static int64
oid_of(JsonValue *row)
{
	return jsonc_integer(jsonc_element(row, 0), 0);
}

static void
on_definition(const char *row, void *argument)
{
	DefinitionBatch *batch = argument;
	JsonValue *parsed = pg_parse_row(row);
	const char *definition = jsonc_text(jsonc_element(parsed, 1));

	for (int i = 0; i < batch->count && definition != NULL; i++)
	{
		if (oid_of(batch->rows[i]) == oid_of(parsed))
			batch->definitions[i] = MemoryContextStrdup(batch->context, definition);
	}
}

/* Read the definitions of "count" objects of a batch. Returns NULL, or why the query failed. */
static const char *
read_definitions(DefinitionBatch *batch, int first, int count, const char *lock_timeout)
{
	StringInfoData oids;

	initStringInfo(&oids);
	for (int i = first; i < first + count; i++)
		appendStringInfo(&oids, "%c" INT64_FORMAT, i == first ? '{' : ',', oid_of(batch->rows[i]));
	appendStringInfoChar(&oids, '}');
	return batch->session->run(batch->session, &(PgQuery){batch->queue->query, oids.data,
														  lock_timeout, on_definition, batch});
}

/* Read a batch's definitions and report its objects. If the batch fails, retry each alone. */
static void
declare_batch(const PgScan *scan, DefinitionBatch *batch)
{
	bool batch_failed = read_definitions(batch, 0, batch->count, "500ms") != NULL;

	for (int i = 0; i < batch->count; i++)
	{
		const char *problem = NULL;

		if (batch_failed && batch->definitions[i] == NULL)
			problem = read_definitions(batch, i, 1, "10ms");
		if (problem == NULL && batch->definitions[i] == NULL)
			problem = "it was dropped during the scan";
		batch->queue->declare(scan, batch->rows[i], batch->definitions[i], problem);
	}
}

void
pg_definitions_read(const DefinitionQueue *queue, const PgScan *scan, PgSession *session)
{
	MemoryContext scratch = scratch_begin();

	for (;; scratch_reset(scratch))
	{
		DefinitionBatch batch = {.queue = queue, .session = session, .context = scratch};
		Datum bytes;

		while (batch.count < BATCH_SIZE && spill_next(queue->rows, &bytes))
		{
			RecordReader record = record_open(bytes);

			batch.rows[batch.count++] = pg_parse_row(record_string(&record));
		}
		if (batch.count == 0)
			break;
		declare_batch(scan, &batch);
	}
	scratch_end(scratch);
	spill_end(queue->rows);
}
