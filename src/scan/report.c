/*
 * report.c
 *		What a scan or a registration wrote, and what it could not read.
 */
#include "postgres.h"

#include "utils/timestamp.h"

#include "base/limits.h"
#include "connections/store.h"
#include "json/jsonb_build.h"
#include "scan/report.h"
#include "text/utf8.h"

#define MAX_LINE_BYTES 2000

ScanReport *
scan_report_begin(const Connection *connection)
{
	ScanReport *report = palloc0(sizeof(ScanReport));

	report->connection = connection;
	report->began_at = GetCurrentTimestamp();
	report->context = CurrentMemoryContext;
	return report;
}

const char *
scan_report_line(const ScanReport *report, const char *message)
{
	const char *masked_message = connection_mask_secrets(report->connection, message);

	return utf8_excerpt(masked_message, strlen(masked_message), MAX_LINE_BYTES);
}

static void
append_copy(const ScanReport *report, List **list, const char *text)
{
	MemoryContext caller = MemoryContextSwitchTo(report->context);

	*list = lappend(*list, pstrdup(text));
	MemoryContextSwitchTo(caller);
}

void
scan_report_unread(ScanReport *report, const char *path, const char *reason)
{
	if (++report->unread_count > MAX_LISTED_UNREAD)
		return;
	append_copy(report, &report->unread,
				utf8_clean_copy(path, utf8_clip(path, strlen(path), MAX_REF_BYTES)));
	append_copy(report, &report->unread, scan_report_line(report, reason));
}

void
scan_report_warning(ScanReport *report, const char *message)
{
	if (++report->warning_count <= MAX_LISTED_WARNINGS)
		append_copy(report, &report->warnings, scan_report_line(report, message));
}

Jsonb *
scan_report_unread_list(const ScanReport *report)
{
	JsonbBuilder out = {0};

	Assert(list_length(report->unread) % 2 == 0);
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

/* Add a warning that says how many entries a list lacks, if it lacks any. */
static void
build_overflow(JsonbBuilder *out, int64 count, int listed, const char *what)
{
	if (count > listed)
		build_string(out, NULL, psprintf(INT64_FORMAT " more %s not listed", count - listed, what));
}

Jsonb *
scan_report_warning_list(const ScanReport *report)
{
	JsonbBuilder out = {0};

	build_array(&out, NULL);
	for (int i = 0; i < list_length(report->warnings); i++)
		build_string(&out, NULL, list_nth(report->warnings, i));
	build_overflow(&out, report->warning_count, MAX_LISTED_WARNINGS, "warnings are");
	build_overflow(&out, report->unread_count, MAX_LISTED_UNREAD, "unread parts are");
	return build_finish(&out);
}
