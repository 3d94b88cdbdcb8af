/*
 * spool.c
 *		A scan's buffer, which holds what the source lists until the scan writes it.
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

static bool
spool_excludes(const Sink *sink, NamePath path)
{
	const Spool *spool = (const Spool *) sink;

	return exclusions_match(spool->exclusions, path);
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
 * Check a dataset and add its declaration to the spool. If its path cannot be stored, it is
 * skipped. If its content cannot, such as too many columns, the content is marked unknown, so any
 * stored content stays. In both cases the scan reports the dataset as unread.
 */
static void
write_dataset(Spool *spool, SourceDataset dataset)
{
	size_t ref_length = strlen(dataset_ref(spool->connection, dataset.path));
	DatasetProblem problem = problem_of_path(dataset.path, ref_length);
	const char *repeated;

	if (problem.phrase != NULL)
	{
		scan_report_unread(spool->report, path_text(dataset.path), problem.phrase);
		return;
	}

	dataset.columns = with_clean_names(&dataset);
	problem = problem_of_content(&dataset, ref_length);
	if (problem.phrase != NULL)
		dataset = (SourceDataset){.path = dataset.path,
								  .class = dataset.class,
								  .type = dataset.type,
								  .unknown = dataset.unknown | (UNKNOWN_ALL & ~UNKNOWN_TYPE),
								  .error = problem.phrase,
								  .estimates = dataset.estimates};
	repeated = drop_repeated_columns(&dataset);
	if (repeated != NULL)
		scan_report_warning(spool->report,
							psprintf("%s has two columns named \"%s\"; the first is kept",
									 path_text(dataset.path), repeated));
	if (dataset.error != NULL)
		dataset.error = scan_report_line(spool->report, dataset.error);

	declaration_write(&spool->record, &dataset, spool->dataset_count++);
	spill_put(spool->declarations, record_datum(&spool->record));
	if (dataset.describable)
		spill_put(spool->describable, record_datum(&spool->record));
	progress_scan_count();
}

static void
spool_dataset(Sink *sink, const SourceDataset *dataset)
{
	Spool *spool = (Spool *) sink;
	MemoryContext caller = MemoryContextSwitchTo(spool->scratch);
	SourceDataset clean = *dataset;

	CHECK_FOR_INTERRUPTS();
	clean.path = path_copy(dataset->path);
	if (!exclusions_match(spool->exclusions, clean.path))
		write_dataset(spool, clean);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(spool->scratch);
}

static void
write_unread(Spool *spool, DeclarationKind kind, NamePath path, const char *reason)
{
	path = path_copy(path);
	if (exclusions_match(spool->exclusions, path))
		return;

	/* No dataset can have so long a path, so the part is only reported. */
	if (path.length > MAX_PATH_PARTS)
	{
		scan_report_unread(spool->report, path_text(path), reason);
		return;
	}
	declaration_write_unread(&spool->record, kind, path, reason);
	spill_put(spool->declarations, record_datum(&spool->record));
}

static void
spool_unread(Sink *sink, NamePath path, const char *reason)
{
	Spool *spool = (Spool *) sink;

	write_unread(spool, DECLARED_UNREAD, path, reason);
}

static void
spool_unread_if_known(Sink *sink, NamePath path, const char *reason)
{
	Spool *spool = (Spool *) sink;

	write_unread(spool, DECLARED_EMPTY, path, reason);
}

static void
spool_unread_where(Sink *sink, const char *key, const char *value, const char *reason)
{
	Spool *spool = (Spool *) sink;
	MemoryContext caller = MemoryContextSwitchTo(spool->context);

	spool->unread_members =
		lappend(spool->unread_members, psprintf("%s=%s", key, utf8_clean(value)));
	MemoryContextSwitchTo(caller);
	scan_report_unread(spool->report, value, reason);
}

static void
spool_warning(Sink *sink, const char *message)
{
	Spool *spool = (Spool *) sink;

	scan_report_warning(spool->report, message);
}

static void
spool_document(Sink *sink, const char *filename, const char *media_type, const char *body,
			   size_t length)
{
	Spool *spool = (Spool *) sink;
	MemoryContext caller = MemoryContextSwitchTo(spool->context);

	spool->document_ref = ref_print_checked(&(Ref){.entity = REF_SCHEMA_DOCUMENT,
												   .kind = spool->connection->source->kind,
												   .connection = spool->connection->name,
												   .name = utf8_clean(filename)});
	spool->document_media_type = pstrdup(media_type);
	spool->document_body = cstring_to_text_with_len(body, (int) length);
	MemoryContextSwitchTo(caller);
}

static void
spool_space_comment(Sink *sink, NamePath path, const char *comment)
{
	Spool *spool = (Spool *) sink;
	MemoryContext caller = MemoryContextSwitchTo(spool->context);
	char *ref = ref_print(
		&(Ref){REF_SPACE, spool->connection->source->kind, spool->connection->name, path, NULL});

	if (strlen(ref) <= MAX_REF_BYTES)
	{
		spool->commented_spaces = lappend(spool->commented_spaces, ref);
		spool->space_comments = lappend(
			spool->space_comments,
			utf8_clean_copy(comment, utf8_clip(comment, strlen(comment), MAX_TEXT_ARGUMENT_BYTES)));
	}
	MemoryContextSwitchTo(caller);
}

/* An excluded object still depends on what it uses, so it is stored without its name. */
static void
spool_dependency(Sink *sink, const SourceDependency *dependency)
{
	Spool *spool = (Spool *) sink;
	MemoryContext caller = MemoryContextSwitchTo(spool->scratch);

	if (!exclusions_match(spool->exclusions, dependency->used))
		dependencies_add(&spool->dependencies, spool->connection, dependency,
						 exclusions_match(spool->exclusions, dependency->owner));
	MemoryContextSwitchTo(caller);
	MemoryContextReset(spool->scratch);
}

static void
spool_dependencies_end(Sink *sink, int64 unread_routines)
{
	Spool *spool = (Spool *) sink;

	spool->dependencies.is_complete = true;
	spool->dependencies.unread_routines = unread_routines;
}

Spool *
spool_begin(ScanReport *report)
{
	Spool *spool = palloc0(sizeof(Spool));

	spool->sink = (Sink){.dataset = spool_dataset,
						 .unread = spool_unread,
						 .unread_if_known = spool_unread_if_known,
						 .unread_where = spool_unread_where,
						 .warning = spool_warning,
						 .document = spool_document,
						 .space_comment = spool_space_comment,
						 .dependency = spool_dependency,
						 .dependencies_end = spool_dependencies_end,
						 .excludes = spool_excludes};
	spool->connection = report->connection;
	spool->report = report;
	spool->exclusions = exclusions_parse(spool->connection->source, spool->connection->exclusions);
	spool->context = CurrentMemoryContext;
	spool->scratch =
		AllocSetContextCreate(CurrentMemoryContext, "catalog sink", ALLOCSET_DEFAULT_SIZES);
	initStringInfo(&spool->record);
	spool->declarations = spill_begin();
	spool->describable = spill_begin();
	spool->dependencies.records = spill_begin();
	return spool;
}

void
spool_end(Spool *spool)
{
	spill_end(spool->declarations);
	spill_end(spool->describable);
	spill_end(spool->dependencies.records);
}
