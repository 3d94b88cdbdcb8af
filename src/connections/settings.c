/*
 * settings.c
 *		catalog_update_settings: the scan interval, the exclusions and the retention.
 *
 * The exclusions are the paths that a connection's scans leave out, and the retention says how long
 * some kinds of record are kept. Unlike the catalog.* configuration parameters, these settings are
 * stored in tables.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "authz/caller.h"
#include "base/limits.h"
#include "connections/exclusions.h"
#include "connections/store.h"
#include "db/locks.h"
#include "db/sql.h"
#include "json/arguments.h"
#include "text/duration.h"

/* Store the time between scheduled scans, as written and as an interval. A JSON null deletes it. */
static void
set_interval(const JsonbValue *value)
{
	const char *written;
	int64 milliseconds;

	sql_exec("DELETE FROM catalog_store.scan_interval");
	if (value->type == jbvNull)
		return;

	written = value_as_string(value, "scan_interval");
	milliseconds = duration_parse(written, "scan_interval", 5 * MINUTE_MS, 3650 * DAY_MS);
	sql_exec("INSERT INTO catalog_store.scan_interval (written, duration) "
			 "VALUES ($1, $2 * interval '1 millisecond')",
			 arg_text(written), arg_int8(milliseconds));
}

static void
set_exclusions_of(const JsonbMember *member)
{
	const Connection *connection;
	const char *list =
		member->value.type == jbvNull ? "" : value_as_string(&member->value, member->key);

	connection_lock(member->key);
	connection = connection_require(member->key);
	if (strlen(list) > MAX_EXCLUSIONS_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the exclusions of \"%s\" are longer than %d bytes", connection->name,
					   MAX_EXCLUSIONS_BYTES));
	if (exclusions_parse(connection->source, list).count == 0)
		list = NULL;
	else if (connection->source->list == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("connection \"%s\" is never scanned, so it takes no exclusions",
					   connection->name));
	sql_exec("UPDATE catalog_store.connection SET exclusions = $2 WHERE id = $1",
			 arg_int4(connection->id), arg_text(list));
}

static void
set_exclusions(const JsonbValue *value)
{
	List *members;

	if (value->type == jbvNull)
	{
		sql_exec("UPDATE catalog_store.connection SET exclusions = NULL "
				 "WHERE exclusions IS NOT NULL");
		return;
	}
	members = object_members(value_as_object(value, "exclusions"));
	for (int i = 0; i < list_length(members); i++)
		set_exclusions_of(list_nth(members, i));
}

/* sql/install/operations/retention.sql deletes each of these kinds of record. */
static void
set_retention_of(const JsonbMember *member)
{
	static const char *const kinds[] = {"audit",		   "insights",	 "memories",
										"access_requests", "tokens",	 "imports",
										"events",		   "deliveries", NULL};
	const char *kind = kinds[choose(member->key, kinds, "kind of record")];
	const char *written;

	sql_exec("DELETE FROM catalog_store.retention WHERE name = $1", arg_text(kind));
	if (member->value.type == jbvNull)
		return;

	written = value_as_string(&member->value, kind);
	sql_exec("INSERT INTO catalog_store.retention (name, written, duration) "
			 "VALUES ($1, $2, $3 * interval '1 millisecond')",
			 arg_text(kind), arg_text(written),
			 arg_int8(duration_parse(written, kind, DAY_MS, 36500 * DAY_MS)));
}

static void
set_retention(const JsonbValue *value)
{
	List *members;

	if (value->type == jbvNull)
	{
		sql_exec("DELETE FROM catalog_store.retention");
		return;
	}
	members = object_members(value_as_object(value, "retention"));
	for (int i = 0; i < list_length(members); i++)
		set_retention_of(list_nth(members, i));
}

static Jsonb *
current_settings(void)
{
	return row_jsonb(sql_row(sql_exec("SELECT catalog_store.settings()"), 0), 0);
}

PG_FUNCTION_INFO_V1(catalog_update_settings);
Datum
catalog_update_settings(PG_FUNCTION_ARGS)
{
	static const char *const names[] = {"scan_interval", "exclusions", "retention", NULL};
	static void (*const setters[])(const JsonbValue *) = {set_interval, set_exclusions,
														  set_retention};
	List *members;
	Jsonb *before;
	Jsonb *after;

	caller_require_admin("change the settings");
	members = object_members(&object_argument(fcinfo, 0, "settings")->root);

	lock_wait(LOCK_ADMINISTRATION, 0);
	before = current_settings();
	for (int i = 0; i < list_length(members); i++)
	{
		const JsonbMember *member = list_nth(members, i);

		setters[choose(member->key, names, "setting")](&member->value);
	}
	after = current_settings();
	audit_record("update_settings", NULL, before, after);
	PG_RETURN_JSONB_P(after);
}
