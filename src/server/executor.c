/*
 * executor.c
 *		A process that runs the requests that may wait, one at a time.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "server/backend.h"
#include "server/background.h"
#include "server/parcel.h"
#include "server/serve.h"
#include "server/shared.h"
#include "text/duration.h"
#include "worker/process.h"

extern PGDLLEXPORT void catalog_http_executor_main(Datum seat);

static Parcel parcel;
static Request request;
static bool is_answered;

static void
answer(const Response *response)
{
	if (!is_answered)
		parcel_send(&parcel, parcel_pack_response(response, request.charged), true);
	is_answered = true;
}

static void
execute(Lane lane, dsm_handle handle)
{
	Response response = {.lane = lane};

	is_answered = false;
	if (parcel_attach(&parcel, handle) &&
		parcel_receive_request(&parcel, &request) == SHM_MQ_SUCCESS)
	{
		while (response.status == 0 && response.lane == lane)
			response = serve(&request, lane);
		answer(&response);
	}
	parcel_close(&parcel);
}

void
catalog_http_executor_main(Datum seat)
{
	backend_connect();
	background_answer_through(answer);
	shared_seat_executor(DatumGetInt32(seat));

	for (;;)
	{
		dsm_handle handle;
		Lane lane;

		while (shared_take_work(&lane, &handle))
		{
			MemoryContext scratch;

			process_reload();
			scratch = scratch_begin();
			execute(lane, handle);
			scratch_end(scratch);
			shared_finish_work();
		}
		backend_wait(PGINVALID_SOCKET, 10 * SECOND_MS);
	}
}
