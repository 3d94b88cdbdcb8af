/*
 * message.c
 *		The messages that a notifier posts, as JSON or for Slack.
 *
 * A message holds a batch: as many of the next events as fit its format, and at least one.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "utils/timestamp.h"

#include "authz/caller.h"
#include "db/sql.h"
#include "json/jsonb_build.h"
#include "net/waiting.h"
#include "notify/message.h"
#include "notify/signature.h"
#include "notify/slack.h"

#define MAX_BATCH_EVENTS 100

/* Many web frameworks refuse a body of more than 100 kB unless they are told otherwise. */
#define MAX_BATCH_BYTES 65536

typedef struct EventRead
{
	const Notifier *notifier;
	SqlRows rows; /* each has a cursor, a time, and the event as JSON or as a sentence */
} EventRead;

static void
read_events(void *argument)
{
	EventRead *read = argument;

	read->rows = sql_exec("SELECT * FROM catalog_store.notifier_items($1, $2, $3, $4)",
						  arg_int8(read->notifier->cursor), arg_int4(MAX_BATCH_EVENTS),
						  arg_jsonb(read->notifier->filters), arg_bool(read->notifier->is_slack));
}

/* "events" is the elements of a JSON array, as text. */
static const char *
json_body(const Notifier *notifier, const char *type, TimestampTz time, const char *events)
{
	JsonbBuilder out = build_document();

	build_string(&out, "type", type);
	build_time(&out, "timestamp", time);
	build_string(&out, "notifier", notifier->name);
	build_jsonb(&out, "events", jsonb_of_text(psprintf("[%s]", events)));
	return JsonbToCString(NULL, &build_finish(&out)->root, 0);
}

NotifierMessage
message_of_next_events(const Notifier *notifier)
{
	size_t limit = notifier->is_slack ? MAX_SLACK_TEXT_BYTES : MAX_BATCH_BYTES;
	EventRead read = {.notifier = notifier};
	NotifierMessage message = {0};
	TimestampTz last_at = 0;
	StringInfoData items;

	Assert(OidIsValid(notifier->role));
	caller_run_as(notifier->role, read_events, &read);
	initStringInfo(&items);
	for (int64 i = 0; i < read.rows.count; i++)
	{
		SqlRow row = sql_row(read.rows, i);
		int64 cursor = row_int8(row, 0);
		const char *item = notifier->is_slack ? slack_line(row_text(row, 2)) : row_text(row, 2);
		bool ends_repeated_batch =
			message.first_cursor <= notifier->last_cursor && cursor > notifier->last_cursor;

		if (i == 0)
			message.first_cursor = cursor;
		else if (ends_repeated_batch || items.len + 1 + strlen(item) > limit)
			break;
		else
			appendStringInfoChar(&items, notifier->is_slack ? '\n' : ',');
		appendStringInfoString(&items, item);
		message.last_cursor = cursor;
		last_at = row_int8(row, 1);
	}
	if (read.rows.count > 0)
		message.body = notifier->is_slack
						   ? slack_body(items.data)
						   : json_body(notifier, "catalog.events", last_at, items.data);
	return message;
}

NotifierMessage
message_for_test(const Notifier *notifier)
{
	const char *sentence = psprintf("This is a test of the notifier \"%s\".", notifier->name);

	return (NotifierMessage){.body = notifier->is_slack ? slack_body(slack_line(sentence))
														: json_body(notifier, "catalog.test",
																	GetCurrentTimestamp(), "")};
}

HttpClient *
message_post(const Notifier *notifier, const NotifierMessage *message, HttpGroup *group)
{
	/* Two messages can have the same text, so their ids also depend on this. */
	const char *identity =
		psprintf("%d " INT64_FORMAT " " INT64_FORMAT, notifier->id, notifier->created_at,
				 message->last_cursor != 0 ? message->last_cursor : GetCurrentTimestamp());
	List *headers = signature_headers(notifier->signing_key, identity, message->body);
	HttpClient *client = http_open(&(HttpOptions){
		.base_url = notifier->url, .connect_timeout_ms = notifier->timeout_ms, .group = group});

	http_start(client, &(HttpRequest){.method = "POST",
									  .url = notifier->url,
									  .headers = lappend(headers, "Content-Type: application/json"),
									  .body = message->body,
									  .deadline = deadline_after(notifier->timeout_ms)});
	return client;
}
