/*
 * read_trino_page.c
 *		Parses standard input as a page of Trino's answer, for test/readers/trino_page.t.
 *
 * It prints one JSON object.  That has "error", or else the page's "id", its "rows" as a scan sees
 * them, and whether they were "plain".  With any argument, it asks for trees.
 */
#include "postgres.h"

#include "runtime.h"
#include "sources/trino/page.h"

static bool needs_trees;

static void
put_row(StringInfo out, TrinoRow row)
{
	appendStringInfoChar(out, '[');
	for (size_t i = 0; i < row.count; i++)
	{
		appendStringInfoString(out, i > 0 ? "," : "");
		if (trino_text(&row, i) != NULL)
			jsontext_string(out, trino_text(&row, i));
		else
			appendStringInfo(out, INT64_FORMAT, trino_integer(&row, i));
	}
	appendStringInfoChar(out, ']');
}

static void
print_page(const char *unused, size_t unused_length)
{
	StringInfo input = standalone_read_file(stdin);
	StringInfo out = makeStringInfo();
	TrinoPage page;
	JsonProblem problem;

	if (!trino_page_parse(input->data, input->len, needs_trees, &page, &problem))
	{
		jsontext_string(out, problem.cause);
		printf("{\"error\":%s}\n", out->data);
		return;
	}
	jsontext_string(out, jsonc_text(jsonc_member(page.root, "id")));
	appendStringInfoString(out, ",\"rows\":[");
	for (size_t i = 0; i < page.row_count; i++)
	{
		appendStringInfoString(out, i > 0 ? "," : "");
		put_row(out, trino_page_row(&page, i));
	}
	printf("{\"id\":%s],\"plain\":%d}\n", out->data, page.row_starts != NULL);
}

int
main(int argc, char **argv)
{
	needs_trees = argc > 1;
	return standalone_run(print_page, NULL, 0) != NULL;
}
