/*
 * worker.c
 *		The HTTP worker process, which accepts connections and answers quick reads.
 *
 * libmicrohttpd runs without threads: the main loop waits on its epoll descriptor and then
 * lets it call exchange.c. A request that writes or takes long goes to an executor, through
 * dispatch.c, and its connection is suspended meanwhile.
 */
#include "postgres.h"

#include <sys/resource.h>

#include "server/backend.h"
#include "server/clients.h"
#include "server/dispatch.h"
#include "server/exchange.h"
#include "server/listener.h"
#include "server/settings.h"
#include "server/shares.h"
#include "server/slots.h"

#define HEADER_MEMORY_BYTES ((size_t) 48 * 1024)
#define TLS_VERSIONS "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"
#define TICK_MS 250

extern PGDLLEXPORT void catalog_http_worker_main(Datum slot);

/*
 * Raise the limit on open files by two for each client: its socket, and a static file that is being
 * sent. PostgreSQL assumes that it may use up the original limit by itself.
 */
static void
raise_descriptor_limit(int connections)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
	{
		limit.rlim_cur = Min(limit.rlim_max, limit.rlim_cur + 2 * (rlim_t) connections);
		(void) setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/*
 * On a fatal error in libmicrohttpd, end only this process. The library's default is to abort(),
 * which would make the postmaster restart the whole server.
 */
static void
on_panic(void *unused, const char *file, unsigned int line, const char *reason)
{
	elog(FATAL, "libmicrohttpd gave up: %s", reason != NULL ? reason : "no reason was given");
}

static struct MHD_Daemon *
start_daemon(void)
{
	unsigned int flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME;
	int connections =
		setting_http_max_connections + MAX_RESERVED_CONNECTIONS + MAX_SPARED_CONNECTIONS;
	struct MHD_OptionItem tls[4] = {{MHD_OPTION_END, 0, NULL}};
	struct MHD_Daemon *daemon;

	if (server_uses_tls())
	{
		flags |= MHD_USE_TLS;
		tls[0] = (struct MHD_OptionItem){
			MHD_OPTION_HTTPS_MEM_CERT, 0,
			listener_read_pem("catalog.http_tls_cert", setting_http_tls_cert, false)};
		tls[1] = (struct MHD_OptionItem){
			MHD_OPTION_HTTPS_MEM_KEY, 0,
			listener_read_pem("catalog.http_tls_key", setting_http_tls_key, true)};
		tls[2] = (struct MHD_OptionItem){MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_VERSIONS};
	}
	raise_descriptor_limit(connections);
	MHD_set_panic_func(on_panic, NULL);

	/* clang-format off */
	daemon = MHD_start_daemon(flags, 0, NULL, NULL, exchange_advance, NULL,
							  MHD_OPTION_LISTEN_SOCKET, listener_open(),
							  MHD_OPTION_CONNECTION_LIMIT, (unsigned int) connections,
							  MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_MEMORY_BYTES,
							  MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
							  MHD_OPTION_NOTIFY_CONNECTION, client_on_connection, NULL,
							  MHD_OPTION_URI_LOG_CALLBACK, exchange_begin, NULL,
							  MHD_OPTION_NOTIFY_COMPLETED, exchange_end, NULL,
							  MHD_OPTION_ARRAY, tls,
							  MHD_OPTION_END);
	/* clang-format on */
	if (daemon == NULL && server_uses_tls())
		listener_restart_on_reload(
			"the certificate and the key were not accepted",
			"They must be PEM files that belong together, with no passphrase.");
	if (daemon == NULL)
		elog(ERROR, "could not start libmicrohttpd");
	return daemon;
}

void
catalog_http_worker_main(Datum slot)
{
	struct MHD_Daemon *daemon;
	pgsocket events;

	backend_connect();
	daemon = start_daemon();
	events = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
	slots_claim_for_worker(DatumGetInt32(slot));
	ereport(LOG,
			errmsg("the catalog of database \"%s\" is served at %s://%s", setting_http_database,
				   server_uses_tls() ? "https" : "http", setting_http_listen));

	for (;;)
	{
		MHD_UNSIGNED_LONG_LONG timeout = TICK_MS;
		MHD_UNSIGNED_LONG_LONG tick;

		shares_begin_round();
		exchanges_run_deferred();
		MHD_run(daemon);

		/* When dispatch_poll resumes a connection, the descriptor becomes readable again. */
		tick = dispatch_poll() ? DISPATCH_TICK_MS : TICK_MS;
		clients_expire();
		if (clients_count() > setting_http_max_connections)
		{
			exchanges_identify_senders();
			clients_evict();
		}
		slots_report_load(clients_count(), dispatch_waiting_count());
		(void) MHD_get_timeout(daemon, &timeout);
		backend_wait(events, exchanges_are_deferred() ? 0 : (long) Min(timeout, tick));
	}
}
