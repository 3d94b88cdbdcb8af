/*
 * portal.c
 *		Finding the static files of the portal (the web interface), which are served without a
 *		token.
 *
 * Paths under /assets name files. Every other path gets index.html, because the portal is a
 * single page that does its own routing.
 *
 * This file links without a server, for the fuzzer.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/portal.h"
#include "server/problem.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

static const char *
media_type(const char *name)
{
	static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
										   {".js", "text/javascript; charset=utf-8"},
										   {".css", "text/css; charset=utf-8"},
										   {".txt", "text/plain; charset=utf-8"},
										   {".json", JSON_TYPE},
										   {".map", JSON_TYPE},
										   {".svg", "image/svg+xml"},
										   {".png", "image/png"},
										   {".ico", "image/x-icon"},
										   {".woff2", "font/woff2"}};
	const char *ending = strrchr(name, '.');

	for (size_t i = 0; i < lengthof(types) && ending != NULL; i++)
	{
		if (strcmp(ending, types[i][0]) == 0)
			return types[i][1];
	}
	return "application/octet-stream";
}

/* Does an Accept-Encoding header list gzip, with a weight other than zero? */
static bool
accepts_gzip(const char *header)
{
	char *rest = header != NULL ? pstrdup(header) : NULL;

	for (const char *coding; (coding = strsep(&rest, ",")) != NULL;)
	{
		const char *weight = strchr(coding, '=');

		coding += strspn(coding, " \t");
		if (strcspn(coding, "; \t") == 4 && pg_strncasecmp(coding, "gzip", 4) == 0)
			return weight == NULL || strpbrk(weight, "123456789") != NULL;
	}
	return false;
}

static bool
open_regular(const char *path, PortalFile *file)
{
	struct stat status;

	file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
	if (file->descriptor < 0)
		return false;
	if (fstat(file->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
	{
		close(file->descriptor);
		return false;
	}
	file->size = status.st_size;
	return true;
}

/* Open a file or its .gz copy. A name that could leave the folder, or is hidden, is refused. */
static bool
open_named(const char *folder, const char *name, bool gzip, PortalFile *file)
{
	if (*name == '.' || name[strspn(name, NAME_CHARACTERS)] != '\0')
		return false;
	file->type = media_type(name);
	file->is_gzip = gzip && open_regular(psprintf("%s/%s.gz", folder, name), file);
	return file->is_gzip || open_regular(psprintf("%s/%s", folder, name), file);
}

bool
portal_open(const char *share_folder, const RequestTarget *target, const char *accept_encoding,
			PortalFile *file, ServerResponse *refusal)
{
	const char *folder = psprintf("%s/extension/catalog_web", share_folder);
	bool gzip = accepts_gzip(accept_encoding);

	file->is_immutable = target->segment_count > 0 && strcmp(target->segments[0], "assets") == 0;
	if (file->is_immutable)
	{
		if (target->segment_count == 2 &&
			open_named(psprintf("%s/assets", folder), target->segments[1], gzip, file))
			return true;
		*refusal = problem(404, "the portal has no such file");
		return false;
	}

	if (open_named(folder, "index.html", gzip, file))
		return true;
	*refusal = (ServerResponse){.status = 404,
								.type = "text/plain; charset=utf-8",
								.body = "The portal was not built when the catalog was installed.\n"
										"The API is served: /openapi.json describes it.\n"};
	return false;
}
