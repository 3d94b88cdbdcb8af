/*
 * listener.c
 *		Opening the listening socket, and reading the TLS files.
 *
 * A mistake in the HTTP settings must not keep the database from starting, nor fill its log
 * with one restart after another. So it is logged once, and the worker exits or waits.
 */
#include "postgres.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "postmaster/interrupt.h"
#include "storage/fd.h"
#include "storage/ipc.h"

#include "base/limits.h"
#include "net/waiting.h"
#include "server/listener.h"
#include "server/settings.h"
#include "text/duration.h"

#define NO_HTTP "the catalog serves no HTTP: %s"

COMPAT_NORETURN static void give_up(const char *reason, const char *hint);

/*
 * Log the problem and exit with status 0, so that the postmaster does not restart the worker. It
 * would only fail again, because these settings cannot change until the server is restarted.
 */
static void
give_up(const char *reason, const char *hint)
{
	ereport(WARNING, errmsg(NO_HTTP, reason), errhint("%s", hint));
	proc_exit(0);
}

void
listener_restart_on_reload(const char *reason, const char *hint)
{
	ereport(WARNING, errmsg(NO_HTTP, reason), errhint("%s", hint),
			errdetail("It tries again when the configuration is reloaded."));
	while (!ConfigReloadPending)
		wait_briefly(0, PGINVALID_SOCKET, MINUTE_MS);
	proc_exit(1);
}

/* Parse catalog.http_listen, which is a numeric address or "localhost", and a port. */
static struct addrinfo *
resolve_address(void)
{
	struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST};
	struct addrinfo *found;
	char *host = pstrdup(setting_http_listen);
	char *port = strrchr(host, ':');
	char *end = NULL;
	long number = port != NULL ? strtol(port + 1, &end, 10) : 0;

	if (number >= 1 && number <= PG_UINT16_MAX && *end == '\0')
	{
		*port = '\0';
		if (*host == '[' && port[-1] == ']')
		{
			host++;
			port[-1] = '\0';
		}
		if (getaddrinfo(strcmp(host, "localhost") == 0 ? "127.0.0.1" : host, port + 1, &wanted,
						&found) == 0)
			return found;
	}
	give_up(psprintf("catalog.http_listen is \"%s\", which is not an address and a port",
					 setting_http_listen),
			"Write it as 127.0.0.1:8080, 0.0.0.0:8443 or [::1]:8080.");
}

static bool
is_loopback(const struct addrinfo *address)
{
	if (address->ai_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&((struct sockaddr_in6 *) address->ai_addr)->sin6_addr);
	return ntohl(((struct sockaddr_in *) address->ai_addr)->sin_addr.s_addr) >> 24 == 127;
}

/* Return PGINVALID_SOCKET on failure, with errno set. Several workers share one port. */
static pgsocket
listen_on(const struct addrinfo *address)
{
	const int on = 1;
	const int shares_port = setting_http_workers > 1;
	pgsocket listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int cause;

	if (listener == PGINVALID_SOCKET ||
		(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
		 setsockopt(listener, SOL_SOCKET, SO_REUSEPORT, &shares_port, sizeof(shares_port)) == 0 &&
		 bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
		 listen(listener, SOMAXCONN) == 0))
		return listener;
	cause = errno;
	close(listener);
	errno = cause;
	return PGINVALID_SOCKET;
}

pgsocket
listener_open(void)
{
	struct addrinfo *address = resolve_address();
	pgsocket listener;

	if (!is_loopback(address) && !server_uses_tls() && !setting_http_allow_plaintext)
		give_up(psprintf("tokens would reach %s unencrypted", setting_http_listen),
				"Set catalog.http_tls_cert and catalog.http_tls_key, or behind a proxy "
				"that speaks TLS, catalog.http_allow_plaintext.");

	for (int attempt = 0; (listener = listen_on(address)) == PGINVALID_SOCKET; attempt++)
	{
		if (attempt == 0)
			ereport(WARNING, errmsg("the catalog could not listen on %s: %m", setting_http_listen),
					errdetail("It tries again every second."));
		wait_until(deadline_after(SECOND_MS));
	}
	freeaddrinfo(address);
	return listener;
}

char *
listener_read_pem(const char *setting, const char *path, bool is_key)
{
	FILE *file = AllocateFile(path, PG_BINARY_R);
	struct stat status;
	size_t length;
	char *text;

	if (file == NULL || fstat(fileno(file), &status) != 0)
		listener_restart_on_reload(
			psprintf("could not read %s \"%s\": %m", setting, path),
			"TLS needs both files.  A relative path starts at the data directory.");
	if (is_key && (status.st_mode & S_IRWXO) != 0)
		listener_restart_on_reload(
			psprintf("every user has access to the private key \"%s\"", path),
			"Give it the permissions 0600 or 0640.");

	length = Min(status.st_size, MEBIBYTE);
	text = palloc(length + 1);
	text[fread(text, 1, length, file)] = '\0';
	FreeFile(file);
	return text;
}
