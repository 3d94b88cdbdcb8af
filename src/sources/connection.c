/*
 * connection.c
 *		Reading a connection's options and secrets, for the code of each source.
 *
 * The values were checked when they were stored (connections/options.c).
 */
#include "postgres.h"

#include "storage/fd.h"

#include "base/limits.h"
#include "json/arguments.h"
#include "sources/source.h"
#include "text/duration.h"
#include "text/utf8.h"

const char *
connection_option(const Connection *connection, const char *name)
{
	return object_get_string(&connection->options->root, name);
}

const char *
connection_secret(const Connection *connection, const char *name)
{
	return object_get_string(&connection->secrets->root, name);
}

static int64
duration_option(const Connection *connection, const char *name, int64 fallback)
{
	const char *written = connection_option(connection, name);

	return written == NULL ? fallback : duration_parse(written, name, 0, DAY_MS);
}

int64
connection_connect_timeout(const Connection *connection)
{
	return duration_option(connection, "connect_timeout", 10 * SECOND_MS);
}

int64
connection_read_timeout(const Connection *connection)
{
	return duration_option(connection, "read_timeout", 5 * MINUTE_MS);
}

int64
connection_detail_budget(const Connection *connection)
{
	return duration_option(connection, "detail_budget", 30 * SECOND_MS);
}

const char *
connection_password(const Connection *connection, const char *secret)
{
	const char *path = connection_option(connection, "password_file");
	const char *given = connection_secret(connection, secret);
	char *line;
	FILE *file;

	if (given != NULL || path == NULL)
		return given;

	line = palloc0(MAX_SECRET_BYTES + 1);
	file = AllocateFile(path, "r");
	if (file == NULL || (fread(line, 1, MAX_SECRET_BYTES, file) == 0 && ferror(file)))
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read password_file \"%s\": %m", path));
	FreeFile(file);

	line += after_byte_order_mark(line) - line;
	/* A UTF-16 byte order mark starts with 0xFE or 0xFF, which UTF-8 never uses. */
	if ((unsigned char) line[0] >= 0xFE)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("password_file \"%s\" is in UTF-16: save it as UTF-8", path));
	line[strcspn(line, "\r\n")] = '\0';
	if (*line == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("the first line of password_file \"%s\" is empty", path));
	return line;
}

HttpClient *
connection_http(const Connection *connection, const char *url, List *credentials)
{
	return http_open(&(HttpOptions){.base_url = url,
									.credentials = credentials,
									.ca_file = connection_option(connection, "ca_file"),
									.connect_timeout_ms = connection_connect_timeout(connection),
									.read_timeout_ms = connection_read_timeout(connection)});
}
