/*
 * search.c
 *		catalog_search, from its arguments to its answer.
 *
 * The index supplies the hits' keys, scores and counts.  What a hit shows is then read from the
 * tables.  README.md describes the steps.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "db/provider.h"
#include "json/arguments.h"
#include "search/entry_reader.h"
#include "search/search.h"

/* Return an integer argument that must not be negative. */
static int32
count_argument(FunctionCallInfo fcinfo, int number, const char *name, int32 if_null)
{
	if (PG_ARGISNULL(number))
		return if_null;
	if (PG_GETARG_INT32(number) < 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must not be negative", name));
	return PG_GETARG_INT32(number);
}

static void
add_stats(CorpusStats *sum, const CorpusStats *stats)
{
	sum->entries += stats->entries;
	sum->name_words += stats->name_words;
	sum->body_words += stats->body_words;
}

/* Open the index, and list the segments that have visible entries to search. */
static void
open_segments(SearchState *search, const Caller *caller)
{
	SearchCaller searcher = {.caller = caller};

	search->index = index_cache_open();
	search->segments = palloc(list_length(search->index->segments) * sizeof(SegmentMatches));
	for (int i = 0; i < list_length(search->index->segments); i++)
	{
		IndexSegment *segment = list_nth(search->index->segments, i);
		const VisibleEntries *visible = visible_entries(segment, &searcher);
		int64 before = search->stats.entries;

		if ((search->states & STATE_PRESENT) != 0)
			add_stats(&search->stats, &visible->stats[0]);
		if ((search->states & STATE_REMOVED) != 0)
			add_stats(&search->stats, &visible->stats[1]);
		if (search->stats.entries > before)
			search->segments[search->segment_count++] =
				(SegmentMatches){.segment = segment, .visible = visible};
	}
	filters_prepare(search);
}

/* Add one hit.  Its keys come in jsonb's own order, so that they need no sorting. */
static void
build_hit(const SearchState *search, const SearchHit *hit, const SearchEntry *entry,
		  JsonbBuilder *out)
{
	build_object(out, NULL);
	build_span(out, "ref", entry->ref);
	build_span(out, "name", entry->name);
	if (entry->connection == NULL)
		build_null(out, "path");
	else
	{
		build_array(out, "path");
		for (int i = 0; i < entry->path_length; i++)
			build_span(out, NULL, entry->path[i]);
		build_end(out);
	}
	build_string_list(out, "tags", entry->tags);
	build_span(out, "type", entry->type);
	build_span(out, "class", entry->class);
	build_bool(out, "exact", hit->exactness != EXACT_NOT);
	build_fraction(out, "score", hit->score);
	build_string(out, "entity", entry->entity);
	rank_build_factors(hit, out);
	build_bool(out, "removed", entry->removed);
	build_string(out, "connection", entry->connection);
	highlights_build(search->query, entry, out);
	build_span(out, "description", entry->description);
	build_end(out);
}

/* Rank the matches, and add the requested page of them as the member "results". */
static void
build_results(const SearchState *search, int64 skip, int64 max_results, JsonbBuilder *out)
{
	int64 end =
		skip < search->total && max_results > 0 ? Min(skip + max_results, search->total) : 0;

	build_array(out, "results");
	if (end > 0)
	{
		const SearchHit *hits = rank_matches(search, end);
		EntryReader *reader = entry_reader_begin(false);
		MemoryContext caller = CurrentMemoryContext;
		MemoryContext for_entry = scratch_begin();
		SearchEntry entry;

		/*
		 * The entry of a wide table is far larger than its hit, so each is freed in turn.  That
		 * is safe because build_hit ends the hit's object, which copies the entry's strings.
		 */
		for (int64 i = skip; i < end; i++, scratch_reset(for_entry))
		{
			const EntryRows *rows =
				SEGMENT_ITEM(hits[i].segment, SECTION_ROWS, EntryRows, hits[i].entry);

			if (!entry_read(reader, hits[i].key, rows, &entry))
				index_raise_damaged();
			MemoryContextSwitchTo(caller);
			build_hit(search, &hits[i], &entry, out);
			MemoryContextSwitchTo(for_entry);
		}
		scratch_end(for_entry);
		entry_reader_end(reader);
	}
	build_end(out);
}

/*
 * Add the member "corrections", which maps each misspelled word to its replacement. A word that was
 * split, such as "billingaddress", has two clauses, so its key is added twice: with "billing", and
 * then with "billing address". jsonb keeps the later value.
 */
static void
build_corrections(const SearchState *search, JsonbBuilder *out)
{
	const SearchQuery *query = search->query;

	build_object(out, "corrections");
	for (int i = 0; i < query->count && search->total > 0; i++)
	{
		const QueryClause *clause = &query->clauses[i];
		const char *words = clause->word.text;

		for (int j = 0; j < i && clause->typed.text != NULL; j++)
		{
			if (query->clauses[j].typed.text == clause->typed.text)
				words = psprintf("%s %s", query->clauses[j].word.text, words);
		}
		if (clause->typed.text != NULL)
			build_string(out, clause->typed.text, words);
	}
	build_end(out);
}

PG_FUNCTION_INFO_V1(catalog_search);
Datum
catalog_search(PG_FUNCTION_ARGS)
{
	const char *text = optional_text_argument(fcinfo, 0);
	int32 max_results = count_argument(fcinfo, 2, "max_results", 20);
	int32 skip = count_argument(fcinfo, 3, "skip", 0);
	Caller caller = caller_load();
	SearchState search = {.query = query_parse(text != NULL ? text : "")};
	JsonbBuilder out = build_document();
	const char *fallback = NULL;
	Jsonb *answer;

	if (max_results > MAX_SEARCH_RESULTS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("max_results must be at most %d", MAX_SEARCH_RESULTS),
				errhint("Use skip for the hits after those."));
	filters_read(&search, object_argument(fcinfo, 1, "filters"));
	if (provider_is_on() && caller_may_anywhere(&caller, NULL))
	{
		search.exact_paths = search.query->wants_all ? NIL : exact_paths_of(search.query->text);
		open_segments(&search, &caller);
		fallback = match_or_fall_back(&search);
	}

	build_int(&out, "total", search.total);
	facets_build(&search, &out);
	build_results(&search, skip, max_results, &out);
	build_string(&out, "fallback", fallback);
	build_corrections(&search, &out);
	answer = build_finish(&out);
	index_cache_trim();
	PG_RETURN_JSONB_P(answer);
}
