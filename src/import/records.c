/*
 * records.c
 *		Groups a source's records by the dataset that they describe, and writes them.
 *
 * The records are sorted on disk by the dataset's reference and then by rank. Every writer of
 * curation locks datasets in the order of their references, so writing in this order avoids
 * deadlocks.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "db/sorter.h"
#include "import/records.h"
#include "import/upstream.h"
#include "json/jsonb_values.h"

struct ImportRecords
{
	Import *import;
	RecordSorter *sorter;
	StringInfoData buffer; /* reused to pack each record */
	bool *has_record;	   /* indexed by a target's position */
	int64 total;		   /* how many targets have a record */
};

/* The dataset whose records are being combined. */
typedef struct DatasetImport
{
	Import *import;
	ImportTarget *dataset;
	TargetColumns *columns;
	IncomingAspects all_incoming;
} DatasetImport;

ImportRecords *
import_records_begin(Import *import)
{
	ImportRecords *records = palloc(sizeof(ImportRecords));

	*records =
		(ImportRecords){.import = import,
						.sorter = sorter_begin(),
						.has_record = palloc0(list_length(import->targets.all) * sizeof(bool))};
	initStringInfo(&records->buffer);
	return records;
}

/* Pack a record for one dataset. The fields come in the order by which records are sorted. */
static void
put_record(ImportRecords *records, const ImportTarget *dataset, const char *record_id, int rank,
		   RecordReader raw_items)
{
	StringInfo buffer = &records->buffer;

	Assert(rank >= 0 && rank <= PG_INT8_MAX);
	Assert(list_nth(records->import->targets.all, dataset->position) == dataset);
	record_begin(buffer);
	record_put_string(buffer, dataset->ref);
	record_put_int(buffer, dataset->position);
	record_put_byte(buffer, rank);
	record_put_string(buffer, record_id);
	if (raw_items.end != raw_items.at)
		appendBinaryStringInfo(buffer, raw_items.at, (int) (raw_items.end - raw_items.at));
	sorter_put(records->sorter, record_datum(buffer));

	records->total += !records->has_record[dataset->position];
	records->has_record[dataset->position] = true;
}

void
import_records_add(ImportRecords *records, const List *targets, const char *record_id, int rank,
				   RecordReader raw_items)
{
	for (int i = 0; i < list_length(targets); i++)
		put_record(records, list_nth(targets, i), record_id, rank, raw_items);
}

/* Return the dataset of the next sorted record without taking the record, or NULL at the end. */
static ImportTarget *
peek_dataset(ImportRecords *records)
{
	RecordReader record;

	if (!sorter_peek(records->sorter, &record))
		return NULL;
	record_string(&record);
	return list_nth(records->import->targets.all, (int) record_int(&record));
}

/*
 * Whether this aspect holds attachments: queries, incidents or documents. In DataHub each of
 * those is an entity of its own, and so comes in a record of its own.
 */
static bool
is_attachment(int kind)
{
	return kind == ASPECT_CURATED_QUERIES || kind == ASPECT_INCIDENTS ||
		   kind == ASPECT_CONTEXT_DOCUMENTS;
}

static bool
has_key(const IncomingAspect *incoming, const char *key)
{
	for (int i = 0; i < list_length(incoming->raw_items); i++)
	{
		if (strcmp(((const RawItem *) list_nth(incoming->raw_items, i))->key, key) == 0)
			return true;
	}
	return false;
}

/*
 * Add a record's items to the dataset's incoming aspects. Records arrive in the order of their
 * rank, and the first one that has an aspect supplies all of it.
 */
static void
collect_items(DatasetImport *current, const char *record_id, int rank, RecordReader raw_items)
{
	ImportReport *report = &current->import->report;
	StringMap *missing = map_create();

	for (RawItem raw; raw_item_next(&raw_items, &raw);)
	{
		const char *column = "";
		IncomingAspect *incoming;

		CHECK_FOR_INTERRUPTS();
		if (raw.column != NULL && raw.kind != RAW_UPSTREAM)
			column = target_columns_find(current->columns, raw.column);
		if (column == NULL)
		{
			if (map_get(missing, raw.column) == NULL)
				report_skipped_part(report, record_id, psprintf("column %s", raw.column),
									"the table has no such top-level column");
			map_put(missing, raw.column, record_id);
			continue;
		}

		incoming = incoming_aspect_get(&current->all_incoming, column, raw.kind, record_id);
		if (incoming->raw_items == NIL)
			incoming->rank = rank;

		/*
		 * Take the item if its record is the one that supplies this aspect. Attachments are
		 * taken from all the records with the lowest rank.
		 */
		if (is_attachment(raw.kind) ? incoming->rank == rank
									: strcmp(incoming->record_id, record_id) == 0)
			incoming_aspect_add(incoming, raw);
		else if (is_attachment(raw.kind) && !has_key(incoming, raw.key))
			report_skipped_part(report, record_id,
								psprintf("%s: %s", aspects[raw.kind].name, raw.key),
								"another record of the table has this aspect, and comes first");
	}
}

/*
 * Convert the collected aspects, and plan the dataset's changes to aspects and edges. Returns
 * whether anything came from a record that the source has marked removed.
 */
static bool
merge_dataset(ImportMerge *merge, DatasetImport *current)
{
	Import *import = current->import;
	const char *ref = current->dataset->ref;
	const IncomingAspect *upstream = incoming_aspect_find(&current->all_incoming, "", RAW_UPSTREAM);
	bool took_from_removed = false;

	for (int i = 0; i < list_length(current->all_incoming.all); i++)
	{
		IncomingAspect *incoming = list_nth(current->all_incoming.all, i);

		if (incoming != upstream)
			incoming_aspect_convert(import, incoming, current->dataset);
		took_from_removed |= incoming->value != NULL && incoming->rank >= RANK_REMOVED;
	}
	merge_subject(merge, ref, stored_aspects_load(ref), &current->all_incoming, import->aspects,
				  current->columns);
	if (upstream_merge(merge, current->dataset, current->columns, upstream) > 0 && upstream != NULL)
		took_from_removed |= upstream->rank >= RANK_REMOVED;
	return took_from_removed;
}

/* Take all of one dataset's records from the sorter, and plan its changes. */
static void
write_dataset(ImportRecords *records, ImportMerge *merge, ImportTarget *dataset)
{
	ImportReport *report = &records->import->report;
	DatasetImport current = {records->import, dataset, target_columns_load(dataset),
							 incoming_aspects_begin()};

	while (peek_dataset(records) == dataset)
	{
		RecordReader record = sorter_take(records->sorter);
		const char *record_id;
		int rank;

		record_string(&record);
		record_int(&record);
		rank = record_byte(&record);
		record_id = record_string(&record);
		collect_items(&current, record_id, rank, record);
	}
	if (merge_dataset(merge, &current))
	{
		report->counts[COUNT_DATASETS_FROM_REMOVED]++;
		report_add_item(report, LIST_TOOK_FROM_REMOVED, "", jsonb_of_string(dataset->ref));
	}
}

void
import_records_write(ImportRecords *records)
{
	Import *import = records->import;
	List *new_targets = NIL;
	MemoryContext scratch;
	ImportMerge *merge;
	int64 done = 0;

	import->report.counts[COUNT_DATASETS] = records->total;

	/*
	 * Remember the datasets that are matched for the first time. A dataset that only an earlier
	 * import matched gets an empty record, which removes what that import wrote.
	 */
	for (int i = 0; i < list_length(import->targets.all); i++)
	{
		ImportTarget *dataset = list_nth(import->targets.all, i);

		if (records->has_record[i] && !dataset->was_imported)
			new_targets = lappend(new_targets, dataset);
		else if (!records->has_record[i] && dataset->was_imported)
			put_record(records, dataset, "", 0, (RecordReader){0});
	}
	import_remember_targets(import, new_targets);

	merge = merge_begin(import, "datasets", NIL);
	scratch = scratch_begin();
	for (ImportTarget *dataset; (dataset = peek_dataset(records)) != NULL; scratch_reset(scratch))
	{
		write_dataset(records, merge, dataset);
		merge_flush_if_full(merge);
		import_progress(import, "writing datasets", ++done, records->total);
	}
	scratch_end(scratch);
	merge_end(merge);
	sorter_end(records->sorter);
}
