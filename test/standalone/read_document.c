/*
 * read_document.c
 *		Runs the reader named by -DREADER on standard input, and prints the result.
 *
 * If a file is given as the argument, it is read first and serves as the stored version.
 * When the reader raises an error, its SQLSTATE and message go to standard error and the
 * exit status is 2.
 */
#include "postgres.h"

#include "json_sink.h"
#include "runtime.h"

static FILE *stored_file;

static char *
read_file(FILE *file, DocumentBaseline *baseline)
{
	StringInfo input = standalone_read_file(file);

	return json_sink_read(READER, input->data, input->len, baseline);
}

static void
print_document(const char *unused, size_t unused_length)
{
	DocumentBaseline baseline = {0};

	if (stored_file != NULL)
		read_file(stored_file, &baseline);
	fputs(read_file(stdin, &baseline), stdout);
}

int
main(int argc, char **argv)
{
	const char *error;

	if (argc > 1 && (stored_file = fopen(argv[1], "rb")) == NULL)
	{
		perror(argv[1]);
		return 1;
	}
	error = standalone_run(print_document, NULL, 0);
	if (error != NULL)
		fprintf(stderr, "%s\n", error);
	return error != NULL ? 2 : 0;
}
