/*
 * fuzz_trino.c
 *		libFuzzer target for the pages of Trino's answers.
 *
 * Each page is parsed with and without trees.  json-c does all the work of the first, so any
 * difference is a fault in the reading of plain rows.
 */
#include "postgres.h"

#include "runtime.h"
#include "sources/trino/page.h"
#include "text/utf8.h"

extern int LLVMFuzzerInitialize(int *argc, char ***argv);
extern int LLVMFuzzerTestOneInput(const uint8 *data, size_t size);

static void
compare_rows(TrinoRow row, TrinoRow expected)
{
	Assert(row.count == expected.count);
	for (size_t i = 0; i < row.count; i++)
	{
		Assert(same_text(trino_text(&row, i), trino_text(&expected, i)));
		Assert(trino_integer(&row, i) == trino_integer(&expected, i));
	}
}

/* A plain page has the member "" in place of its rows.  All others must be the same. */
static void
compare_members(JsonValue *root, JsonValue *expected)
{
	if (json_object_is_type(root, json_type_object) &&
		json_object_is_type(expected, json_type_object))
	{
		json_object_object_del(root, "");
		json_object_object_del(root, "data");
		json_object_object_del(expected, "");
		json_object_object_del(expected, "data");
	}
	Assert(strcmp(json_object_to_json_string(root), json_object_to_json_string(expected)) == 0);
}

static void
parse_both_ways(const char *bytes, size_t length)
{
	TrinoPage page;
	TrinoPage expected;
	JsonProblem problem;
	bool is_valid = trino_page_parse(bytes, length, true, &expected, &problem);

	if (trino_page_parse(bytes, length, false, &page, &problem) != is_valid)
		abort();
	if (!is_valid)
		return;
	Assert(page.row_count == expected.row_count);
	for (size_t i = 0; i < page.row_count; i++)
		compare_rows(trino_page_row(&page, i), trino_page_row(&expected, i));
	compare_members(page.root, expected.root);
}

int
LLVMFuzzerTestOneInput(const uint8 *data, size_t size)
{
	standalone_run(parse_both_ways, (const char *) data, size);
	return 0;
}

/* Use an unseeded hash in json-c, so that two runs from the same fuzzer seed are identical. */
int
LLVMFuzzerInitialize(int *argc, char ***argv)
{
	return json_global_set_string_hash(JSON_C_STR_HASH_PERLLIKE);
}
