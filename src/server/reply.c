/*
 * reply.c
 *		Handing a response to libmicrohttpd, with its security and caching headers.
 */
#include "postgres.h"

#include <unistd.h>

#include "miscadmin.h"

#include "server/clients.h"
#include "server/metrics.h"
#include "server/portal.h"
#include "server/reply.h"

#define PORTAL_POLICY                                                                              \
	"default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "                 \
	"frame-ancestors 'none'"
#define DATA_POLICY "default-src 'none'; frame-ancestors 'none'"

/* A NULL name or value adds nothing. */
static void
add_header(struct MHD_Response *reply, const char *name, const char *value)
{
	if (name != NULL && value != NULL)
		(void) MHD_add_response_header(reply, name, value);
}

/* Add the headers that every response has, pass it to libmicrohttpd, and count it. */
static enum MHD_Result
send_reply(struct MHD_Connection *connection, int status, struct MHD_Response *reply)
{
	enum MHD_Result result;

	add_header(reply, "X-Content-Type-Options", "nosniff");
	result = MHD_queue_response(connection, status, reply);
	MHD_destroy_response(reply);
	client_set_stage(connection, STAGE_ANSWERING);
	metrics_count_response(status);
	return result;
}

/* libmicrohttpd takes over the descriptor of a body that is in a file. */
static struct MHD_Response *
create_reply(const ServerResponse *response)
{
	const char *body = response->body != NULL ? response->body : "";
	struct MHD_Response *reply;

	if (response->file == NULL)
		return MHD_create_response_from_buffer(strlen(body), unconstify(char *, body),
											   MHD_RESPMEM_PERSISTENT);
	reply = MHD_create_response_from_fd64(response->file->bytes, response->file->descriptor);
	if (reply != NULL)
		response->file->descriptor = -1;
	return reply;
}

enum MHD_Result
reply_with(struct MHD_Connection *connection, const ServerResponse *response, const char *origin)
{
	struct MHD_Response *reply = create_reply(response);

	if (reply == NULL)
		return MHD_NO;
	add_header(reply, "Content-Type", response->type);
	add_header(reply, "Cache-Control", "no-store");
	add_header(reply, "Content-Security-Policy", DATA_POLICY);
	add_header(reply, response->header_name, response->header_value);
	if (origin != NULL)
	{
		add_header(reply, "Access-Control-Allow-Origin", origin);
		add_header(reply, "Access-Control-Allow-Methods", "GET, POST, PUT, DELETE");
		add_header(reply, "Access-Control-Expose-Headers", response->header_name);
	}
	return send_reply(connection, response->status, reply);
}

enum MHD_Result
reply_with_portal(struct MHD_Connection *connection, const RequestTarget *target)
{
	char share_folder[MAXPGPATH];
	struct MHD_Response *reply;
	ServerResponse refusal;
	PortalFile file;

	get_share_path(my_exec_path, share_folder);
	if (!portal_open(share_folder, target,
					 MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Accept-Encoding"),
					 &file, &refusal))
		return reply_with(connection, &refusal, NULL);

	reply = MHD_create_response_from_fd64(file.size, file.descriptor);
	if (reply == NULL)
	{
		close(file.descriptor);
		return MHD_NO;
	}
	add_header(reply, "Content-Type", file.type);
	add_header(reply, "Content-Encoding", file.is_gzip ? "gzip" : NULL);
	add_header(reply, "Vary", "Accept-Encoding");
	add_header(reply, "Cache-Control",
			   file.is_immutable ? "public, max-age=31536000, immutable" : "no-cache");
	add_header(reply, "Content-Security-Policy", PORTAL_POLICY);
	add_header(reply, "Referrer-Policy", "same-origin");
	return send_reply(connection, 200, reply);
}
