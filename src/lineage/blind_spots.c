/*
 * blind_spots.c
 *		What impact analysis cannot see in a connection.
 *
 * Each blind spot keeps a migration from being judged safe.  So only real gaps are listed, and a
 * connection that its last scan read whole has none.
 */
#include "postgres.h"

#include "db/sql.h"
#include "lineage/blind_spots.h"
#include "sources/source.h"
#include "text/utf8.h"

enum
{
	STATE_KIND,
	STATE_IS_DROPPED,
	STATE_IS_PAUSED,
	STATE_HAS_EXCLUSIONS,
	STATE_SCAN_STATUS,	  /* null if it was never scanned */
	STATE_UNREAD_ROUTINES /* null unless the last successful scan read the dependencies */
};

/* clang-format off */
static const char *const state_sql =
	"SELECT c.kind, c.dropped_at IS NOT NULL, c.paused, c.exclusions <> '', s.status, "
	"  (SELECT unread_routines FROM catalog_store.dependency_reading WHERE connection_id = c.id) "
	"FROM catalog_store.connection c LEFT JOIN LATERAL ("
	"  SELECT status FROM catalog_store.scan WHERE connection_id = c.id AND finished_at IS NOT NULL "
	"  ORDER BY finished_at DESC, id DESC LIMIT 1) s ON true "
	"WHERE c.name = $1 AND c.scannable";
/* clang-format on */

/*
 * Return what is missing from the connection's datasets, or NULL.  A connection that is paused and
 * was never scanned is kept by hand, so it has only what people register and record.
 */
static char *
gap_in_scans(SqlRow state, const char *name)
{
	const char *status = row_text(state, STATE_SCAN_STATUS);

	if (row_bool(state, STATE_IS_DROPPED))
		return psprintf("The connection \"%s\" was dropped, so later changes are not known.", name);
	if (status == NULL && !row_bool(state, STATE_IS_PAUSED))
		return psprintf("The connection \"%s\" has not been scanned yet.", name);
	if (same_text(status, "failed"))
		return psprintf("The last scan of \"%s\" failed, so recent changes are not known.", name);
	if (same_text(status, "partial"))
		return psprintf("The last scan of \"%s\" could not read all of it.", name);
	return NULL;
}

/* Return what is missing because the scan may not, or could not, read it; or NULL. */
static char *
gap_in_dependencies(SqlRow state, const char *name)
{
	const Source *source = source_of_kind(row_text(state, STATE_KIND));
	int64 routines = row_int8(state, STATE_UNREAD_ROUTINES);

	if (row_is_null(state, STATE_SCAN_STATUS))
		return NULL;
	if (!source->reports_dependencies)
		return source->sql_defaults != NULL && row_bool(state, STATE_HAS_EXCLUSIONS)
				   ? psprintf("Views in the excluded parts of \"%s\" are not known.", name)
				   : NULL;
	if (row_is_null(state, STATE_UNREAD_ROUTINES))
		return psprintf("The triggers, policies and other dependents in \"%s\" have not been read. "
						"The next scan reads them.",
						name);
	if (routines > 0)
		return psprintf("In \"%s\", " INT64_FORMAT " %s not read, because of an exclusion or a "
						"missing privilege.",
						name, routines, routines == 1 ? "routine is" : "routines are");
	return NULL;
}

List *
blind_spots_of_connection(const char *name)
{
	SqlRows rows = sql_read(state_sql, arg_text(name));
	List *sentences = NIL;
	char *gap;

	if (rows.count == 0)
		return NIL;
	if ((gap = gap_in_scans(sql_row(rows, 0), name)) != NULL)
		sentences = lappend(sentences, gap);
	if ((gap = gap_in_dependencies(sql_row(rows, 0), name)) != NULL)
		sentences = lappend(sentences, gap);
	return sentences;
}
