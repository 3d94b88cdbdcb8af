/*
 * coverage.c
 *		Finding the datasets and spaces that the caller's watches cover, and adding their streams.
 *
 * A watch covers what it names: a dataset, all that is in a space, or a data product's assets.
 * With "upstream" it also covers what feeds those, by a walk that passes only through what the
 * caller may see.  All of this is found at each read, so a change of rights applies at once.
 *
 * A former name or a deleted edge (see lineage/past_links.h) is followed too, but only for the
 * events up to its end.  An entity is visited again only for events that no earlier visit covered.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "base/string_map.h"
#include "curation/reading.h"
#include "db/lookup.h"
#include "db/provider.h"
#include "inbox/coverage.h"
#include "json/jsonb_values.h"
#include "lineage/walk.h"
#include "text/utf8.h"

typedef struct Visit
{
	const char *ref;
	Interest interest;
} Visit;

typedef struct Coverage
{
	EventStreams *streams;
	Caller caller;
	StringMap *covered; /* for each reference, a list of the interests of its visits */
	int visit_count;
	bool is_truncated;
	List *queue; /* the visits that are still to be made */
	List *roots; /* the visits of watched entities whose upstream is still to be followed */

	LineageGraph *graph;
	Lookup past_links;
	Lookup pipelines;
	MemoryContext edge_context; /* holds the edges into one dataset */
} Coverage;

/* clang-format off */
enum {LINK_FROM_ID, LINK_LAST_CURSOR, LINK_FORMER_NAME};
enum {WATCH_REF, WATCH_TYPES, WATCH_UPSTREAM, WATCH_FIRST_CURSOR};

static const char *const link_columns[] = {"from_id", "last_cursor", "former_name", NULL};
static const char *const pipeline_columns[] = {"pipeline", NULL};
/* clang-format on */

static bool
names_space(const char *ref)
{
	return starts_with(ref, "mcp:space:");
}

/* Return what the references of a space's datasets, or else of its spaces, begin with. */
static char *
prefix_inside(const char *space, bool of_datasets)
{
	const char *inside = strchr(space, '(');

	return psprintf("mcp:%s:%.*s.", of_datasets ? "dataset" : "space", (int) strlen(inside) - 1,
					inside);
}

static Visit *
make_visit(const char *ref, Interest interest)
{
	Visit *visit = palloc(sizeof(Visit));

	*visit = (Visit){ref, interest};
	return visit;
}

/* Count a visit, or return false if there have been too many. */
static bool
may_visit(Coverage *coverage)
{
	CHECK_FOR_INTERRUPTS();
	coverage->is_truncated = ++coverage->visit_count > MAX_INBOX_SOURCES;
	return !coverage->is_truncated;
}

static void
queue_visit(Coverage *coverage, const char *ref, Interest interest)
{
	List *interests = map_get(coverage->covered, ref);
	Interest *uncovered;

	if (coverage->is_truncated || !caller_can_see_ref(&coverage->caller, ref))
		return;
	uncovered = streams_uncovered(coverage->streams, interests, interest);
	if (uncovered == NULL || !may_visit(coverage))
		return;
	map_put(coverage->covered, ref, lappend(interests, uncovered));
	coverage->queue = lappend(coverage->queue, make_visit(ref, *uncovered));
}

/* Return an interest that ends with the link that the lookup is at. */
static Interest
until_link_ended(const Lookup *links, Interest interest)
{
	if (!links->nulls[LINK_LAST_CURSOR])
		interest.last = Min(interest.last, DatumGetInt64(links->values[LINK_LAST_CURSOR]));
	return interest;
}

/* If a watch has moved to a name that is hidden from the caller, its former name stands for it. */
static void
queue_former_names(Coverage *coverage, const char *ref, Interest interest)
{
	Lookup *links = &coverage->past_links;

	for (lookup_start(links, Int64GetDatum(graph_hash(ref))); lookup_next(links);)
	{
		Interest earlier = until_link_ended(links, interest);
		const char *name;

		if (links->nulls[LINK_FORMER_NAME])
			continue;
		name = TextDatumGetCString(links->values[LINK_FORMER_NAME]);
		if (earlier.watch == NULL)
			earlier.watch = name;
		queue_visit(coverage, name, earlier);
	}
}

static void
queue_node(Coverage *coverage, int64 id, Interest interest)
{
	const GraphNode *node = graph_node(coverage->graph, id);

	if (node != NULL && node->is_cataloged)
		queue_visit(coverage, node->ref, interest);
}

/* Queue the routine or the pipeline that gave an edge.  It feeds the target, as its inputs do. */
static void
queue_producer(Coverage *coverage, const LineageEdge *edge, Interest interest)
{
	interest.follows_upstream = false;
	if (edge_is_from_body(edge))
		queue_visit(coverage, pstrdup(edge->recorded_by), interest);
	else if (strcmp(edge->origin, "openlineage") == 0 &&
			 lookup_find(&coverage->pipelines, CStringGetTextDatum(edge->recorded_by)))
		queue_visit(coverage, TextDatumGetCString(coverage->pipelines.values[0]), interest);
}

/* Queue what feeds a dataset or a file directly, or did so in the past. */
static void
queue_sources(Coverage *coverage, const char *ref, Interest interest)
{
	int64 id = graph_hash(ref);
	Lookup *links = &coverage->past_links;
	MemoryContext caller = MemoryContextSwitchTo(coverage->edge_context);
	List *edges = graph_edges_into(coverage->graph, &(GraphNode){.id = id, .dataset_id = id});

	MemoryContextSwitchTo(caller);
	interest.reason = REASON_UPSTREAM;
	for (int i = 0; i < list_length(edges); i++)
	{
		const LineageEdge *edge = list_nth(edges, i);

		if (edge->kind != EDGE_TABLE)
			continue;
		queue_node(coverage, edge->from_id, interest);
		queue_producer(coverage, edge, interest);
	}
	scratch_reset(coverage->edge_context);

	for (lookup_start(links, Int64GetDatum(id)); lookup_next(links);)
	{
		if (links->nulls[LINK_FORMER_NAME])
			queue_node(coverage, DatumGetInt64(links->values[LINK_FROM_ID]),
					   until_link_ended(links, interest));
	}
}

/*
 * Return the different values of an indexed column that begin with a prefix, but at most one more
 * than can be visited.  Each takes one descent of the index, however many rows have it.
 */
static List *
values_with_prefix(const char *table, const char *index, const char *column, const char *prefix)
{
	const char *const columns[] = {column, NULL};
	const char *start = prefix;
	List *values = NIL;
	Lookup rows;

	lookup_init_from(&rows, table, index, 1, columns);
	while (list_length(values) <= MAX_INBOX_SOURCES &&
		   lookup_find(&rows, CStringGetTextDatum(start)))
	{
		char *value = TextDatumGetCString(rows.values[0]);

		if (!starts_with(value, prefix))
			break;
		values = lappend(values, value);
		start = psprintf("%s\1", value);
	}
	lookup_close(&rows);
	return values;
}

static bool
sees_whole_space(const Coverage *coverage, const char *space)
{
	return caller_access_level(&coverage->caller, space) >= LEVEL_DISCOVER;
}

/* Queue the granted datasets, or else spaces, of a space, so that no hidden event is read. */
static void
queue_granted_inside(Coverage *coverage, const Visit *space, bool datasets)
{
	const char *prefix = prefix_inside(space->ref, datasets);
	List *granted = caller_granted_refs(&coverage->caller, !datasets);

	for (int i = 0; i < list_length(granted); i++)
	{
		if (starts_with(list_nth(granted, i), prefix))
			queue_visit(coverage, list_nth(granted, i), space->interest);
		else
			pfree(list_nth(granted, i));
	}
	list_free(granted);
}

static void
add_space_streams(Coverage *coverage, const Visit *space)
{
	List *spaces;

	if (!sees_whole_space(coverage, space->ref))
	{
		streams_add(coverage->streams, STREAM_SUBJECT, space->ref, space->interest);
		queue_granted_inside(coverage, space, false);
		queue_granted_inside(coverage, space, true);
		return;
	}
	spaces = values_with_prefix("event", "event_space", "space", prefix_inside(space->ref, false));
	spaces = lcons(unconstify(char *, space->ref), spaces);
	for (int i = 0; i < list_length(spaces) && may_visit(coverage); i++)
	{
		streams_add(coverage->streams, STREAM_SPACE, list_nth(spaces, i), space->interest);
		streams_add(coverage->streams, STREAM_NEW_SPACE, list_nth(spaces, i), space->interest);
	}
}

/* A file has no events, but a walk passes through it. */
static void
make_one_visit(Coverage *coverage, Visit *visit)
{
	const char *connection = ref_parse(visit->ref).connection;

	if (connection != NULL)
		streams_add(coverage->streams, STREAM_IN_BULK, connection, visit->interest);
	if (names_space(visit->ref))
		add_space_streams(coverage, visit);
	else if (ref_names_dataset(visit->ref))
	{
		streams_add(coverage->streams, STREAM_SUBJECT, visit->ref, visit->interest);
		streams_add(coverage->streams, STREAM_NEW_NAME, visit->ref, visit->interest);
	}
	queue_former_names(coverage, visit->ref, visit->interest);

	if (!visit->interest.follows_upstream)
		return;
	if (visit->interest.reason == REASON_WATCHED)
		coverage->roots = lappend(coverage->roots, visit);
	else
		queue_sources(coverage, visit->ref, visit->interest);
}

/* Make the queued visits, and those that they queue, nearest first. */
static void
make_visits(Coverage *coverage)
{
	for (int i = 0; i < list_length(coverage->queue); i++)
		make_one_visit(coverage, list_nth(coverage->queue, i));
	list_free(coverage->queue);
	coverage->queue = NIL;
}

/*
 * Queue what feeds the datasets of a space.  Those datasets have the space's streams already, so
 * they are marked as covered, and get none of their own where they feed each other.
 */
static void
queue_sources_of_space(Coverage *coverage, Visit *space)
{
	List *datasets = values_with_prefix("lineage_node", "lineage_node_ref", "ref",
										prefix_inside(space->ref, true));

	for (int i = 0; i < list_length(datasets); i++)
	{
		const char *ref = list_nth(datasets, i);

		map_put(coverage->covered, ref, lappend(map_get(coverage->covered, ref), &space->interest));
	}
	for (int i = 0; i < list_length(datasets) && may_visit(coverage); i++)
		queue_sources(coverage, list_nth(datasets, i), space->interest);
}

static void
follow_upstream(Coverage *coverage, Visit *root)
{
	if (!names_space(root->ref))
		queue_sources(coverage, root->ref, root->interest);
	else if (sees_whole_space(coverage, root->ref))
		queue_sources_of_space(coverage, root);
	make_visits(coverage);
}

static void
queue_assets(Coverage *coverage, const char *product, Interest interest)
{
	Curation *curation = curation_of(&coverage->caller, product, "", DT_NOEND);
	List *assets = list_of_jsonb(curation_value(curation, "", ASPECT(ASSETS)));

	for (int i = 0; i < list_length(assets); i++)
	{
		const char *dataset = ref_without_column(member_string(list_nth(assets, i), "ref"));

		if (ref_names_dataset(dataset))
			queue_visit(coverage, dataset, interest);
	}
}

static TypeSet
types_of_watch(const EventStreams *streams, SqlRow watch)
{
	TypeSet types = 0;
	const char **names;
	int count;

	if (row_is_null(watch, WATCH_TYPES))
		return ALL_TYPES;
	names = text_array_elements(row_datum(watch, WATCH_TYPES), &count);
	for (int i = 0; i < count; i++)
		types |= streams_type(streams, names[i]);
	return types;
}

static void
cover_watch(Coverage *coverage, SqlRow watch)
{
	const char *ref = row_text(watch, WATCH_REF);
	Interest interest = {.types = types_of_watch(coverage->streams, watch),
						 .first = row_int8(watch, WATCH_FIRST_CURSOR),
						 .last = PG_INT64_MAX,
						 .reason = REASON_WATCHED,
						 .follows_upstream = row_bool(watch, WATCH_UPSTREAM) && provider_is_on(),
						 .watch = ref};

	if (!caller_can_see_ref(&coverage->caller, ref))
	{
		interest.watch = NULL;
		queue_former_names(coverage, ref, interest);
	}
	else if (names_space(ref) || ref_names_dataset(ref))
		queue_visit(coverage, ref, interest);
	else
	{
		streams_add(coverage->streams, STREAM_SUBJECT, ref, interest);
		if (provider_is_on() && !coverage->is_truncated)
			queue_assets(coverage, ref, interest);
	}
	make_visits(coverage);
}

/*
 * The oldest watches come first, because their visits cover those of the later ones.  All that is
 * watched directly comes before anything upstream, so that it is the last to be left out.
 */
bool
coverage_add_streams(EventStreams *streams)
{
	SqlRows watches = sql_read("SELECT ref, types, upstream, first_cursor "
							   "FROM catalog_store.own_watch ORDER BY first_cursor, id");
	Coverage coverage = {.streams = streams,
						 .caller = caller_load(),
						 .covered = map_create(),
						 .graph = graph_open(),
						 .edge_context = AllocSetContextCreate(
							 CurrentMemoryContext, "catalog edges", ALLOCSET_DEFAULT_SIZES)};

	lookup_init(&coverage.past_links, "past_link", "past_link_pkey", 1, link_columns);
	lookup_init(&coverage.pipelines, "pipeline_run", "pipeline_run_script", 1, pipeline_columns);
	for (int64 i = 0; i < watches.count; i++)
		cover_watch(&coverage, sql_row(watches, i));
	for (int i = 0; i < list_length(coverage.roots) && !coverage.is_truncated; i++)
		follow_upstream(&coverage, list_nth(coverage.roots, i));

	lookup_close(&coverage.past_links);
	lookup_close(&coverage.pipelines);
	graph_close(coverage.graph);
	return !coverage.is_truncated;
}
