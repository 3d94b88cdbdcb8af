/*
 * references.c
 *		Follows $refs within the document.
 *
 * A local $ref is a URI fragment that holds a JSON pointer (RFC 6901).  A $ref to another
 * file is never followed.
 */
#include "postgres.h"

#include "base/limits.h"
#include "net/url.h"
#include "sources/openapi/spec.h"

#define MAX_INDEX_DIGITS 9

const char *
spec_reference(const SpecNode *node)
{
	return spec_text(spec_get(node, "$ref"));
}

/*
 * Decode the pointer's next token, which ends at a slash, and advance *fragment past it.  By
 * RFC 6901 a %2F would end the token too, but authors who write one mean a slash in a key.
 */
static const char *
take_token(const char **fragment, StringInfo token)
{
	char *decoded = pnstrdup(*fragment, strcspn(*fragment, "/"));
	size_t length = strlen(decoded);

	*fragment += length;
	if (strchr(decoded, '%') != NULL)
		length = url_decode_in_place(decoded);

	resetStringInfo(token);
	for (size_t i = 0; i < length; i++)
	{
		if (decoded[i] == '~' && (decoded[i + 1] == '0' || decoded[i + 1] == '1'))
			appendStringInfoChar(token, decoded[++i] == '0' ? '~' : '/');
		else if (decoded[i] == '\0')
			appendStringInfoString(token, "%00"); /* a key cannot hold a NUL */
		else
			appendStringInfoCharMacro(token, decoded[i]);
	}
	pfree(decoded);
	return token->data;
}

/* Return the member or list item that a pointer's token names, or NULL. */
static SpecNode *
child(const SpecNode *node, const char *token)
{
	size_t digits = strspn(token, "0123456789");
	long index;

	if (!spec_is(node, SPEC_LIST))
		return spec_get(node, token);
	if (digits == 0 || digits > MAX_INDEX_DIGITS || token[digits] != '\0')
		return NULL;
	index = strtol(token, NULL, 10);
	return index < node->count ? node->items[index] : NULL;
}

SpecRefTarget
spec_locate(OpenApiSpec *spec, const char *reference)
{
	const char *rest = reference + 1;
	SpecNode *node = spec->root;

	spec_count_work(spec, strlen(reference));
	if (reference[0] != '#')
		return (SpecRefTarget){.reference = reference, .problem = "points outside the document"};
	if (*rest != '/')
		return (SpecRefTarget){.reference = reference, .problem = "has no target"};

	while (*rest++ == '/')
	{
		SpecNode *parent = node;

		node = child(parent, take_token(&rest, &spec->token));
		if (node == NULL)
			return (SpecRefTarget){
				.reference = reference, .problem = "has no target", .last_found = parent};
	}
	return (SpecRefTarget){.node = node, .reference = reference};
}

SpecRefTarget
spec_resolve(OpenApiSpec *spec, SpecNode *node)
{
	SpecRefTarget target = {.node = node};
	const char *reference;

	for (int hops = 0; (reference = spec_reference(target.node)) != NULL; hops++)
	{
		if (hops == MAX_NESTING)
			return (SpecRefTarget){.reference = reference,
								   .problem = "is part of a cycle or of too long a chain"};
		target = spec_locate(spec, reference);
	}
	return target;
}
