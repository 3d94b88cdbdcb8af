/*
 * admin.c
 *		catalog_add_connection and catalog_alter_connection.
 *
 * A connection is one system that the catalog describes, with the options and secrets needed to
 * reach it. options.c checks and merges what the caller gave. This file stores the result and
 * writes the audit record.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"

#include "audit/audit.h"
#include "authz/caller.h"
#include "authz/changes.h"
#include "base/limits.h"
#include "connections/holds.h"
#include "connections/log_guard.h"
#include "connections/options.h"
#include "connections/store.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "text/utf8.h"

/* Whether the connection reads the database in which this extension is installed. */
static bool
is_local(const Connection *connection)
{
	return connection->source->is_local != NULL && connection->source->is_local(connection);
}

/*
 * Return the role with whose rights a local connection reads this database: the option "role",
 * if the caller may become that role, or else the caller.
 */
static const char *
checked_role(const Connection *connection)
{
	const char *name = connection_option(connection, "role");

	if (name == NULL)
		return caller_name();
	if (!compat_can_set_role(caller_role(), get_role_oid(name, false)))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("permission denied to read this database as role \"%s\"", name),
				errdetail("You must be a member of that role."));
	return name;
}

/*
 * Store the role with whose rights a local connection reads, or NULL for a remote connection. The
 * column holds the id of the role's principal, which is the catalog's own record of a role.
 * Returns true if the stored role changed.
 */
static bool
store_role(const Connection *connection, const char *role)
{
	return sql_exec(
			   "UPDATE catalog_store.connection c SET principal_id = p.id "
			   "FROM (SELECT CASE WHEN $2 IS NOT NULL THEN catalog_store.principal_of($2) END) "
			   "  AS p (id) "
			   "WHERE c.id = $1 AND c.principal_id IS DISTINCT FROM p.id",
			   arg_int4(connection->id), arg_text(role))
			   .count > 0;
}

/* Merge the given options and secrets into a connection and store it. Returns its summary. */
static Jsonb *
apply_change(const Connection *before, bool is_new, Jsonb *options, Jsonb *secrets)
{
	ConnectionChange change = connection_merge(before, options, secrets);
	const Connection *after = &change.connection;
	bool names_role = object_has(&options->root, "role");
	JsonbBuilder out = build_document();

	if (is_new || names_role || is_local(before) != is_local(after))
		change.needs_scan |= store_role(after, is_local(after) ? checked_role(after) : NULL);
	if (change.secrets_changed)
		connection_store_secrets(after->id, after->secrets);
	sql_exec("UPDATE catalog_store.connection "
			 "SET options = $2, document = $3, trusted = $4, dropped_at = NULL, "
			 "  revision = revision + $5::integer, "
			 "  revised_at = CASE WHEN $5 THEN clock_timestamp() ELSE revised_at END "
			 "WHERE id = $1",
			 arg_int4(after->id), arg_jsonb(after->options), arg_text(after->document),
			 arg_bool(after->trusted), arg_bool(is_new || change.needs_scan));

	/* Labels follow same_as.  Another connection's option may name one that is added again. */
	if (is_new || object_has(&options->root, "same_as"))
		sql_exec("SELECT catalog_store.follow_labels(all_marked => true)");

	build_members(&out, connection_summary(after->id));
	if (!is_new)
	{
		build_bool(&out, "secrets_changed", change.secrets_changed);
		build_bool(&out, "secrets_cleared", change.secrets_cleared);
	}
	return build_finish(&out);
}

static void
check_name(const char *name)
{
	if (*name == '\0' || strlen(name) > MAX_NAME_BYTES || has_control_character(name))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a connection's name must be one line of 1 to %d bytes", MAX_NAME_BYTES));
}

/*
 * Return the id for a new connection. A dropped connection keeps its row until it is purged, so
 * that row is reused if it has the same name and kind. Otherwise a row is inserted.
 */
static int32
claim_name(const char *name, const Source *source)
{
	const Connection *taken = connection_find(name);

	if (taken == NULL)
	{
		SqlRows inserted = sql_exec(
			"INSERT INTO catalog_store.connection (name, kind, scannable, created_at) "
			"VALUES ($1, $2, $3, clock_timestamp()) ON CONFLICT (name) DO NOTHING RETURNING id",
			arg_text(name), arg_text(source->kind), arg_bool(source->list != NULL));

		if (inserted.count > 0)
		{
			int32 id = row_int4(sql_row(inserted, 0), 0);

			sql_exec("SELECT catalog_store.begin_space_counts($1)", arg_int4(id));
			return id;
		}

		/* A concurrent call added the name while the INSERT waited for it. */
		taken = connection_require(name);
	}

	/* The hold keeps a purge from deleting the row, but it may change until it is locked. */
	connection_hold(taken->id);
	connection_lock(name);
	taken = connection_find(name);
	if (taken == NULL)
		connection_raise_missing(name);
	if (!taken->dropped)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("connection \"%s\" already exists", name),
				errhint("Change it with catalog_alter_connection()."));
	if (taken->source != source)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the name \"%s\" belongs to a dropped %s connection", name, taken->source->kind),
			errhint("Choose another name, or forget that one with catalog_purge()."));
	return taken->id;
}

static Datum
add_connection(FunctionCallInfo fcinfo)
{
	Connection blank = {.options = jsonb_of_text("{}"), .secrets = jsonb_of_text("{}")};
	Jsonb *added;

	caller_require_admin("add a connection");
	blank.name = required_text_argument(fcinfo, 0, "name");
	blank.source = source_of_kind(required_text_argument(fcinfo, 1, "kind"));
	check_name(blank.name);

	rights_begin_change();
	blank.id = claim_name(blank.name, blank.source);
	added = apply_change(&blank, true, object_argument(fcinfo, 2, "options"),
						 object_argument(fcinfo, 3, "secrets"));
	audit_record("add_connection", blank.name, NULL, added);
	PG_RETURN_JSONB_P(added);
}

static Datum
alter_connection(FunctionCallInfo fcinfo)
{
	const char *name;
	const Connection *connection;
	Jsonb *before;
	Jsonb *after;

	caller_require_admin("alter a connection");
	rights_begin_change();
	name = required_text_argument(fcinfo, 0, "name");
	connection_lock(name);
	connection = connection_load(connection_require(name)->id);
	before = connection_summary(connection->id);
	after = apply_change(connection, false, object_argument(fcinfo, 1, "options"),
						 object_argument(fcinfo, 2, "secrets"));
	audit_record("alter_connection", connection->name, before, after);
	PG_RETURN_JSONB_P(after);
}

/* Both functions take secrets, so log_guard_call() keeps a failed call out of the server log. */
PG_FUNCTION_INFO_V1(catalog_add_connection);
Datum
catalog_add_connection(PG_FUNCTION_ARGS)
{
	return log_guard_call(add_connection, fcinfo);
}

PG_FUNCTION_INFO_V1(catalog_alter_connection);
Datum
catalog_alter_connection(PG_FUNCTION_ARGS)
{
	return log_guard_call(alter_connection, fcinfo);
}
