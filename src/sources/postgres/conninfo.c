/*
 * conninfo.c
 *		Parsing and checking the option "conninfo", a libpq connection string.
 *
 * libpq runs as the server's operating system user. By default it would sign in with that
 * user's password file, certificate, Kerberos ticket or peer identity. Only a trusted
 * connection, one that a superuser configured, may use those.
 */
#include "postgres.h"

#include "libpq-fe.h"

#include "sources/postgres/conninfo.h"
#include "text/utf8.h"

/* The keywords that any administrator may use. A keyword that a later libpq adds is refused. */
static const char *const harmless_keywords[] = {"host",
												"hostaddr",
												"port",
												"dbname",
												"user",
												"options",
												"application_name",
												"fallback_application_name",
												"client_encoding",
												"connect_timeout",
												"keepalives",
												"keepalives_idle",
												"keepalives_interval",
												"keepalives_count",
												"tcp_user_timeout",
												"sslmode",
												"sslsni",
												"sslnegotiation",
												"sslcompression",
												"ssl_min_protocol_version",
												"ssl_max_protocol_version",
												"channel_binding",
												"target_session_attrs",
												"load_balance_hosts",
												"require_auth",
												NULL};

static const char *const secret_keywords[] = {
	"password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key", NULL};

static bool
is_listed(const char *keyword, const char *const *list)
{
	while (*list != NULL && strcmp(*list, keyword) != 0)
		list++;
	return *list != NULL;
}

static ListCell *
value_of(Conninfo conninfo, const char *keyword)
{
	ListCell *name;
	ListCell *value;

	forboth(name, conninfo.keywords, value, conninfo.values)
	{
		if (strcmp(lfirst(name), keyword) == 0)
			return value;
	}
	return NULL;
}

const char *
conninfo_get(Conninfo conninfo, const char *keyword)
{
	const ListCell *cell = value_of(conninfo, keyword);

	return cell != NULL ? lfirst(cell) : NULL;
}

void
conninfo_set(Conninfo *conninfo, const char *keyword, const char *value)
{
	ListCell *cell = value_of(*conninfo, keyword);

	if (cell != NULL)
		lfirst(cell) = pstrdup(value);
	else
	{
		conninfo->keywords = lappend(conninfo->keywords, pstrdup(keyword));
		conninfo->values = lappend(conninfo->values, pstrdup(value));
	}
}

/* Split at commas, keeping empty items. NULL gives one empty item. */
static List *
comma_list(const char *text)
{
	List *items = NIL;

	for (const char *at = text != NULL ? text : "";; at++)
	{
		size_t length = strcspn(at, ",");

		items = lappend(items, pnstrdup(at, length));
		at += length;
		if (*at == '\0')
			return items;
	}
}

int
conninfo_host_count(Conninfo conninfo)
{
	int hosts = list_length(comma_list(conninfo_get(conninfo, "host")));
	int addresses = list_length(comma_list(conninfo_get(conninfo, "hostaddr")));

	return Max(hosts, addresses);
}

const char *
conninfo_of_host(Conninfo conninfo, const char *keyword, int n)
{
	List *items = comma_list(conninfo_get(conninfo, keyword));

	return list_nth(items, Min(n, list_length(items) - 1));
}

static void
free_options(void *options)
{
	PQconninfoFree(options);
}

Conninfo
conninfo_split(const char *text)
{
	MemoryContextCallback *release = palloc0(sizeof(MemoryContextCallback));
	Conninfo conninfo = {NIL, NIL};
	char *libpq_problem = NULL;
	PQconninfoOption *options = PQconninfoParse(text, &libpq_problem);

	if (options == NULL)
	{
		char problem[256];

		/* libpq's message quotes the input, so omit it if the input might hold a password. */
		bool is_safe = strcasestr(text, "pass") == NULL && strchr(text, '@') == NULL;

		strlcpy(problem, libpq_problem != NULL ? libpq_problem : "out of memory", sizeof(problem));
		PQfreemem(libpq_problem);
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"conninfo\" is not a connection string"),
				is_safe ? errdetail("%s.", utf8_excerpt(problem, strlen(problem), sizeof(problem)))
						: 0,
				errhint("Write it as \"host=db.example.com dbname=shop user=reader\"."));
	}

	release->func = free_options;
	release->arg = options;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, release);
	for (; options->keyword != NULL; options++)
	{
		if (options->val != NULL)
			conninfo_set(&conninfo, options->keyword, options->val);
	}
	return conninfo;
}

Conninfo
conninfo_parse(const Connection *connection)
{
	Conninfo conninfo = conninfo_split(connection_option(connection, "conninfo"));

	for (int i = 0; i < list_length(conninfo.keywords); i++)
	{
		const char *keyword = list_nth(conninfo.keywords, i);

		if (is_listed(keyword, secret_keywords))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("\"conninfo\" must not hold a password"),
					errhint("Give it in the secrets: '{\"password\": \"...\"}'."));
		if (!connection->trusted && !is_listed(keyword, harmless_keywords))
			ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("only a superuser may use \"%s\" in \"conninfo\"", keyword));
	}

	if (!connection->trusted && connection_secret(connection, "password") == NULL)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("only a superuser may use a \"conninfo\" without a password"),
				errdetail("It would sign in with the server's own identity."),
				errhint("Give the secret \"password\" (changing the address clears the old one), "
						"or give \"conninfo\" again as a superuser."));
	return conninfo;
}

Conninfo
conninfo_for_scan(const Connection *connection)
{
	Conninfo conninfo = conninfo_parse(connection);
	const char *password = connection_password(connection, "password");
	const char *ca_file = connection_option(connection, "ca_file");

	if (password != NULL)
		conninfo_set(&conninfo, "password", password);
	if (ca_file != NULL)
	{
		conninfo_set(&conninfo, "sslrootcert", ca_file);
		if (conninfo_get(conninfo, "sslmode") == NULL)
			conninfo_set(&conninfo, "sslmode", "verify-full");
	}
	if (!connection->trusted)
	{
		/* A path that cannot exist stops libpq from using the server's own certificate. */
		conninfo_set(&conninfo, "sslcert", "/dev/null/none");
		conninfo_set(&conninfo, "gssencmode", "disable");
	}
	conninfo_set(&conninfo, "fallback_application_name", "catalog");
	conninfo_set(&conninfo, "client_encoding", "UTF8");
	return conninfo;
}
