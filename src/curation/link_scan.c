/*
 * link_scan.c
 *		Reading the links to one entity in the order of their members (see links.c).
 *
 * At a member that is hidden from the caller, the scan jumps to the caller's next grant.  So its
 * cost depends on what the caller sees, and not on how much is hidden.
 */
#include "postgres.h"

#include "authz/ranges.h"
#include "base/compat.h"
#include "curation/link_scan.h"
#include "text/utf8.h"

/* clang-format off */
enum {LINK_ASPECT_ID, LINK_MEMBER};

static const char *const link_columns[] = {"aspect_id", "member", NULL};
/* clang-format on */

void
link_scan_init(LinkScan *scan, const Caller *caller, const char *target)
{
	scan->caller = caller;
	scan->target = CStringGetTextDatum(target);
	initStringInfo(&scan->position);
	lookup_init_from(&scan->links, "link", "link_member", 2, link_columns);
}

static void
seek(LinkScan *scan, const char *from)
{
	resetStringInfo(&scan->position);
	appendStringInfoSpaces(&scan->position, VARHDRSZ);
	appendStringInfoString(&scan->position, from);
	SET_VARSIZE(scan->position.data, scan->position.len);
	lookup_start(&scan->links, scan->target, PointerGetDatum(scan->position.data));
}

List *
link_scan_without_member(LinkScan *scan)
{
	List *ids = NIL;

	for (seek(scan, ""); lookup_next(&scan->links);)
	{
		int64 *id;

		if (*TextDatumGetCString(scan->links.values[LINK_MEMBER]) != '\0')
			break;
		id = palloc(sizeof(int64));
		*id = DatumGetInt64(scan->links.values[LINK_ASPECT_ID]);
		ids = lappend(ids, id);
	}
	return ids;
}

void
link_scan_start(LinkScan *scan, const char *from, const char *prefix)
{
	scan->prefix = prefix;
	scan->is_finished = false;

	/* Every reference begins with "mcp:", so this passes over the links that have no member. */
	seek(scan, *from == '\0' ? "mcp:" : from);
}

bool
link_scan_next(LinkScan *scan)
{
	while (!scan->is_finished && lookup_next(&scan->links))
	{
		const char *next;

		scan->member = TextDatumGetCString(scan->links.values[LINK_MEMBER]);
		scan->aspect_id = DatumGetInt64(scan->links.values[LINK_ASPECT_ID]);
		if (!starts_with(scan->member, scan->prefix))
			break;
		if (caller_can_see_ref(scan->caller, scan->member))
			return true;
		next = dataset_ranges_skip(dataset_ranges_of(scan->caller), scan->member, false);
		if (next != NULL)
			seek(scan, next);
	}
	scan->is_finished = true;
	return false;
}

void
link_scan_close(LinkScan *scan)
{
	lookup_close(&scan->links);
}
