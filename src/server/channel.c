/*
 * channel.c
 *		The channel that carries one request to an executor, and its response back.
 *
 * A channel is a segment of dynamic shared memory with one shm_mq in each direction. So
 * either side learns at once when the other exits, and the memory is freed when both have
 * detached.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/proc.h"

#include "base/compat.h"
#include "db/record.h"
#include "server/channel.h"

/* The size of each shm_mq. A longer message passes through it in pieces. */
#define RING_BYTES ((Size) 128 * 1024)

static void
attach_ends(ExecutorChannel *channel, shm_mq *out, shm_mq *in)
{
	shm_mq_set_sender(out, MyProc);
	shm_mq_set_receiver(in, MyProc);
	channel->out = shm_mq_attach(out, channel->segment, NULL);
	channel->in = shm_mq_attach(in, channel->segment, NULL);
}

/*
 * Return a new segment, or log the error and return NULL. Other sessions can fill /dev/shm,
 * and an uncaught error would end the worker with all its connections. The transaction
 * exists only so that its abort cleans up after such an error.
 */
static dsm_segment *
try_create_segment(void)
{
	MemoryContext caller = CurrentMemoryContext;
	uint32 holdoff = QueryCancelHoldoffCount;
	dsm_segment *volatile segment = NULL;

	Assert(!IsTransactionState());
	StartTransactionCommand();
	PG_TRY();
	{
		segment = dsm_create(2 * RING_BYTES, 0);
		dsm_pin_mapping(segment);
	}
	PG_CATCH();
	{
		HOLD_INTERRUPTS();
		QueryCancelHoldoffCount = holdoff;
		EmitErrorReport();
		FlushErrorState();
		AbortCurrentTransaction();
		RESUME_INTERRUPTS();
	}
	PG_END_TRY();
	if (segment != NULL)
		CommitTransactionCommand();
	MemoryContextSwitchTo(caller);
	return segment;
}

bool
channel_create(ExecutorChannel *channel)
{
	char *memory;

	Assert(channel->segment == NULL);
	channel->segment = try_create_segment();
	if (channel->segment == NULL)
		return false;
	memory = dsm_segment_address(channel->segment);
	attach_ends(channel, shm_mq_create(memory, RING_BYTES),
				shm_mq_create(memory + RING_BYTES, RING_BYTES));
	return true;
}

bool
channel_attach(ExecutorChannel *channel, dsm_handle handle)
{
	char *memory;

	Assert(channel->segment == NULL);
	channel->segment = dsm_attach(handle);
	if (channel->segment == NULL)
		return false;
	memory = dsm_segment_address(channel->segment);
	attach_ends(channel, (shm_mq *) (memory + RING_BYTES), (shm_mq *) memory);
	return true;
}

void
channel_close(ExecutorChannel *channel)
{
	if (channel->segment == NULL)
		return;
	shm_mq_detach(channel->out);
	shm_mq_detach(channel->in);
	dsm_detach(channel->segment);
	channel->segment = NULL;
}

bytea *
channel_pack_request(const ServerRequest *request)
{
	StringInfo out = makeStringInfo();

	record_begin(out);
	record_put_byte(out, request->charged);
	record_put_string(out, request->method);
	record_put_string(out, request->target);
	for (int i = 0; i < HEADER_COUNT; i++)
		record_put_string(out, request->headers[i]);

	/* The body may contain NULs, so it comes last and takes the rest of the message. */
	Assert(request->body[request->length] == '\0');
	appendBinaryStringInfo(out, request->body, (int) request->length + 1);
	return DatumGetByteaP(record_datum(out));
}

bytea *
channel_pack_response(const ServerResponse *response, bool charged)
{
	StringInfo out = makeStringInfo();

	record_begin(out);
	record_put_byte(out, charged);
	record_put_int(out, response->status);
	record_put_byte(out, response->queue);
	record_put_byte(out, response->stop);
	record_put_string(out, response->type);
	record_put_string(out, response->body);
	record_put_string(out, response->file_name);
	record_put_string(out, response->header_name);
	record_put_string(out, response->header_value);
	return DatumGetByteaP(record_datum(out));
}

shm_mq_result
channel_send(ExecutorChannel *channel, const bytea *packed, bool wait)
{
	return shm_mq_send(channel->out, VARSIZE(packed), packed, !wait, true);
}

/* The record points into the channel's own memory, which lasts until the channel is closed. */
static shm_mq_result
receive(ExecutorChannel *channel, bool wait, RecordReader *record)
{
	Size size;
	void *bytes;
	shm_mq_result result = shm_mq_receive(channel->in, &size, &bytes, !wait);

	if (result == SHM_MQ_SUCCESS)
		*record = record_open(PointerGetDatum(bytes));
	return result;
}

shm_mq_result
channel_receive_request(ExecutorChannel *channel, ServerRequest *request)
{
	RecordReader record;
	shm_mq_result result = receive(channel, true, &record);

	if (result != SHM_MQ_SUCCESS)
		return result;
	request->charged = record_byte(&record);
	request->method = record_string(&record);
	request->target = record_string(&record);
	for (int i = 0; i < HEADER_COUNT; i++)
		request->headers[i] = record_string(&record);
	Assert(record.at < record.end && record.end[-1] == '\0');
	request->body = record.at;
	request->length = record.end - record.at - 1;
	return result;
}

/* The worker sends nothing after the request, so a receive returns only once it has detached. */
void
channel_await_close(ExecutorChannel *channel)
{
	RecordReader record;

	(void) receive(channel, true, &record);
}

static const char *
copy_string(RecordReader *record)
{
	const char *string = record_string(record);

	return string != NULL ? pstrdup(string) : NULL;
}

shm_mq_result
channel_receive_response(ExecutorChannel *channel, ServerResponse *response, bool *charged)
{
	RecordReader record;
	shm_mq_result result = receive(channel, false, &record);

	if (result != SHM_MQ_SUCCESS)
		return result;
	*charged = record_byte(&record);
	response->status = (int) record_int(&record);
	response->queue = (RequestQueue) record_byte(&record);
	response->stop = (StopReason) record_byte(&record);
	response->type = copy_string(&record);
	response->body = copy_string(&record);
	response->file_name = copy_string(&record);
	response->header_name = copy_string(&record);
	response->header_value = copy_string(&record);
	return result;
}
