/*
 * report.c
 *		What a scan or a registration did, and what it could not read.
 */
#include "postgres.h"

#include "base/limits.h"
#include "connections/store.h"
#include "json/jsonb_build.h"
#include "scan/report.h"
#include "text/utf8.h"

#define MAX_LINE_BYTES 2000

Report *
report_begin(const Connection *connection)
{
	Report *report = palloc0(sizeof(Report));

	report->connection = connection;
	report->context = CurrentMemoryContext;
	return report;
}

const char *
report_line(const Report *report, const char *message)
{
	const char *scrubbed = connection_scrub(report->connection, message);

	return utf8_excerpt(scrubbed, strlen(scrubbed), MAX_LINE_BYTES);
}

static void
keep(const Report *report, List **list, const char *text)
{
	MemoryContext caller = MemoryContextSwitchTo(report->context);

	*list = lappend(*list, pstrdup(text));
	MemoryContextSwitchTo(caller);
}

void
report_unread_part(Report *report, const char *path, const char *reason)
{
	if (++report->unread_count > MAX_LISTED_UNREAD)
		return;
	keep(report, &report->unread,
		 utf8_clean_copy(path, utf8_clip(path, strlen(path), MAX_REF_BYTES)));
	keep(report, &report->unread, report_line(report, reason));
}

void
report_warning(Report *report, const char *message)
{
	if (++report->warning_count <= MAX_LISTED_WARNINGS)
		keep(report, &report->warnings, report_line(report, message));
}

Jsonb *
report_unread_list(const Report *report)
{
	Builder out = {0};

	build_array(&out, NULL);
	for (int i = 0; i < list_length(report->unread); i += 2)
	{
		build_object(&out, NULL);
		build_string(&out, "path", list_nth(report->unread, i));
		build_string(&out, "error", list_nth(report->unread, i + 1));
		build_end(&out);
	}
	return build_finish(&out);
}

static void
build_overflow(Builder *out, int64 count, int listed, const char *what)
{
	if (count > listed)
		build_string(out, NULL, psprintf(INT64_FORMAT " more %s not listed", count - listed, what));
}

Jsonb *
report_warning_list(const Report *report)
{
	Builder out = {0};

	build_array(&out, NULL);
	for (int i = 0; i < list_length(report->warnings); i++)
		build_string(&out, NULL, list_nth(report->warnings, i));
	build_overflow(&out, report->warning_count, MAX_LISTED_WARNINGS, "warnings are");
	build_overflow(&out, report->unread_count, MAX_LISTED_UNREAD, "unread parts are");
	return build_finish(&out);
}
