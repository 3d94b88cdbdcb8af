/*
 * channel.h
 *		The channel that carries one request to an executor, and its response back.
 *
 * The HTTP worker (worker.c) has the client's connection. It passes writes and slow requests to an
 * executor process (executor.c).
 */
#ifndef CATALOG_CHANNEL_H
#define CATALOG_CHANNEL_H

#include "storage/shm_mq.h"

#include "server/message.h"

/* One process's end of a channel. */
typedef struct ExecutorChannel
{
	dsm_segment *segment; /* NULL while the channel is closed */
	shm_mq_handle *out;
	shm_mq_handle *in;
} ExecutorChannel;

/* For a worker, outside any transaction. Returns false if there is no shared memory. */
extern bool channel_create(ExecutorChannel *channel);

/* For an executor.  Returns false if the worker has exited meanwhile. */
extern bool channel_attach(ExecutorChannel *channel, dsm_handle handle);

/* For an executor that has sent its response: wait until the worker has closed its end. */
extern void channel_await_close(ExecutorChannel *channel);

/* Closing a closed channel does nothing. */
extern void channel_close(ExecutorChannel *channel);

/*
 * Serialize a message for channel_send. "charged" tells the worker whether the request has been
 * counted against its token's rate limit, so that a rerun is not counted again.
 */
extern bytea *channel_pack_request(const ServerRequest *request);
extern bytea *channel_pack_response(const ServerResponse *response, bool charged);

/* Without "wait", call again with the same arguments after SHM_MQ_WOULD_BLOCK. */
extern shm_mq_result channel_send(ExecutorChannel *channel, const bytea *packed, bool wait);

/*
 * An executor waits for its request, which lasts until the channel is closed. A worker gets
 * SHM_MQ_WOULD_BLOCK until the response is complete, and then a copy in the current memory context.
 */
extern shm_mq_result channel_receive_request(ExecutorChannel *channel, ServerRequest *request);
extern shm_mq_result channel_receive_response(ExecutorChannel *channel, ServerResponse *response,
											  bool *charged);

#endif
