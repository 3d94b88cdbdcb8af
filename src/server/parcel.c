/*
 * parcel.c
 *		Carrying one request to an executor, and its response back.
 *
 * A parcel is a segment of dynamic shared memory with a queue each way, so
 * either side learns at once when the other dies, and nothing is left behind.
 */
#include "postgres.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "storage/proc.h"

#include "base/compat.h"
#include "db/record.h"
#include "server/parcel.h"

#define QUEUE_BYTES ((Size) 128 * 1024)

static void
connect_queues(Parcel *parcel, shm_mq *out, shm_mq *in)
{
	shm_mq_set_sender(out, MyProc);
	shm_mq_set_receiver(in, MyProc);
	parcel->out = shm_mq_attach(out, parcel->segment, NULL);
	parcel->in = shm_mq_attach(in, parcel->segment, NULL);
}

/*
 * Other sessions can fill /dev/shm, and an error here would end the worker with all
 * its connections.  The transaction is there to clean up after one.
 */
static dsm_segment *
try_segment(void)
{
	MemoryContext caller = CurrentMemoryContext;
	uint32 holdoff = QueryCancelHoldoffCount;
	dsm_segment *volatile segment = NULL;

	StartTransactionCommand();
	PG_TRY();
	{
		segment = dsm_create(2 * QUEUE_BYTES, 0);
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
parcel_create(Parcel *parcel)
{
	char *memory;

	parcel->segment = try_segment();
	if (parcel->segment == NULL)
		return false;
	memory = dsm_segment_address(parcel->segment);
	connect_queues(parcel, shm_mq_create(memory, QUEUE_BYTES),
				   shm_mq_create(memory + QUEUE_BYTES, QUEUE_BYTES));
	return true;
}

bool
parcel_attach(Parcel *parcel, dsm_handle handle)
{
	char *memory;

	parcel->segment = dsm_attach(handle);
	if (parcel->segment == NULL)
		return false;
	memory = dsm_segment_address(parcel->segment);
	connect_queues(parcel, (shm_mq *) (memory + QUEUE_BYTES), (shm_mq *) memory);
	return true;
}

void
parcel_close(Parcel *parcel)
{
	if (parcel->segment == NULL)
		return;
	shm_mq_detach(parcel->out);
	shm_mq_detach(parcel->in);
	dsm_detach(parcel->segment);
	parcel->segment = NULL;
}

bytea *
parcel_pack_request(const Request *request)
{
	StringInfo out = makeStringInfo();

	record_begin(out);
	record_put_byte(out, request->charged);
	record_put_string(out, request->method);
	record_put_string(out, request->target);
	for (int i = 0; i < HEADER_COUNT; i++)
		record_put_string(out, request->headers[i]);
	appendBinaryStringInfo(out, request->body, (int) request->length + 1);
	return DatumGetByteaP(record_datum(out));
}

bytea *
parcel_pack_response(const Response *response, bool charged)
{
	StringInfo out = makeStringInfo();

	record_begin(out);
	record_put_byte(out, charged);
	record_put_int(out, response->status);
	record_put_byte(out, response->lane);
	record_put_string(out, response->type);
	record_put_string(out, response->body);
	record_put_string(out, response->header_name);
	record_put_string(out, response->header_value);
	return DatumGetByteaP(record_datum(out));
}

shm_mq_result
parcel_send(Parcel *parcel, const bytea *packed, bool wait)
{
	return shm_mq_send(parcel->out, VARSIZE(packed), packed, !wait, true);
}

static shm_mq_result
receive(Parcel *parcel, bool wait, Record *record)
{
	Size size;
	void *bytes;
	shm_mq_result result = shm_mq_receive(parcel->in, &size, &bytes, !wait);

	if (result == SHM_MQ_SUCCESS)
		*record = record_open(PointerGetDatum(memcpy(palloc(size), bytes, size)));
	return result;
}

shm_mq_result
parcel_receive_request(Parcel *parcel, Request *request)
{
	Record record;
	shm_mq_result result = receive(parcel, true, &record);

	if (result != SHM_MQ_SUCCESS)
		return result;
	request->charged = record_byte(&record);
	request->method = record_string(&record);
	request->target = record_string(&record);
	for (int i = 0; i < HEADER_COUNT; i++)
		request->headers[i] = record_string(&record);
	request->body = record.at;
	request->length = record.end - record.at - 1;
	return result;
}

shm_mq_result
parcel_receive_response(Parcel *parcel, Response *response, bool *charged)
{
	Record record;
	shm_mq_result result = receive(parcel, false, &record);

	if (result != SHM_MQ_SUCCESS)
		return result;
	*charged = record_byte(&record);
	response->status = (int) record_int(&record);
	response->lane = (Lane) record_byte(&record);
	response->type = record_string(&record);
	response->body = record_string(&record);
	response->header_name = record_string(&record);
	response->header_value = record_string(&record);
	return result;
}
