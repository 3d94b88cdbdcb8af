/*
 * notifier.c
 *		Loading a notifier from its table.
 */
#include "postgres.h"

#include "db/sql.h"
#include "json/jsonb_build.h"
#include "json/jsonb_values.h"
#include "notify/notifier.h"

Notifier *
notifier_load(int32 id)
{
	SqlRows rows = sql_exec(
		"SELECT name, created_at, format = 'slack', filters, timeout_ms, "
		"  (SELECT role_oid FROM catalog_store.live_principal p WHERE p.id = n.principal_id), "
		"  role_name, cursor, last_cursor, "
		"  (SELECT coalesce(string_agg(piece, '' ORDER BY position), '{}') "
		"   FROM catalog_store.secret WHERE connection_id = $2) "
		"FROM catalog_store.notifier n WHERE id = $1",
		arg_int4(id), arg_int4(SECRETS_OF_NOTIFIER(id)));
	Notifier *notifier;
	Jsonb *secrets;
	SqlRow row;

	if (rows.count == 0)
		return NULL;
	row = sql_row(rows, 0);
	secrets = jsonb_of_text(row_text(row, 9));
	notifier = palloc(sizeof(Notifier));
	*notifier = (Notifier){.id = id,
						   .name = row_text(row, 0),
						   .created_at = row_int8(row, 1),
						   .is_slack = row_bool(row, 2),
						   .filters = row_jsonb(row, 3),
						   .timeout_ms = row_int4(row, 4),
						   .role = DatumGetObjectId(row_datum(row, 5)),
						   .role_name = row_text(row, 6),
						   .cursor = row_int8(row, 7),
						   .last_cursor = row_int8(row, 8),
						   .url = member_string(secrets, "url"),
						   .signing_key = member_string(secrets, "signing_key")};
	return notifier;
}

const char *
notifier_obstacle(const Notifier *notifier)
{
	if (!OidIsValid(notifier->role))
		return psprintf("the role \"%s\" that it runs as has lapsed: it was dropped or renamed",
						notifier->role_name);
	if (notifier->url == NULL)
		return "its address was left out of the dump that was restored: drop it and add it again";
	return NULL;
}
