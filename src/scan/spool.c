/*
 * spool.c
 *		The sink of a scan, which holds what the source lists until the scan writes it.
 *
 * This implements sources/sink.h. Each dataset is checked against the limits, and
 * written to a spill file as a declaration.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "base/limits.h"
#include "jobs/progress.h"
#include "scan/declaration.h"
#include "scan/problems.h"
#include "scan/spool.h"
#include "text/utf8.h"

Sink *
spool_begin(ScanReport *report)
{
	Sink *sink = palloc0(sizeof(Sink));

	sink->connection = report->connection;
	sink->report = report;
	sink->exclusions = exclusions_parse(sink->connection->source, sink->connection->exclusions);
	sink->context = CurrentMemoryContext;
	sink->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "catalog sink", ALLOCSET_DEFAULT_SIZES);
	initStringInfo(&sink->record);
	sink->declarations = spill_begin();
	sink->describable = spill_begin();
	return sink;
}

void
spool_end(Sink *sink)
{
	spill_end(sink->declarations);
	spill_end(sink->describable);
}

bool
sink_excludes(const Sink *sink, NamePath path)
{
	return exclusions_match(sink->exclusions, path);
}

/*
 * Copy the columns with their names made valid UTF-8. This must come before the names
 * are measured and compared, since it can lengthen one or make two equal.
 */
static const SourceColumn *
with_clean_names(const SourceDataset *dataset)
{
	SourceColumn *columns = palloc(dataset->column_count * sizeof(SourceColumn));

	for (int i = 0; i < dataset->column_count; i++)
	{
		columns[i] = dataset->columns[i];
		columns[i].name = utf8_clean(columns[i].name);
	}
	return columns;
}

/*
 * A dataset whose path is unusable is skipped. One whose content is unusable is
 * declared with that content unknown. Both are reported as unread.
 */
static void
spool_dataset(Sink *sink, SourceDataset dataset)
{
	size_t ref_length = strlen(dataset_ref(sink->connection, dataset.path));
	DatasetProblem problem = problem_of_path(dataset.path, ref_length);
	const char *repeated;

	if (problem.phrase != NULL)
	{
		scan_report_unread(sink->report, path_text(dataset.path), problem.phrase);
		return;
	}

	dataset.columns = with_clean_names(&dataset);
	problem = problem_of_content(&dataset, ref_length);
	if (problem.phrase != NULL)
		dataset = (SourceDataset){.path = dataset.path,
								  .type = dataset.type,
								  .unknown = dataset.unknown | (UNKNOWN_ALL & ~UNKNOWN_TYPE),
								  .error = problem.phrase,
								  .estimates = dataset.estimates};
	repeated = drop_repeated_columns(&dataset);
	if (repeated != NULL)
		scan_report_warning(sink->report,
							psprintf("%s has two columns named \"%s\"; the first is kept",
									 path_text(dataset.path), repeated));
	if (dataset.error != NULL)
		dataset.error = scan_report_line(sink->report, dataset.error);

	declaration_write(&sink->record, &dataset, sink->dataset_count++);
	spill_put(sink->declarations, record_datum(&sink->record));
	if (dataset.describable)
		spill_put(sink->describable, record_datum(&sink->record));
	progress_scan_count();
}

void
sink_dataset(Sink *sink, const SourceDataset *dataset)
{
	MemoryContext caller = MemoryContextSwitchTo(sink->scratch);
	SourceDataset clean = *dataset;

	CHECK_FOR_INTERRUPTS();
	clean.path = path_copy(dataset->path);
	if (!sink_excludes(sink, clean.path))
		spool_dataset(sink, clean);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(sink->scratch);
}

static void
spool_unread(Sink *sink, DeclarationKind kind, NamePath path, const char *reason)
{
	path = path_copy(path);
	if (sink_excludes(sink, path))
		return;

	/* No dataset can have so long a path, so the part is only reported. */
	if (path.length > MAX_PATH_PARTS)
	{
		scan_report_unread(sink->report, path_text(path), reason);
		return;
	}
	declaration_write_unread(&sink->record, kind, path, reason);
	spill_put(sink->declarations, record_datum(&sink->record));
}

void
sink_unread(Sink *sink, NamePath path, const char *reason)
{
	spool_unread(sink, DECLARED_UNREAD, path, reason);
}

void
sink_doubt(Sink *sink, NamePath path, const char *reason)
{
	spool_unread(sink, DECLARED_DOUBT, path, reason);
}

void
sink_unread_where(Sink *sink, const char *key, const char *value, const char *reason)
{
	MemoryContext caller = MemoryContextSwitchTo(sink->context);

	sink->unread_members = lappend(sink->unread_members, psprintf("%s=%s", key, utf8_clean(value)));
	MemoryContextSwitchTo(caller);
	scan_report_unread(sink->report, value, reason);
}

void
sink_warning(Sink *sink, const char *message)
{
	scan_report_warning(sink->report, message);
}

void
sink_document(Sink *sink, const char *filename, const char *media_type, const char *body,
			  size_t length)
{
	MemoryContext caller = MemoryContextSwitchTo(sink->context);

	sink->document_ref = ref_print_checked(&(Ref){.entity = REF_SCHEMA_DOCUMENT,
												  .kind = sink->connection->source->kind,
												  .connection = sink->connection->name,
												  .name = utf8_clean(filename)});
	sink->document_media_type = pstrdup(media_type);
	sink->document_body = cstring_to_text_with_len(body, (int) length);
	MemoryContextSwitchTo(caller);
}
