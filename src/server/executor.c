/*
 * executor.c
 *		The executor process, which runs writes and slow requests, one at a time.
 *
 * It sleeps until a worker puts a request's channel in its slot (see slots.c), reads the
 * request from that channel, and sends the response back through it.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "calls/backup.h"
#include "server/backend.h"
#include "server/background.h"
#include "server/channel.h"
#include "server/response_file.h"
#include "server/serve.h"
#include "server/slots.h"
#include "text/duration.h"
#include "worker/process.h"

extern PGDLLEXPORT void catalog_http_executor_main(Datum slot);

static ExecutorChannel channel;
static ServerRequest request;
static bool is_answered;

/* Only the first response is sent: an import answers early, and then goes on working. */
static void
send_response(const ServerResponse *response)
{
	if (!is_answered)
		channel_send(&channel, channel_pack_response(response, request.charged), true);
	is_answered = true;
}

static void
execute(RequestQueue queue, dsm_handle handle)
{
	ServerResponse response = {.queue = queue};

	is_answered = false;
	if (channel_attach(&channel, handle) &&
		channel_receive_request(&channel, &request) == SHM_MQ_SUCCESS)
	{
		/*
		 * The status 0 with the same queue means "run it again here, in a new transaction", unless
		 * the request was displaced. An import does that; see background.c.
		 */
		while (response.status == 0 && response.queue == queue && response.stop == STOP_NONE)
		{
			response = serve(&request, queue);
			if (response.file_name == NULL)
				response_file_delete(); /* a request that failed may have begun one */
		}
		serve_lost_calls();
		send_response(&response);

		/* The worker opens the file before it closes the channel. */
		if (response.file_name != NULL)
			channel_await_close(&channel);
		response_file_delete();
	}
	channel_close(&channel);
}

void
catalog_http_executor_main(Datum slot)
{
	backend_connect();
	call_backup_keep_all();
	background_set_early_answer(send_response);
	slots_claim_for_executor(DatumGetInt32(slot));

	for (;;)
	{
		dsm_handle handle;
		RequestQueue queue;

		while (slots_assigned_request(&queue, &handle))
		{
			MemoryContext scratch;

			process_reload_config();
			scratch = scratch_begin();
			execute(queue, handle);
			scratch_end(scratch);
			slots_set_idle();
		}
		backend_wait(PGINVALID_SOCKET, SECOND_MS);
	}
}
