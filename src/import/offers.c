/*
 * offers.c
 *		A source's records, gathered by the dataset that they land on.
 *
 * They are sorted on disk by reference, which is the order in which every writer
 * of curation takes its locks.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "import/offers.h"
#include "import/upstream.h"
#include "json/jsonb_values.h"

struct Offers
{
	Import *import;
	Sorter *sorter;
	StringInfoData buffer;
	bool *is_offered; /* by a holding's position */
	int64 total;
};

typedef struct Landing
{
	Import *import;
	Holding *dataset;
	Columns *columns;
	Wishes wishes;
} Landing;

Offers *
offers_begin(Import *import)
{
	Offers *offers = palloc(sizeof(Offers));

	*offers = (Offers){.import = import,
					   .sorter = sorter_begin(),
					   .is_offered = palloc0(list_length(import->holdings.all) * sizeof(bool))};
	initStringInfo(&offers->buffer);
	return offers;
}

static void
put(Offers *offers, const Holding *dataset, const char *origin, int rank, Record facts)
{
	StringInfo buffer = &offers->buffer;

	record_begin(buffer);
	record_put_string(buffer, dataset->ref);
	record_put_int(buffer, dataset->position);
	record_put_byte(buffer, rank);
	record_put_string(buffer, origin);
	if (facts.end != facts.at)
		appendBinaryStringInfo(buffer, facts.at, (int) (facts.end - facts.at));
	sorter_put(offers->sorter, record_datum(buffer));

	offers->total += !offers->is_offered[dataset->position];
	offers->is_offered[dataset->position] = true;
}

void
offers_add(Offers *offers, const List *holdings, const char *origin, int rank, Record facts)
{
	for (int i = 0; i < list_length(holdings); i++)
		put(offers, list_nth(holdings, i), origin, rank, facts);
}

static Holding *
next_dataset(Offers *offers)
{
	Record record;

	if (!sorter_peek(offers->sorter, &record))
		return NULL;
	record_string(&record);
	return list_nth(offers->import->holdings.all, (int) record_int(&record));
}

static bool
is_attachment(int kind)
{
	return kind == ASPECT_CURATED_QUERIES || kind == ASPECT_INCIDENTS ||
		   kind == ASPECT_CONTEXT_DOCUMENTS;
}

static bool
has_key(const Wish *wish, const char *key)
{
	for (int i = 0; i < list_length(wish->facts); i++)
	{
		if (strcmp(((const Fact *) list_nth(wish->facts, i))->key, key) == 0)
			return true;
	}
	return false;
}

static void
take_facts(Landing *landing, const char *origin, int rank, Record facts)
{
	Report *report = &landing->import->report;
	StringMap *missing = map_create();

	for (Fact fact; fact_next(&facts, &fact);)
	{
		const char *column = "";
		Wish *wish;

		CHECK_FOR_INTERRUPTS();
		if (fact.column != NULL && fact.kind != FACT_UPSTREAM)
			column = columns_find(landing->columns, fact.column);
		if (column == NULL)
		{
			if (map_get(missing, fact.column) == NULL)
				report_lost(report, origin, psprintf("column %s", fact.column),
							"the table has no such top-level column");
			map_put(missing, fact.column, origin);
			continue;
		}

		wish = wish_at(&landing->wishes, column, fact.kind, origin);
		if (wish->facts == NIL)
			wish->rank = rank;

		/* Between equals nothing says whose queries to drop. */
		if (is_attachment(fact.kind) ? wish->rank == rank : strcmp(wish->origin, origin) == 0)
			wish_add(wish, fact);
		else if (is_attachment(fact.kind) && !has_key(wish, fact.key))
			report_lost(report, origin, psprintf("%s: %s", aspects[fact.kind].name, fact.key),
						"another record of the table has this aspect, and comes first");
	}
}

/* Returns whether a record that is marked removed gave anything. */
static bool
merge_dataset(Merge *merge, Landing *landing)
{
	Import *import = landing->import;
	const char *ref = landing->dataset->ref;
	const Wish *upstream = wish_find(&landing->wishes, "", FACT_UPSTREAM);
	bool took_from_removed = false;

	for (int i = 0; i < list_length(landing->wishes.all); i++)
	{
		Wish *wish = list_nth(landing->wishes.all, i);

		if (wish != upstream)
			wish_settle(import, wish, landing->dataset);
		took_from_removed |= wish->value != NULL && wish->rank >= RANK_REMOVED;
	}
	merge_subject(merge, ref, stored_aspects(ref), &landing->wishes, import->aspects,
				  landing->columns);
	if (upstream_merge(merge, landing->dataset, landing->columns, upstream) > 0 && upstream != NULL)
		took_from_removed |= upstream->rank >= RANK_REMOVED;
	return took_from_removed;
}

static void
land(Offers *offers, Merge *merge, Holding *dataset)
{
	Report *report = &offers->import->report;
	Landing landing = {offers->import, dataset, columns_of(dataset), wishes_begin()};

	while (next_dataset(offers) == dataset)
	{
		Record record = sorter_take(offers->sorter);
		const char *origin;
		int rank;

		record_string(&record);
		record_int(&record);
		rank = record_byte(&record);
		origin = record_string(&record);
		take_facts(&landing, origin, rank, record);
	}
	if (merge_dataset(merge, &landing))
	{
		report->counts[COUNT_DATASETS_FROM_REMOVED]++;
		report_list(report, LIST_TOOK_FROM_REMOVED, "", jsonb_of_string(dataset->ref));
	}
}

void
offers_write(Offers *offers)
{
	Import *import = offers->import;
	List *new_targets = NIL;
	MemoryContext scratch;
	Merge *merge;
	int64 done = 0;

	import->report.counts[COUNT_DATASETS] = offers->total;
	for (int i = 0; i < list_length(import->holdings.all); i++)
	{
		Holding *dataset = list_nth(import->holdings.all, i);

		if (offers->is_offered[i] && !dataset->is_target)
			new_targets = lappend(new_targets, dataset);
		else if (!offers->is_offered[i] && dataset->is_target)
			put(offers, dataset, "", 0, (Record){0});
	}
	import_add_targets(import, new_targets);

	merge = merge_begin(import, "datasets", NIL);
	scratch = scratch_begin();
	for (Holding *dataset; (dataset = next_dataset(offers)) != NULL; scratch_reset(scratch))
	{
		land(offers, merge, dataset);
		merge_flush_if_full(merge);
		import_progress(import, "writing datasets", ++done, offers->total);
	}
	scratch_end(scratch);
	merge_end(merge);
	sorter_end(offers->sorter);
}
