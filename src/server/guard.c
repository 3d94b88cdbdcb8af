/*
 * guard.c
 *		Checking the Host and Origin headers, and reading the Authorization header.
 *
 * The Host check prevents DNS rebinding, in which a web page points its own host name at our
 * address. So only configured names are served, besides IP addresses and "localhost", which
 * no other site can own.
 *
 * This file links without a server, for the fuzzer.
 */
#include "postgres.h"

#include <arpa/inet.h>

#include "server/guard.h"
#include "text/utf8.h"

#define SEPARATORS ", \t"

static bool
is_listed(const char *name, const char *list)
{
	char *rest = pstrdup(list);

	for (const char *item; (item = strsep(&rest, SEPARATORS)) != NULL;)
	{
		if (*item != '\0' && (strcmp(item, "*") == 0 || pg_strcasecmp(item, name) == 0))
			return true;
	}
	return false;
}

static bool
is_port_or_nothing(const char *text)
{
	return *text == '\0' || (*text == ':' && text[1 + strspn(text + 1, "0123456789")] == '\0');
}

bool
guard_allows_host(const char *host, const char *allowed_hosts)
{
	struct in6_addr address;
	size_t length = strcspn(host, *host == '[' ? "]" : ":");
	char *name = pnstrdup(host, length);

	if (*host == '[')
		return host[length] == ']' && is_port_or_nothing(host + length + 1) &&
			   inet_pton(AF_INET6, name + 1, &address) == 1;
	return is_port_or_nothing(host + length) &&
		   (inet_pton(AF_INET, name, &address) == 1 || pg_strcasecmp(name, "localhost") == 0 ||
			is_listed(name, allowed_hosts));
}

/* Our own pages are allowed under either scheme, since a proxy in front may add TLS. */
bool
guard_allows_origin(const char *origin, const char *host, const char *allowed_origins)
{
	return !has_control_character(origin) &&
		   (pg_strcasecmp(origin, psprintf("http://%s", host)) == 0 ||
			pg_strcasecmp(origin, psprintf("https://%s", host)) == 0 ||
			is_listed(origin, allowed_origins));
}

const char *
guard_bearer(const char *authorization)
{
	static const char scheme[] = "Bearer ";
	const char *token;

	if (authorization == NULL || pg_strncasecmp(authorization, scheme, strlen(scheme)) != 0)
		return NULL;
	token = authorization + strlen(scheme);
	token += strspn(token, " \t");
	return pnstrdup(token, strcspn(token, " \t"));
}
