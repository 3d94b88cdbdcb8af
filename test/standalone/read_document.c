/*
 * read_document.c
 *		Prints what the reader named by -DREADER makes of standard input.
 *
 * A file given as the argument is read first, and is then the stored version.
 */
#include "postgres.h"

#include "json_sink.h"
#include "runtime.h"

static FILE *earlier;

static char *
read_file(FILE *file, DocumentPrecedent *precedent)
{
	StringInfoData input;
	char block[65536];
	size_t length;

	initStringInfo(&input);
	while ((length = fread(block, 1, sizeof(block), file)) > 0)
		appendBinaryStringInfo(&input, block, (int) length);
	return json_sink_read(READER, input.data, input.len, precedent);
}

static void
print_document(const char *unused, size_t unused_length)
{
	DocumentPrecedent precedent = {0};

	if (earlier != NULL)
		read_file(earlier, &precedent);
	fputs(read_file(stdin, &precedent), stdout);
}

int
main(int argc, char **argv)
{
	const char *error;

	if (argc > 1 && (earlier = fopen(argv[1], "rb")) == NULL)
	{
		perror(argv[1]);
		return 1;
	}
	error = standalone_run(print_document, NULL, 0);
	if (error != NULL)
		fprintf(stderr, "%s\n", error);
	return error != NULL ? 2 : 0;
}
