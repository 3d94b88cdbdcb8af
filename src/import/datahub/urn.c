/*
 * urn.c
 *		Parses DataHub's URNs and field paths.
 */
#include "postgres.h"

#include "import/datahub/urn.h"
#include "text/utf8.h"

/* Return what follows the prefix, or NULL if the text does not start with it. */
static const char *
after_prefix(const char *text, const char *prefix)
{
	return text != NULL && starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/*
 * Decode %2C, %28 and %29. DataHub's ingestion escapes only these three characters, and not
 * "%" itself. A URL decoder would therefore corrupt a name such as "growth_%25".
 */
static const char *
decoded(const char *text)
{
	static const char *const escapes[] = {"%2C", "%28", "%29"};
	char *plain = pstrdup(text);
	char *out = plain;

	for (const char *at = text; *at != '\0'; at++, out++)
	{
		*out = *at;
		for (int i = 0; i < 3 && *out == '%'; i++)
		{
			if (pg_strncasecmp(at, escapes[i], 3) == 0)
			{
				*out = ",()"[i];
				at += 2;
			}
		}
	}
	*out = '\0';
	return plain;
}

/* Split "(first,rest)" at the first comma outside nested parentheses. */
static bool
split_tuple(const char *tuple, char **first, char **rest)
{
	size_t length = tuple != NULL ? strlen(tuple) : 0;
	int depth = 0;

	if (length < 3 || tuple[0] != '(' || tuple[length - 1] != ')')
		return false;
	for (size_t i = 1; i < length - 1; i++)
	{
		depth += (tuple[i] == '(') - (tuple[i] == ')');
		if (tuple[i] == ',' && depth == 0)
		{
			*first = pnstrdup(tuple + 1, i - 1);
			*rest = pnstrdup(tuple + i + 1, length - i - 2);
			return true;
		}
	}
	return false;
}

bool
urn_parse_dataset(const char *urn, DatasetUrn *parsed)
{
	char *first;
	char *rest;
	char *comma;

	*parsed = (DatasetUrn){.urn = urn};
	if (split_tuple(after_prefix(urn, "urn:li:schemaField:"), &first, &rest))
		*parsed = (DatasetUrn){.urn = first, .field = urn_field_name(decoded(rest))};
	if (!split_tuple(after_prefix(parsed->urn, "urn:li:dataset:"), &first, &rest) ||
		(comma = strrchr(rest, ',')) == NULL)
		return false;

	*comma = '\0';
	parsed->platform = urn_id(first);
	parsed->name = decoded(rest);
	parsed->environment = comma + 1;
	return true;
}

const char *
urn_id(const char *urn)
{
	const char *type = after_prefix(urn, "urn:li:");
	const char *colon = type != NULL ? strchr(type, ':') : NULL;

	return colon != NULL ? decoded(colon + 1) : urn;
}

const char *
urn_instance(const char *urn)
{
	char *platform;
	char *instance;

	return split_tuple(after_prefix(urn, "urn:li:dataPlatformInstance:"), &platform, &instance)
			   ? decoded(instance)
			   : NULL;
}

/* If an annotation such as "[type=array]." starts here, return what follows it; else NULL. */
static const char *
after_annotation(const char *at)
{
	const char *end;

	if (after_prefix(at, "[type=") == NULL && after_prefix(at, "[key=") == NULL &&
		after_prefix(at, "[version=") == NULL)
		return NULL;
	end = strstr(at, "].");
	return end != NULL ? end + 2 : at + strlen(at);
}

const char *
urn_field_name(const char *path)
{
	char *name;
	char *out;

	if (after_prefix(path, "[version=2.0]") == NULL)
		return path;
	name = out = palloc(strlen(path) + 1);
	while (*path != '\0')
	{
		const char *next = after_annotation(path);
		size_t length = strcspn(path, ".");

		if (next == NULL)
		{
			length += path[length] == '.';
			memcpy(out, path, length);
			out += length;
			next = path + length;
		}
		path = next;
	}
	*out = '\0';
	return name;
}
