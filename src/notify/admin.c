/*
 * admin.c
 *		catalog_add_notifier, catalog_drop_notifier and catalog_test_notifier.
 */
#include "postgres.h"

#include "access/xact.h"

#include "audit/audit.h"
#include "authz/caller.h"
#include "base/limits.h"
#include "base/scratch.h"
#include "connections/log_guard.h"
#include "connections/options.h"
#include "connections/store.h"
#include "db/sql.h"
#include "jobs/wakeup.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "json/jsonb_values.h"
#include "notify/message.h"
#include "notify/signature.h"
#include "text/duration.h"
#include "text/utf8.h"

#define DEFAULT_TIMEOUT_MS (15 * SECOND_MS)

/* The options from FIRST_FILTER on are the filters of catalog_events_since. */
enum
{
	OPTION_FORMAT,
	OPTION_AS,
	OPTION_TIMEOUT,
	OPTION_CURSOR,
	FIRST_FILTER
};
static const char *const option_names[] = {"format", "as",	  "timeout",  "cursor",		"types",
										   "under",	 "since", "breaking", "connection", NULL};

typedef struct NotifierOptions
{
	const char *format;
	const char *role;
	int32 timeout_ms;
	Jsonb *filters;
	int64 cursor;
} NotifierOptions;

/* A notifier starts at the log's end, unless its options ask for earlier events. */
static int64
starting_cursor(const JsonbValue *given, Jsonb *filters)
{
	SqlRow log = sql_row(sql_exec("SELECT catalog_store.expired_event_cursor(), "
								  "  catalog_store.last_event_cursor(), "
								  "  CASE WHEN is_called THEN last_value ELSE 0 END "
								  "FROM catalog_store.event_cursor"),
						 0);
	int64 expired = row_int8(log, 0);
	int64 fallback = object_get(&filters->root, "since") != NULL ? 0 : row_int8(log, 1);
	int64 cursor = option_count(given, "cursor", fallback, row_int8(log, 2));

	if (cursor > 0 && cursor < expired)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the events up to cursor " INT64_FORMAT " have been deleted", expired),
				errhint("Give the cursor 0 to start from the oldest event that is kept."));
	return Max(cursor, expired);
}

/* With a mistyped name, a notifier would post nothing and still look healthy. */
static void
require_connection(const char *name)
{
	if (name != NULL &&
		sql_exec("SELECT FROM catalog_store.connection WHERE name = $1", arg_text(name)).count == 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("connection \"%s\" does not exist", name));
}

static NotifierOptions
read_options(Jsonb *given)
{
	static const char *const formats[] = {"json", "slack", NULL};
	JsonbValue values[lengthof(option_names)];
	JsonbBuilder filters = build_document();
	NotifierOptions options;
	const char *format;
	const char *role;
	const char *timeout;

	object_read(&given->root, option_names, values, "notifier option");
	format = option_string(&values[OPTION_FORMAT], "format");
	role = option_string(&values[OPTION_AS], "as");
	timeout = option_string(&values[OPTION_TIMEOUT], "timeout");
	for (int i = FIRST_FILTER; option_names[i] != NULL; i++)
	{
		if (values[i].type != jbvNull)
			build_value(&filters, option_names[i], &values[i]);
	}

	options.format = formats[format != NULL ? choose(format, formats, "format") : 0];
	options.role = role != NULL ? role : caller_name();
	options.timeout_ms =
		(int32) (timeout != NULL ? duration_parse(timeout, "timeout", SECOND_MS, MINUTE_MS)
								 : DEFAULT_TIMEOUT_MS);
	options.filters = row_jsonb(sql_row(sql_exec("SELECT catalog_store.event_filters($1)",
												 arg_jsonb(build_finish(&filters))),
										0),
								0);
	require_connection(member_string(options.filters, "connection"));
	options.cursor = starting_cursor(&values[OPTION_CURSOR], options.filters);
	return options;
}

/* Return the signing key, or NULL if none is given. */
static const char *
read_signing_key(Jsonb *secrets)
{
	static const char *const names[] = {"signing_key", NULL};
	JsonbValue value;
	const char *key;

	object_read(&secrets->root, names, &value, "notifier secret");
	key = option_string(&value, "signing_key");
	if (key != NULL)
		signature_check_key(key);
	return key;
}

static void
require_at_most(size_t bytes, int limit, const char *what)
{
	if (bytes > (size_t) limit)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"%s\" is longer than %d bytes", what, limit));
}

/* Describe a notifier for a result and for the audit, without its secrets. */
static Jsonb *
summary(int32 id)
{
	SqlRows rows = sql_exec("SELECT jsonb_build_object('name', name, 'options', options, "
							"  'format', format, 'role', role_name, 'signed', signed, "
							"  'cursor', cursor) "
							"FROM catalog_store.notifier WHERE id = $1",
							arg_int4(id));

	return row_jsonb(sql_row(rows, 0), 0);
}

static int32
insert_notifier(const char *name, Jsonb *given_options, bool is_signed)
{
	NotifierOptions options = read_options(given_options);
	SqlRows inserted = sql_exec(
		"INSERT INTO catalog_store.notifier "
		"  (name, options, format, filters, timeout_ms, signed, principal_id, role_name, cursor) "
		"VALUES ($1, $2, $3, $4, $5, $6, catalog_store.principal_of($7), $7, $8) "
		"ON CONFLICT (name) DO NOTHING "
		"RETURNING id, (SELECT count(*) FROM catalog_store.notifier)",
		arg_text(name), arg_jsonb(given_options), arg_text(options.format),
		arg_jsonb(options.filters), arg_int4(options.timeout_ms), arg_bool(is_signed),
		arg_text(options.role), arg_int8(options.cursor));

	if (inserted.count == 0)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("notifier \"%s\" already exists", name));
	if (row_int8(sql_row(inserted, 0), 1) >= MAX_NOTIFIERS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("there can be at most %d notifiers", MAX_NOTIFIERS));
	return row_int4(sql_row(inserted, 0), 0);
}

static Datum
add_notifier(FunctionCallInfo fcinfo)
{
	const char *name;
	const char *url;
	const char *key;
	Jsonb *options;
	Jsonb *added;
	int32 id;

	caller_require_admin("add a notifier");
	name = required_text_argument(fcinfo, 0, "name");
	url = required_text_argument(fcinfo, 1, "url");
	options = object_argument(fcinfo, 2, "options");
	key = read_signing_key(object_argument(fcinfo, 3, "secrets"));
	if (*name == '\0' || strlen(name) > MAX_NAME_BYTES || has_control_character(name))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a notifier's name must be one line of 1 to %d bytes", MAX_NAME_BYTES));
	require_at_most(strlen(url), MAX_LINK_BYTES, "url");
	require_at_most(jsonb_size(options).bytes, MAX_OPTION_BYTES, "options");
	connection_check_url(url, "url",
						 "Give a \"signing_key\", with which the receiver can check who posts.");

	/*
	 * Activate the catalog before the notifier's principal is stored.  Otherwise that row could be
	 * taken for one that a restore has brought.
	 */
	audit_note_write();
	id = insert_notifier(name, options, key != NULL);
	secrets_store(SECRETS_OF_NOTIFIER(id), OBJECT_OF("url", url, "signing_key", key));
	added = summary(id);
	audit_record("add_notifier", name, NULL, added);
	PG_RETURN_JSONB_P(added);
}

PG_FUNCTION_INFO_V1(catalog_add_notifier);
Datum
catalog_add_notifier(PG_FUNCTION_ARGS)
{
	return log_guard_call(add_notifier, fcinfo);
}

static const Notifier *
require_notifier(const char *name)
{
	SqlRows rows =
		sql_exec("SELECT id FROM catalog_store.notifier WHERE name = $1", arg_text(name));
	const Notifier *notifier = rows.count > 0 ? notifier_load(row_int4(sql_row(rows, 0), 0)) : NULL;

	if (notifier == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("notifier \"%s\" does not exist", name));
	return notifier;
}

PG_FUNCTION_INFO_V1(catalog_drop_notifier);
Datum
catalog_drop_notifier(PG_FUNCTION_ARGS)
{
	JsonbBuilder out = build_document();
	const char *name;
	Jsonb *before;
	int32 id;

	caller_require_admin("drop a notifier");
	name = required_text_argument(fcinfo, 0, "name");
	sql_exec("SELECT FROM catalog_store.notifier WHERE name = $1 FOR UPDATE", arg_text(name));
	id = require_notifier(name)->id;
	before = summary(id);
	secrets_store(SECRETS_OF_NOTIFIER(id), jsonb_of_text("{}"));
	sql_bulk("DELETE FROM catalog_store.delivery WHERE notifier = $1", arg_text(name));
	sql_exec("DELETE FROM catalog_store.notifier WHERE id = $1", arg_int4(id));
	audit_record("drop_notifier", name, before, NULL);

	build_string(&out, "name", name);
	build_bool(&out, "dropped", true);
	build_jsonb(&out, "cursor", member_of(before, "cursor"));
	PG_RETURN_JSONB_P(build_finish(&out));
}

/* Post a test message, and wait for its outcome. */
static HttpReceipt
post_test(const Notifier *notifier)
{
	HttpReceipt receipt = {.problem = notifier_obstacle(notifier)};
	NotifierMessage message = message_for_test(notifier);
	HttpGroup *group;
	HttpClient *client;

	if (receipt.problem != NULL)
		return receipt;
	group = http_group_open();
	client = message_post(notifier, &message, group);
	while (!http_has_ended(client, &receipt))
		http_group_wait(group, notifier->timeout_ms);
	return receipt;
}

/* The receiver works again, so let a batch that waits go now.  Without one, nothing is failing. */
static void
end_backoff(int32 id)
{
	if (sql_exec("UPDATE catalog_store.notifier "
				 "SET retry_at = NULL, "
				 "  consecutive_failures = CASE WHEN last_cursor IS NULL THEN 0 "
				 "                         ELSE consecutive_failures END, "
				 "  last_error = CASE WHEN last_cursor IS NOT NULL THEN last_error END "
				 "WHERE id = $1 AND consecutive_failures > 0 AND posting_since IS NULL",
				 arg_int4(id))
			.count > 0)
		wakeup_at_commit();
}

PG_FUNCTION_INFO_V1(catalog_test_notifier);
Datum
catalog_test_notifier(PG_FUNCTION_ARGS)
{
	MemoryContext caller = CurrentMemoryContext;
	const Notifier *notifier;
	const char *name;
	MemoryContext scratch;
	HttpReceipt receipt;
	JsonbBuilder out;
	Jsonb *result;

	caller_require_admin("test a notifier");
	name = required_text_argument(fcinfo, 0, "name");
	notifier = require_notifier(name);

	/* Deleting this context closes the connection. */
	scratch = scratch_begin();
	receipt = post_test(notifier);
	MemoryContextSwitchTo(caller);
	if (receipt.problem == NULL && !XactReadOnly)
		end_backoff(notifier->id);

	out = build_document();
	build_string(&out, "notifier", name);
	build_bool(&out, "ok", receipt.problem == NULL);
	if (receipt.status != 0)
		build_int(&out, "status", receipt.status);
	if (receipt.problem != NULL)
		build_string(&out, "error", receipt.problem);
	result = build_finish(&out);
	MemoryContextDelete(scratch);
	PG_RETURN_JSONB_P(result);
}
