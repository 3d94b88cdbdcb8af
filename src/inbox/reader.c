/*
 * reader.c
 *		Reading the caller's inbox, in the order of its cursors.
 *
 * The streams (streams.h) give the cursors of the events that may belong to it.  One statement then
 * reads a batch of those, and leaves out the events that are hidden or no longer wait.
 */
#include "postgres.h"

#include "funcapi.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "db/identity.h"
#include "inbox/coverage.h"
#include "inbox/reader.h"
#include "json/jsonb_build.h"

/* A batch begins with about the size of a page, and then doubles. */
#define FIRST_BATCH 32
#define LARGEST_BATCH 1024

/*
 * Up to this many requests or insights of a kind get a stream each.  An administrator's limit is
 * lower, because none of the other events of that type is hidden, and so they are seldom skipped.
 */
#define FEW_WAITING 1000
#define FEW_WAITING_FOR_ADMIN 50

struct InboxReader
{
	EventStreams *streams;
	int64 last_read; /* the cursor up to which the caller has marked it as read */
	bool is_complete;
	MemoryContext batch_context;
	int batch_size; /* of the next batch; 0 if there is none */
	SqlRows batch;
	int64 next_row;
};

/* Requests or insights that are in an inbox without a watch. */
typedef struct WaitingKind
{
	const char *type; /* of their events */
	StreamKind stream;
	const char *keys_sql; /* gives their keys in that stream, at most $1 */
} WaitingKind;

/* clang-format off */
static const WaitingKind waiting_kinds[] = {
	{"access.requested", STREAM_REQUEST,
	 "SELECT ref FROM catalog.access_requests "
	 "WHERE status = 'pending' AND can_decide AND (SELECT catalog.caller_manages()) LIMIT $1"},
	{"access.decided", STREAM_REQUEST,
	 "SELECT ref FROM catalog_store.access_request "
	 "WHERE principal_id = ANY (catalog.caller_as_author()) AND status <> 'pending' LIMIT $1"},
	{"insight.captured", STREAM_SUBJECT,
	 "SELECT ref FROM catalog.insights WHERE status = 'pending' AND may_review "
	 "AND (SELECT catalog.caller_may('curate', 'mcp:tag:any')) LIMIT $1"}};

/* $1 has the cursors, $2 their reasons and $3 their watches.  Those up to $4 have been read. */
static const char *const batch_sql =
	"SELECT e.cursor, e.at, e.type, e.ref, e.actor, e.breaking, e.detail, e.connection, e.subject, "
	"  r.why, e.cursor <= $4, catalog_store.ref_bound(c.watch) "
	"FROM unnest($1::bigint[], $2, $3) WITH ORDINALITY AS c (cursor, why, watch, position), "
	"  LATERAL (SELECT * FROM catalog_store.shown_event WHERE cursor = c.cursor OFFSET 0) e, "
	"  LATERAL (SELECT coalesce(CASE WHEN e.detail ?| '{request_id,insight_id}' "
	"                                THEN catalog_store.why_it_waits(e.type, e.detail) END, c.why) "
	"           OFFSET 0) AS r (why) "
	"WHERE r.why IS NOT NULL ORDER BY c.position";

static const char *const reason_names[] = {
	[REASON_WATCHED] = "watched", [REASON_UPSTREAM] = "upstream", [REASON_MAY_WAIT] = NULL};
/* clang-format on */

/*
 * A few are looked up one by one, however old they are.  If there are many, it is cheaper to read
 * all the events of their type, because a page of those that wait is soon found.
 */
static void
add_waiting_streams(EventStreams *streams, const WaitingKind *kind, int few)
{
	SqlRows keys = sql_read(kind->keys_sql, arg_int8(few + 1));
	Interest interest = {.types = streams_type(streams, kind->type),
						 .last = PG_INT64_MAX,
						 .reason = REASON_MAY_WAIT};

	if (keys.count > few)
		streams_add(streams, STREAM_TYPE, kind->type, interest);
	for (int64 i = 0; i < keys.count && keys.count <= few; i++)
		streams_add(streams, kind->stream, row_text(sql_row(keys, i), 0), interest);
}

/* Become the extension's owner.  No statement here runs long enough to be worth compiling. */
static SavedIdentity
enter_store(void)
{
	SavedIdentity identity = identity_enter(extension_owner());

	identity_set("jit", "off");
	return identity;
}

static InboxReader *
open_reader(InboxQuery query)
{
	InboxReader *reader = palloc0(sizeof(InboxReader));
	SavedIdentity identity = enter_store();
	SqlRow caller =
		sql_row(sql_read("SELECT catalog_store.last_read_cursor(), catalog.caller_is_admin()"), 0);
	int few = row_bool(caller, 1) ? FEW_WAITING_FOR_ADMIN : FEW_WAITING;

	reader->last_read = row_int8(caller, 0);
	if (query.skips_read)
		query.range.first = Max(query.range.first, reader->last_read + 1);
	if (query.skips_unread)
		query.range.last = Min(query.range.last, reader->last_read);

	reader->streams = streams_create(query.range);
	reader->is_complete = coverage_add_streams(reader->streams);
	for (size_t i = 0; i < lengthof(waiting_kinds); i++)
		add_waiting_streams(reader->streams, &waiting_kinds[i], few);
	identity_leave(identity);

	reader->batch_size = FIRST_BATCH;
	reader->batch_context =
		AllocSetContextCreate(CurrentMemoryContext, "catalog inbox", ALLOCSET_DEFAULT_SIZES);
	return reader;
}

InboxReader *
inbox_open(InboxQuery query)
{
	InboxReader *reader = open_reader(query);

	if (!reader->is_complete)
		ereport(WARNING, errmsg("the inbox is incomplete"),
				errdetail("Your watches cover more than %d datasets, and the events of the others "
						  "are left out.",
						  MAX_INBOX_SOURCES),
				errhint("Watch less, or without \"upstream\"."));
	return reader;
}

static void
read_batch(InboxReader *reader)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->batch_context);
	List *cursors = NIL;
	List *reasons = NIL;
	List *watches = NIL;
	const Interest *interest;
	SavedIdentity identity;
	int64 cursor;

	scratch_reset(reader->batch_context);
	while (list_length(cursors) < reader->batch_size &&
		   (interest = streams_next(reader->streams, &cursor)) != NULL)
	{
		cursors = lappend(cursors, psprintf(INT64_FORMAT, cursor));
		reasons = lappend(reasons, unconstify(char *, reason_names[interest->reason]));
		watches = lappend(watches, unconstify(char *, interest->watch));
	}
	streams_pause(reader->streams);
	reader->batch_size =
		list_length(cursors) < reader->batch_size ? 0 : Min(2 * reader->batch_size, LARGEST_BATCH);

	identity = enter_store();
	reader->batch =
		sql_read(batch_sql, arg_datum(TEXTARRAYOID, text_array_of_list(cursors)),
				 arg_datum(TEXTARRAYOID, text_array_of_list(reasons)),
				 arg_datum(TEXTARRAYOID, text_array_of_list(watches)), arg_int8(reader->last_read));
	reader->next_row = 0;
	identity_leave(identity);
	MemoryContextSwitchTo(caller);
}

bool
inbox_next(InboxReader *reader, SqlRow *row)
{
	while (reader->next_row == reader->batch.count)
	{
		if (reader->batch_size == 0)
			return false;
		read_batch(reader);
	}
	*row = sql_row(reader->batch, reader->next_row++);
	return true;
}

/* This reads the whole inbox.  The planner normally puts ordered_scan.c in its place. */
PG_FUNCTION_INFO_V1(catalog_inbox_rows);
Datum
catalog_inbox_rows(PG_FUNCTION_ARGS)
{
	const ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;
	InboxReader *reader;
	SqlRow row;

	InitMaterializedSRF(fcinfo, 0);
	for (reader = inbox_open(WHOLE_INBOX); inbox_next(reader, &row);)
		tuplestore_puttuple(result->setResult, row.tuple);
	return (Datum) 0;
}

PG_FUNCTION_INFO_V1(catalog_unread);
Datum
catalog_unread(PG_FUNCTION_ARGS)
{
	InboxReader *reader = open_reader((InboxQuery){.range = WHOLE_INBOX.range, .skips_read = true});
	JsonbBuilder out = build_document();
	int count = 0;
	SqlRow row;

	while (count <= MAX_COUNTED_UNREAD && inbox_next(reader, &row))
		count++;
	build_int(&out, "unread", Min(count, MAX_COUNTED_UNREAD));
	build_bool(&out, "more", count > MAX_COUNTED_UNREAD);
	build_bool(&out, "incomplete", !reader->is_complete);
	PG_RETURN_JSONB_P(build_finish(&out));
}
