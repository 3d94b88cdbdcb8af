/*
 * past_links.c
 *		Remembering deleted edges and former names, for the inbox.
 *
 * Events get their cursors at the commit.  A link is therefore stored without its last cursor, and
 * the commit fills that in.  Nothing of ours runs at COMMIT PREPARED, so the links of a prepared
 * transaction are closed by a later commit, or by the expiry of old rows.
 */
#include "postgres.h"

#include "access/xact.h"

#include "db/identity.h"
#include "db/sql.h"
#include "lineage/past_links.h"

static bool has_open_links;
static void (*store_events)(void);

void
past_links_set_event_writer(void (*writer)(void))
{
	store_events = writer;
}

static void
close_links(void)
{
	sql_exec("SELECT catalog_store.close_past_links()");
}

static void
at_transaction_end(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT && has_open_links)
	{
		store_events();
		identity_run_commit_step(close_links);
	}
	has_open_links = false;
}

static void
close_at_commit(void)
{
	static bool is_registered;

	if (!is_registered)
		RegisterXactCallback(at_transaction_end, NULL);
	is_registered = true;
	has_open_links = true;
}

/* The new row replaces any for the same link, so that a link that comes and goes has only one. */
static void
add_link(int64 to_id, int64 from_id, const char *former_name)
{
	sql_exec("WITH replaced AS ("
			 "  DELETE FROM catalog_store.past_link "
			 "  WHERE to_id = $1 AND from_id = $2 AND serial = ANY (ARRAY("
			 "    SELECT serial FROM catalog_store.past_link "
			 "    WHERE to_id = $1 AND from_id = $2 AND (former_name IS NULL) = ($3 IS NULL) "
			 "    FOR UPDATE SKIP LOCKED))) "
			 "INSERT INTO catalog_store.past_link (to_id, from_id, former_name) "
			 "VALUES ($1, $2, catalog_store.ref_bound($3))",
			 arg_int8(to_id), arg_int8(from_id), arg_text(former_name));
	close_at_commit();
}

void
past_link_add_edge(const LineageEdge *edge)
{
	Assert(edge->kind == EDGE_TABLE);
	add_link(edge->to_id, edge->from_id, NULL);
}

PG_FUNCTION_INFO_V1(catalog_store_add_former_name);
Datum
catalog_store_add_former_name(PG_FUNCTION_ARGS)
{
	const char *former = text_to_cstring(PG_GETARG_TEXT_PP(0));

	add_link(graph_hash(text_to_cstring(PG_GETARG_TEXT_PP(1))), graph_hash(former), former);
	PG_RETURN_VOID();
}
