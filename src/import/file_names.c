/*
 * file_names.c
 *		The references of the files that OpenLineage events name.
 *
 * One job writes a file and another reads it.  Their edges meet only if both get the same
 * reference, although their producers may spell its address differently.
 */
#include "postgres.h"

#include "base/limits.h"
#include "import/file_names.h"
#include "ref/syntax.h"
#include "text/utf8.h"

/* Each row has the usual name of a URL scheme, and then its other names. */
static const char *const schemes[][3] = {
	{"abfss", "abfs"}, {"adl"},
	{"box"},		   {"dbfs"},
	{"file"},		   {"filenet"},
	{"ftp"},		   {"gs", "gcs"},
	{"hdfs"},		   {"kafka"},
	{"mssharepoint"},  {"oss"},
	{"pubsub"},		   {"s3", "s3a", "s3n"},
	{"sftp"},		   {"viewfs"},
	{"wasbs", "wasb"},
};

/* Returns the usual name of the scheme that an address starts with, or NULL if it has none. */
static const char *
scheme_of(const char *address)
{
	size_t length = strcspn(address, ":");

	for (size_t i = 0; i < lengthof(schemes); i++)
	{
		for (size_t j = 0; j < lengthof(schemes[i]) && schemes[i][j] != NULL; j++)
		{
			if (strlen(schemes[i][j]) == length &&
				pg_strncasecmp(schemes[i][j], address, length) == 0)
				return schemes[i][0];
		}
	}
	return NULL;
}

/*
 * Appends a path with one slash before each part.  It ends before a partition such as dt=2024 or a
 * pattern such as *.csv, since those select some of the files of the folder above them.
 */
static void
append_path(StringInfo out, const char *path)
{
	for (path += strspn(path, "/"); *path != '\0'; path += strspn(path, "/"))
	{
		size_t length = strcspn(path, "/");

		if (strcspn(path, "/=*") < length)
			return;
		appendStringInfo(out, "/%.*s", (int) length, path);
		path += length;
	}
}

/* Returns a host without the "user:password@" before it.  Azure's "container@" stays. */
static const char *
without_password(const char *host)
{
	const char *at_sign = strrchr(host, '@');

	return at_sign != NULL && memchr(host, ':', at_sign - host) != NULL ? at_sign + 1 : host;
}

const char *
file_ref_of(const char *namespace, const char *name)
{
	const char *scheme = scheme_of(namespace);
	const char *rest;
	StringInfoData address;
	const char *ref;

	if (scheme == NULL)
		return NULL;

	/* Some producers repeat the whole address in the name. */
	if (scheme_of(name) == scheme && strchr(name, ':') != NULL)
	{
		namespace = name;
		name = "";
	}
	rest = namespace + strcspn(namespace, ":");
	rest += *rest == ':';

	initStringInfo(&address);
	appendStringInfo(&address, "%s://", scheme);
	if (starts_with(rest, "//"))
	{
		size_t host_length = strcspn(rest + 2, "/");

		appendStringInfoString(&address,
							   utf8_lower(without_password(pnstrdup(rest + 2, host_length))));
		rest += 2 + host_length;
	}
	append_path(&address, psprintf("%s/%s", rest, name));
	ref = ref_print(&(Ref){.entity = REF_RESOURCE, .name = address.data});
	return strlen(ref) <= MAX_REF_BYTES ? ref : NULL;
}
