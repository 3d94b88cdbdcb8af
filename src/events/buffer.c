/*
 * buffer.c
 *		The records that a transaction has set aside for its commit.
 *
 * The records lie end to end, first in the file and then in memory.  A tuplestore would not do: it
 * cannot discard its last rows, and it is unusable after a failed write, such as on a full disk.
 */
#include "postgres.h"

#include "access/xact.h"
#include "commands/tablespace.h"
#include "storage/fd.h"
#include "utils/resowner.h"
#include "utils/wait_event.h"

#include "base/compat.h"
#include "base/scratch.h"
#include "events/buffer.h"

#define MEMORY_BYTES (256 * 1024)

/* How much the buffer held when a subtransaction first added to it. */
typedef struct BufferMark
{
	SubTransactionId subtransaction;
	int64 bytes;
	int64 count;
} BufferMark;

struct CommitBuffer
{
	File file; /* 0 until it is needed */
	int64 file_bytes;
	StringInfoData memory;
	int64 count;
	int longest; /* the size of the longest record */
	List *marks; /* of BufferMark, in the order of their subtransactions' ids */
};

CommitBuffer *
buffer_begin(void)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	CommitBuffer *buffer = palloc0(sizeof(CommitBuffer));

	initStringInfo(&buffer->memory);
	MemoryContextSwitchTo(caller);
	return buffer;
}

void
buffer_close(CommitBuffer *buffer)
{
	if (buffer->file > 0)
		FileClose(buffer->file);
	buffer->file = 0;
}

static void
move_to_file(CommitBuffer *buffer)
{
	if (buffer->file == 0)
	{
		ResourceOwner owner = CurrentResourceOwner;

		PrepareTempTablespaces();
		CurrentResourceOwner = TopTransactionResourceOwner;
		buffer->file = OpenTemporaryFile(false);
		CurrentResourceOwner = owner;
	}
	if (FileWrite(buffer->file, buffer->memory.data, buffer->memory.len, buffer->file_bytes,
				  WAIT_EVENT_BUFFILE_WRITE) != buffer->memory.len)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write events to a temporary file: %m"));
	buffer->file_bytes += buffer->memory.len;
	resetStringInfo(&buffer->memory);
}

/*
 * A subtransaction's id is higher than those of all that began before it.  So if the last mark has
 * a higher id than the current one, it is inside the current one, and serves for both.
 */
static void
mark_subtransaction(CommitBuffer *buffer)
{
	SubTransactionId current = GetCurrentSubTransactionId();
	MemoryContext caller;
	BufferMark *mark;

	if (buffer->marks != NIL && ((BufferMark *) llast(buffer->marks))->subtransaction >= current)
		return;
	caller = MemoryContextSwitchTo(TopTransactionContext);
	mark = palloc(sizeof(BufferMark));
	*mark = (BufferMark){current, buffer->file_bytes + buffer->memory.len, buffer->count};
	buffer->marks = lappend(buffer->marks, mark);
	MemoryContextSwitchTo(caller);
}

/* Each record is padded, so that the next one's header is aligned. */
void
buffer_add(CommitBuffer *buffer, Datum record)
{
	int size = (int) VARSIZE(DatumGetPointer(record));

	mark_subtransaction(buffer);
	if (buffer->memory.len >= MEMORY_BYTES)
		move_to_file(buffer);
	enlargeStringInfo(&buffer->memory, (int) INTALIGN(size));
	appendBinaryStringInfo(&buffer->memory, DatumGetPointer(record), size);
	appendStringInfoSpaces(&buffer->memory, (int) INTALIGN(size) - size);
	buffer->longest = Max(buffer->longest, (int) INTALIGN(size));
	buffer->count++;
}

void
buffer_roll_back(CommitBuffer *buffer, SubTransactionId subtransaction)
{
	while (buffer->marks != NIL &&
		   ((BufferMark *) llast(buffer->marks))->subtransaction >= subtransaction)
	{
		BufferMark *mark = llast(buffer->marks);

		buffer->file_bytes = Min(buffer->file_bytes, mark->bytes);
		buffer->memory.len = (int) (mark->bytes - buffer->file_bytes);
		buffer->count = mark->count;
		buffer->marks = list_delete_last(buffer->marks);
		pfree(mark);
	}
}

int64
buffer_count(const CommitBuffer *buffer)
{
	return buffer->count;
}

bool
buffer_is_large(const CommitBuffer *buffer)
{
	return buffer->file_bytes > 0;
}

/* Visit the records that lie wholly in these bytes, and return how many bytes they take. */
static int
visit_records(const char *bytes, int length, void (*visit)(void *, RecordReader), void *argument)
{
	MemoryContext scratch = scratch_begin();
	int at = 0;

	for (; at < length && (int) VARSIZE(bytes + at) <= length - at; scratch_reset(scratch))
	{
		visit(argument, record_open(PointerGetDatum(bytes + at)));
		at += (int) INTALIGN(VARSIZE(bytes + at));
	}
	scratch_end(scratch);
	return at;
}

void
buffer_read(const CommitBuffer *buffer, void (*visit)(void *argument, RecordReader record),
			void *argument)
{
	int room = Max(MEMORY_BYTES, buffer->longest);
	char *bytes = buffer_is_large(buffer) ? palloc(room) : NULL;

	for (int64 offset = 0; offset < buffer->file_bytes;)
	{
		int length = (int) Min(room, buffer->file_bytes - offset);

		if (FileRead(buffer->file, bytes, length, offset, WAIT_EVENT_BUFFILE_READ) != length)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not read events from a temporary file: %m"));
		offset += visit_records(bytes, length, visit, argument);
	}
	visit_records(buffer->memory.data, buffer->memory.len, visit, argument);
}
