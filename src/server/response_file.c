/*
 * response_file.c
 *		The temporary file that holds a long response on its way from an executor to the client.
 *
 * The executor writes the file and sends only its name. The worker opens it, and the executor then
 * deletes it. So neither has the response in memory, and a slow client occupies no executor.
 *
 * It is one of PostgreSQL's temporary files: temp_file_limit applies, and it is deleted if the
 * executor exits.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/fd.h"
#include "utils/wait_event.h"

#include "server/response_file.h"

#define NO_FILE (-1)

static File file = NO_FILE;
static off_t written;

void
response_file_append(const char *bytes, int length)
{
	if (file == NO_FILE)
	{
		file = OpenTemporaryFile(true);
		written = 0;
	}
	if (FileWrite(file, unconstify(char *, bytes), length, written, PG_WAIT_EXTENSION) != length)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write the response to a temporary file: %m"));
	written += length;
}

const char *
response_file_name(void)
{
	return file != NO_FILE ? FilePathName(file) : NULL;
}

void
response_file_delete(void)
{
	if (file != NO_FILE)
		FileClose(file);
	file = NO_FILE;
}

static void
close_unless_taken(void *argument)
{
	const ResponseFile *opened = argument;

	if (opened->descriptor >= 0)
		close(opened->descriptor);
}

ResponseFile *
response_file_open(const char *name)
{
	ResponseFile *opened = palloc(sizeof(ResponseFile));
	MemoryContextCallback *callback = palloc(sizeof(MemoryContextCallback));
	struct stat status;

	opened->descriptor = open(name, O_RDONLY | O_CLOEXEC);
	*callback = (MemoryContextCallback){.func = close_unless_taken, .arg = opened};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
	if (opened->descriptor < 0 || fstat(opened->descriptor, &status) != 0)
	{
		ereport(LOG, errcode_for_file_access(), errmsg("could not open file \"%s\": %m", name));
		return NULL;
	}
	opened->bytes = status.st_size;
	return opened;
}
