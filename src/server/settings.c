/*
 * settings.c
 *		The settings catalog.http_*, which docs/rest.md describes for users.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/guc.h"

#include "server/settings.h"

char *setting_http_listen;
char *setting_http_database;
int setting_http_workers = 1;
int setting_http_executors = 3;
char *setting_http_tls_cert;
char *setting_http_tls_key;
bool setting_http_allow_plaintext = false;
char *setting_http_allowed_hosts;
char *setting_http_allowed_origins;
int setting_http_max_connections = 500;
int setting_http_header_timeout_ms = 10000;
int setting_http_wait_timeout_ms = 30000;
int setting_http_rate_limit = 200;

static void
define_text(const char *name, const char *description, char **variable, const char *fallback,
			GucContext context)
{
	DefineCustomStringVariable(name, description, NULL, variable, fallback, context,
							   GUC_SUPERUSER_ONLY, NULL, NULL, NULL);
}

void
server_define_settings(void)
{
	/* PostgreSQL lets only a preloaded library define a PGC_POSTMASTER setting. */
	GucContext at_start =
		process_shared_preload_libraries_in_progress ? PGC_POSTMASTER : PGC_SIGHUP;

	define_text("catalog.http_listen", "The address and port on which to serve HTTP, if any.",
				&setting_http_listen, "", at_start);
	define_text("catalog.http_database", "The database whose catalog is served over HTTP.",
				&setting_http_database, "postgres", at_start);
	define_text("catalog.http_tls_cert", "The PEM file of the HTTP server's certificate chain.",
				&setting_http_tls_cert, "", at_start);
	define_text("catalog.http_tls_key", "The PEM file of the HTTP server's private key.",
				&setting_http_tls_key, "", at_start);
	define_text("catalog.http_allowed_hosts", "The host names under which HTTP is served.",
				&setting_http_allowed_hosts, "", PGC_SIGHUP);
	define_text("catalog.http_allowed_origins", "Other sites whose pages may call the HTTP server.",
				&setting_http_allowed_origins, "", PGC_SIGHUP);
	DefineCustomBoolVariable("catalog.http_allow_plaintext",
							 "Allows HTTP without TLS on an address other than loopback.", NULL,
							 &setting_http_allow_plaintext, false, at_start, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.http_workers", "How many processes accept HTTP connections.",
							NULL, &setting_http_workers, 1, 1, MAX_HTTP_WORKERS, at_start, 0, NULL,
							NULL, NULL);
	DefineCustomIntVariable(
		"catalog.http_executors", "How many processes run the HTTP requests that may wait.", NULL,
		&setting_http_executors, 3, 2, MAX_HTTP_EXECUTORS, at_start, 0, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"catalog.http_max_connections", "How many connections each HTTP worker keeps.", NULL,
		&setting_http_max_connections, 500, 1, 10000, at_start, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.http_header_timeout",
							"How long an HTTP client may take over its headers.",
							"A body may take six times as long.", &setting_http_header_timeout_ms,
							10000, 100, 600000, PGC_SIGHUP, GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.http_wait_timeout",
							"How long an HTTP request waits for an executor, or for a lock.", NULL,
							&setting_http_wait_timeout_ms, 30000, 100, 3600000, PGC_SIGHUP,
							GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomIntVariable("catalog.http_rate_limit",
							"How many requests a token may make a second.", "Zero is no limit.",
							&setting_http_rate_limit, 200, 0, 1000000, PGC_SIGHUP, 0, NULL, NULL,
							NULL);
}
