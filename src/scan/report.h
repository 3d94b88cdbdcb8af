/*
 * report.h
 *		What a scan or a registration wrote, and what it could not read.
 */
#ifndef CATALOG_REPORT_H
#define CATALOG_REPORT_H

#include "datatype/timestamp.h"

#include "sources/source.h"

typedef struct ScanReport
{
	const Connection *connection;
	MemoryContext context;
	TimestampTz began_at;
	bool has_changes; /* a dataset of any class is new, different or newly removed */

	/* In a scan, the next three count only the datasets of CLASS_DATA. */
	int64 written;		 /* datasets declared */
	int64 changed;		 /* those of them that are new, different, or back after a removal */
	int64 removed;		 /* datasets newly marked removed */
	List *unread;		 /* strings: a path, its reason, the next path, and so on */
	int64 unread_count;	 /* including those that did not fit into the list */
	List *warnings;		 /* strings */
	int64 warning_count; /* including those that did not fit into the list */
} ScanReport;

/* The report is allocated in the current memory context, and copies the strings it is given. */
extern ScanReport *scan_report_begin(const Connection *connection);
extern void scan_report_unread(ScanReport *report, const char *path, const char *reason);
extern void scan_report_warning(ScanReport *report, const char *message);

/* Return a message in the form that may be stored: one line of bounded length, with no secret. */
extern const char *scan_report_line(const ScanReport *report, const char *message);

/* Return the columns "unread" and "warnings" of catalog.scans. */
extern Jsonb *scan_report_unread_list(const ScanReport *report);
extern Jsonb *scan_report_warning_list(const ScanReport *report);

#endif
