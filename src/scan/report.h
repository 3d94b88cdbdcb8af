/*
 * report.h
 *		What a scan or a registration did, and what it could not read.
 */
#ifndef CATALOG_REPORT_H
#define CATALOG_REPORT_H

#include "sources/source.h"

typedef struct Report
{
	const Connection *connection;
	MemoryContext context;
	int64 written; /* datasets declared */
	int64 changed; /* of those: new, returned or different */
	int64 removed;
	List *unread; /* paths and reasons by turns */
	int64 unread_count;
	List *warnings;
	int64 warning_count;
} Report;

/* The report lives in the current memory context, and keeps copies. */
extern Report *report_begin(const Connection *connection);
extern void report_unread_part(Report *report, const char *path, const char *reason);
extern void report_warning(Report *report, const char *message);

/* A message as it may be stored: one clean line, of bounded length, with no secret. */
extern const char *report_line(const Report *report, const char *message);

extern Jsonb *report_unread_list(const Report *report);
extern Jsonb *report_warning_list(const Report *report);

#endif
