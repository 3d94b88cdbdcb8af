/*
 * reconcile.c
 *		Making the stored datasets match what a scan or a registration declares.
 *
 * Scans and registrations both write through here. Their declarations (declaration.h) and the
 * stored datasets are read in the order of their paths and merged, so memory does not grow with the
 * number of datasets.
 *
 * An "unread part" is a database or schema that the scan could not read, and whose datasets must
 * not be marked removed. Its path sorts just before the paths under it, so a stack can hold the
 * unread parts that contain the current path.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "jobs/progress.h"
#include "json/jsonb_build.h"
#include "scan/reconcile.h"
#include "scan/writer.h"

/*
 * A part of the source, such as a schema, in which no dataset may be marked removed. A part that
 * merely came back empty is reported as unread only if it had datasets before.
 */
typedef struct UnreadPart
{
	NamePath path;
	const char *pending_reason; /* an empty part's reason, until it is reported; else NULL */
	MemoryContext context;		/* holds this struct */
} UnreadPart;

typedef struct DatasetMerge
{
	ScanReport *report;
	const Spool *listing; /* NULL for a registration */
	DatasetWriter *writer;
	RecordSorter *declarations;
	SqlCursor *cursor; /* over the stored datasets */
	SqlRow row;		   /* the next stored dataset, if has_row */
	bool has_row;
	MemoryContext context; /* outlives each dataset's scratch context */
	Jsonb *unread_members; /* Spool.unread_members as an object's keys, or NULL */
	List *unread_parts;	   /* those that contain the current path, outermost first */
} DatasetMerge;

/* Pop the unread parts that do not contain this path. */
static void
leave_unread_parts(DatasetMerge *merge, NamePath path)
{
	while (merge->unread_parts != NIL &&
		   !path_has_prefix(path, ((UnreadPart *) llast(merge->unread_parts))->path))
	{
		MemoryContextDelete(((UnreadPart *) llast(merge->unread_parts))->context);
		merge->unread_parts = list_delete_last(merge->unread_parts);
	}
}

static void
enter_unread_part(DatasetMerge *merge, const Declaration *declaration)
{
	MemoryContext context =
		AllocSetContextCreate(merge->context, "catalog unread part", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	UnreadPart *part = palloc(sizeof(UnreadPart));
	bool is_empty_part = declaration->kind == DECLARED_EMPTY;

	*part = (UnreadPart){path_copy(declaration->path),
						 is_empty_part ? pstrdup(declaration->error) : NULL, context};
	MemoryContextSwitchTo(merge->context);
	leave_unread_parts(merge, part->path);
	merge->unread_parts = lappend(merge->unread_parts, part);
	MemoryContextSwitchTo(caller);

	if (!is_empty_part)
		scan_report_unread(merge->report, path_text(part->path), declaration->error);
}

/*
 * Return whether this declares an empty part that we are already inside. A source may declare the
 * same part empty once for each table in it.
 */
static bool
is_repeated_empty_part(const DatasetMerge *merge, const Declaration *declaration)
{
	return declaration->kind == DECLARED_EMPTY && merge->unread_parts != NIL &&
		   path_compare(declaration->path, ((UnreadPart *) llast(merge->unread_parts))->path) == 0;
}

/* Return whether a stored dataset lies in a part that the scan could not read. */
static bool
was_left_unread(DatasetMerge *merge, const StoredDataset *stored)
{
	leave_unread_parts(merge, stored->path);
	if (merge->unread_parts != NIL)
	{
		UnreadPart *part = llast(merge->unread_parts);

		if (part->pending_reason != NULL && stored->removed_reason == NULL)
		{
			scan_report_unread(merge->report, path_text(part->path), part->pending_reason);
			part->pending_reason = NULL;
		}
		return true;
	}

	/*
	 * A source can also mark datasets unread by a "key=value" of their structure; see
	 * sink_unread_where().
	 */
	return merge->unread_members != NULL &&
		   sql_exec("SELECT FROM catalog_store.dataset, jsonb_each_text(structure) m "
					"WHERE id = $1 AND $2 ? (m.key || '=' || m.value)",
					arg_int8(stored->id), arg_jsonb(merge->unread_members))
				   .count > 0;
}

/*
 * Handle a stored dataset that has no declaration. Only a scan marks it removed, and only if an
 * earlier scan has seen it. So a dataset that was only ever registered stays.
 */
static void
merge_missing(DatasetMerge *merge, const StoredDataset *stored)
{
	bool is_live = stored->removed_reason == NULL;

	if (merge->listing == NULL || !stored->scanned ||
		(!is_live && strcmp(stored->removed_reason, "unregistered") == 0))
		return;
	if (sink_excludes(&merge->listing->sink, stored->path))
	{
		/* A dataset that is already gone from the source keeps that reason. */
		if (is_live || strcmp(stored->removed_reason, "gone") != 0)
			writer_remove(merge->writer, stored, "excluded");
	}
	else if (was_left_unread(merge, stored))
		writer_leave_unread(merge->writer, stored);
	else
		writer_remove(merge->writer, stored, "gone");
}

static bool
peek_declaration(const DatasetMerge *merge, Declaration *declaration)
{
	RecordReader record;

	if (!sorter_peek(merge->declarations, &record))
		return false;
	*declaration = declaration_read_head(record);
	return true;
}

/* Skip further declarations of this path. For a registration, they are an error. */
static void
skip_duplicates(const DatasetMerge *merge, NamePath path)
{
	Declaration next;

	while (peek_declaration(merge, &next) && path_compare(next.path, path) == 0)
	{
		if (merge->listing == NULL)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("dataset \"%s\" is declared twice", path_text(path)));
		scan_report_warning(merge->report,
							psprintf("%s is listed twice; the first is kept", path_text(path)));
		sorter_take(merge->declarations);
	}
}

/* Handle the next declaration. "stored" is the dataset with the same path, or NULL. */
static void
merge_declared(DatasetMerge *merge, const StoredDataset *stored)
{
	Declaration declaration = declaration_read(sorter_take(merge->declarations));

	Assert(stored == NULL || path_compare(stored->path, declaration.path) == 0);
	if (declaration.kind != DECLARED_DATASET)
	{
		if (!is_repeated_empty_part(merge, &declaration))
			enter_unread_part(merge, &declaration);
		return;
	}

	if (declaration.error != NULL)
		scan_report_unread(merge->report, path_text(declaration.path), declaration.error);
	if (stored == NULL)
		writer_create(merge->writer, &declaration);
	else
	{
		writer_redeclare(merge->writer, stored, &declaration);
		merge->has_row = sql_cursor_next(merge->cursor, &merge->row);
	}
	skip_duplicates(merge, declaration.path);
	progress_scan_count();
}

static void
merge_all(DatasetMerge *merge)
{
	MemoryContext scratch;

	merge->context = CurrentMemoryContext;
	merge->has_row = sql_cursor_next(merge->cursor, &merge->row);
	for (scratch = scratch_begin();; scratch_reset(scratch))
	{
		StoredDataset stored =
			merge->has_row ? stored_dataset_of_row(merge->row) : (StoredDataset){0};
		Declaration next;
		int order = 1;

		if (peek_declaration(merge, &next))
			order = merge->has_row ? path_compare(next.path, stored.path) : -1;
		else if (!merge->has_row)
			break;

		if (order <= 0)
			merge_declared(merge, order == 0 ? &stored : NULL);
		else
		{
			merge_missing(merge, &stored);
			merge->has_row = sql_cursor_next(merge->cursor, &merge->row);
		}
	}
	scratch_end(scratch);
	writer_end(merge->writer);
}

/* Return an object with these keys, for the jsonb operator "?". */
static Jsonb *
set_of(const List *strings)
{
	JsonbBuilder out = build_document();

	for (int i = 0; i < list_length(strings); i++)
		build_null(&out, list_nth(strings, i));
	return build_finish(&out);
}

/*
 * Warn of exclusions that matched nothing, since a mistyped one lets in what was meant to stay out.
 * There is no warning if any part was unread, because the exclusion may match there.
 */
static void
warn_of_unused_exclusions(const Spool *listing)
{
	for (int i = 0; i < listing->exclusions.count && listing->report->unread_count == 0; i++)
	{
		if (!listing->exclusions.used[i])
			scan_report_warning(
				listing->report,
				psprintf("the exclusion %s matches nothing; it must be the start of a "
						 "dataset's path",
						 path_text(listing->exclusions.prefixes[i])));
	}
}

void
reconcile_listing(Spool *listing)
{
	DatasetMerge merge = {.report = listing->report,
						  .listing = listing,
						  .declarations = sorter_of_spill(listing->declarations)};

	if (listing->unread_members != NIL)
		merge.unread_members = set_of(listing->unread_members);

	merge.writer = writer_begin(listing->report, NULL, NIL);
	merge.cursor = sql_cursor(SELECT_STORED_DATASET "WHERE d.connection_id = $1 ORDER BY d.path",
							  arg_int4(listing->connection->id));
	merge_all(&merge);
	sorter_end(merge.declarations);
	warn_of_unused_exclusions(listing);
}

void
reconcile_registration(ScanReport *report, RecordSorter *declarations, const List *refs,
					   const char *author)
{
	DatasetMerge merge = {.report = report, .declarations = declarations};

	Assert(refs != NIL);
	merge.writer = writer_begin(report, author, refs);
	merge.cursor =
		sql_cursor(SELECT_STORED_DATASET "WHERE catalog_store.ref_among(d.ref, $1) ORDER BY d.path",
				   arg_datum(TEXTARRAYOID, text_array_of_list(refs)));
	merge_all(&merge);
}
