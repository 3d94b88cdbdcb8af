/*
 * audit.c
 *		Recording administrative actions, and letting background work start after the first write.
 */
#include "postgres.h"

#include "audit/audit.h"
#include "authz/cache.h"
#include "authz/caller.h"
#include "authz/token.h"
#include "db/sql.h"
#include "jobs/wakeup.h"
#include "json/arguments.h"

void
audit_note_write(void)
{
	if (sql_exec("INSERT INTO catalog_store.activation (awaits_resume) "
				 "SELECT catalog_store.awaits_resume() "
				 "WHERE NOT EXISTS (SELECT FROM catalog_store.activation) ON CONFLICT DO NOTHING")
			.count > 0)
		wakeup_at_commit();
}

void
audit_record(const char *action, const char *object, Jsonb *before, Jsonb *after)
{
	/* This comes first, because an audit row in a catalog that is not activated means a restore. */
	audit_note_write();
	sql_exec("INSERT INTO catalog_store.audit (actor, action, object, before, after, token_name) "
			 "VALUES ($1, $2, $3, $4, $5, $6)",
			 arg_text(caller_name()), arg_text(action), arg_text(object), arg_jsonb(before),
			 arg_jsonb(after), arg_text(token_acting_name()));
	rights_invalidate();
	wakeup_at_commit();
}

/* audit_record(), for functions that are written in SQL. */
PG_FUNCTION_INFO_V1(catalog_store_audit_record);
Datum
catalog_store_audit_record(PG_FUNCTION_ARGS)
{
	audit_record(optional_text_argument(fcinfo, 0), optional_text_argument(fcinfo, 1),
				 PG_ARGISNULL(2) ? NULL : PG_GETARG_JSONB_P(2),
				 PG_ARGISNULL(3) ? NULL : PG_GETARG_JSONB_P(3));
	PG_RETURN_VOID();
}
