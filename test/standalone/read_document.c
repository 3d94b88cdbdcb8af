/*
 * read_document.c
 *		Prints what the reader named by -DREADER makes of standard input.
 */
#include "postgres.h"

#include "json_sink.h"
#include "runtime.h"

static void
print_document(const char *unused, size_t unused_length)
{
	StringInfoData input;
	char block[65536];
	size_t length;

	initStringInfo(&input);
	while ((length = fread(block, 1, sizeof(block), stdin)) > 0)
		appendBinaryStringInfo(&input, block, (int) length);
	fputs(json_sink_read(READER, input.data, input.len), stdout);
}

int
main(void)
{
	const char *error = standalone_run(print_document, NULL, 0);

	if (error != NULL)
		fprintf(stderr, "%s\n", error);
	return error != NULL ? 2 : 0;
}
