/*
 * listing.c
 *		The SQL function catalog_lineage(), which follows the lineage graph from a dataset, a
 *		column or a file, and returns one row for each edge that it reaches.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "db/provider.h"
#include "json/arguments.h"
#include "lineage/walk.h"

#define BOTH_DIRECTIONS 2 /* the index of "both" in direction_names */
#define WALK_BLOCK_BYTES ((Size) 2 * MEBIBYTE)

/* A text value that is reused for each row, to save an allocation.  It fits any reference. */
typedef struct TextBuffer
{
	int32 header;
	char bytes[MAX_REF_BYTES];
} TextBuffer;

/* Copy a string into the buffer, and return that as a text or mcp_ref. */
static Datum
text_in_buffer(TextBuffer *buffer, const char *string)
{
	size_t length = strnlen(string, MAX_REF_BYTES);

	SET_VARSIZE(buffer, VARHDRSZ + length);
	memcpy(buffer->bytes, string, length);
	return PointerGetDatum(buffer);
}

static void
return_edges(const ReturnSetInfo *result, const LineageWalk *walk, WalkDirection direction)
{
	Datum direction_name = CStringGetTextDatum(direction_names[direction]);
	/* One buffer for each text column that differs from row to row. */
	TextBuffer *buffers = palloc(5 * sizeof(TextBuffer));

	for (int i = 0; i < list_length(walk->edges[direction]); i++)
	{
		const WalkedEdge *walked = list_nth(walk->edges[direction], i);
		Datum values[] = {direction_name,
						  Int32GetDatum(walked->hops),
						  text_in_buffer(&buffers[0], walked->from->ref),
						  text_in_buffer(&buffers[1], walked->to->ref),
						  text_in_buffer(&buffers[2], walked->edge->origin),
						  text_in_buffer(&buffers[3], walked->edge->recorded_by),
						  TimestampTzGetDatum(walked->edge->last_seen_at),
						  text_in_buffer(&buffers[4], edge_kind_names[walked->edge->kind]),
						  BoolGetDatum(walk->truncated)};
		bool nulls[lengthof(values)] = {0};

		tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
	}
}

PG_FUNCTION_INFO_V1(catalog_lineage);
Datum
catalog_lineage(PG_FUNCTION_ARGS)
{
	const char *ref = required_text_argument(fcinfo, 0, "ref");
	int wanted =
		choose(required_text_argument(fcinfo, 1, "direction"), direction_names, "direction");
	int max_hops = PG_ARGISNULL(2) ? 0 : PG_GETARG_INT32(2);
	Caller caller = caller_load();
	LineageWalk walk = {.caller = &caller, .max_edges = MAX_WALKED_EDGES};
	MemoryContext context;
	GraphNode *start;

	if (max_hops < 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("max_hops must be at least 1"));

	/*
	 * Use large blocks: malloc retains one for the next walk, whereas it would return many small
	 * ones to the system.
	 */
	context = AllocSetContextCreate(CurrentMemoryContext, "catalog walk", 0, WALK_BLOCK_BYTES,
									WALK_BLOCK_BYTES);
	MemoryContextSwitchTo(context);
	walk.graph = graph_open();
	start = walk_start(walk.graph, &caller, ref);
	for (WalkDirection direction = UPSTREAM; direction <= DOWNSTREAM; direction++)
	{
		if ((wanted == BOTH_DIRECTIONS || wanted == (int) direction) && provider_is_on())
			walk_from(&walk, start, direction, max_hops);
	}
	graph_close(walk.graph);

	InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
	return_edges((ReturnSetInfo *) fcinfo->resultinfo, &walk, UPSTREAM);
	return_edges((ReturnSetInfo *) fcinfo->resultinfo, &walk, DOWNSTREAM);
	scratch_end(context);
	return (Datum) 0;
}

/* Return false if catalog.semantic_provider is noop, which makes all lineage read as empty. */
PG_FUNCTION_INFO_V1(catalog_lineage_is_on);
Datum
catalog_lineage_is_on(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(provider_is_on());
}
