/*
 * results.c
 *		Printing a function's result as the JSON of a response.
 *
 * Gathering a function's rows in one jsonb array takes about ten times its size in memory. So they
 * are printed one at a time, and a long response goes to a file (response_file.c).
 */
#include "postgres.h"

#include "base/jsonb_size.h"
#include "base/limits.h"
#include "server/response_file.h"
#include "server/results.h"

/* A response that is longer than this goes to a file, in pieces of about this size. */
#define MAX_BYTES_IN_MEMORY (8 * MEBIBYTE)

typedef struct RowPrinter
{
	StringInfoData text; /* what is not in the file yet */
	int64 bytes_in_file;
	const char *separator; /* comes before the next row */
} RowPrinter;

static void
print_value(StringInfo out, Jsonb *value)
{
	if (value == NULL)
		appendStringInfoString(out, "null");
	else if (jsonb_prints_longer(value, MAX_HTTP_JSON_RESPONSE_BYTES))
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("the response would be larger than %d MiB",
				   MAX_HTTP_JSON_RESPONSE_BYTES / MEBIBYTE),
			errhint("Ask for fewer rows, or ask an administrator to look for oversized values."));
	else
		(void) JsonbToCString(out, &value->root, (int) VARSIZE(value));
}

ServerResponse
jsonb_response(int status, Jsonb *value)
{
	StringInfoData text;

	initStringInfo(&text);
	print_value(&text, value);
	return json_response(status, text.data);
}

static void
move_to_file(RowPrinter *printer)
{
	/* A worker must not wait for the disk. */
	functions_require_queue(QUEUE_READ);
	printer->bytes_in_file += printer->text.len;
	if (printer->bytes_in_file > MAX_HTTP_ROWS_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the response would be larger than %d MiB", MAX_HTTP_ROWS_BYTES / MEBIBYTE),
				errhint("Ask for fewer rows."));
	response_file_append(printer->text.data, printer->text.len);
	resetStringInfo(&printer->text);
}

static void
print_row(void *argument, Jsonb *row)
{
	RowPrinter *printer = argument;

	appendStringInfoString(&printer->text, printer->separator);
	printer->separator = ", ";
	print_value(&printer->text, row);
	if (printer->text.len > MAX_BYTES_IN_MEMORY)
		move_to_file(printer);
}

ServerResponse
rows_response(HttpFunction *function, Jsonb *arguments)
{
	RowPrinter printer = {.separator = ""};

	initStringInfo(&printer.text);
	appendStringInfoChar(&printer.text, '[');
	function_read_rows(function, arguments, print_row, &printer);
	appendStringInfoChar(&printer.text, ']');
	if (printer.bytes_in_file == 0)
		return json_response(200, printer.text.data);

	move_to_file(&printer);
	return (ServerResponse){.status = 200, .type = JSON_TYPE, .file_name = response_file_name()};
}
