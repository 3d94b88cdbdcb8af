/*
 * references.c
 *		Following $refs within the document, and bounding what they add up to.
 *
 * A local $ref is a URI fragment that holds a JSON pointer (RFC 6901).  No
 * other file is ever fetched.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sources/openapi/spec.h"

#define STEP_COST 8
#define MAX_INDEX_DIGITS 9

void
spec_spend(Spec *spec, size_t bytes)
{
	CHECK_FOR_INTERRUPTS();
	spec->spent += STEP_COST + bytes;
	if (spec->spent > spec->allowance)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the document's $refs and aliases expand to more than %d MiB%s",
					   (int) (spec->allowance / MEBIBYTE), document_at_line(spec->tree.line)));
}

const char *
spec_reference(const SpecNode *node)
{
	return spec_text(spec_get(node, "$ref"));
}

/* Take the next byte of a URI fragment.  A % that begins no escape stands for itself. */
static char
take_byte(const char **fragment)
{
	const char *at = *fragment;

	if (at[0] == '%' && isxdigit((unsigned char) at[1]) && isxdigit((unsigned char) at[2]))
	{
		char digits[] = {at[1], at[2], '\0'};
		long byte = strtol(digits, NULL, 16);

		if (byte != 0)
		{
			*fragment += 3;
			return (char) byte;
		}
	}
	return *(*fragment)++;
}

/*
 * Take the pointer's next step, up to a slash.  By the RFC %2F would end it
 * too, but those who write that mean a slash within a key.
 */
static const char *
take_token(const char **fragment, StringInfo token)
{
	bool after_tilde = false;

	resetStringInfo(token);
	while (**fragment != '\0' && **fragment != '/')
	{
		char byte = take_byte(fragment);

		if (after_tilde && (byte == '0' || byte == '1'))
			token->data[token->len - 1] = byte == '0' ? '~' : '/';
		else
			appendStringInfoCharMacro(token, byte);
		after_tilde = byte == '~';
	}
	return token->data;
}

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

SpecTarget
spec_locate(Spec *spec, const char *reference)
{
	const char *rest = reference + 1;
	SpecNode *node = spec->root;

	spec_spend(spec, strlen(reference));
	if (reference[0] != '#')
		return (SpecTarget){.reference = reference, .problem = "points outside the document"};
	if (*rest != '/')
		return (SpecTarget){.reference = reference, .problem = "has no target"};

	while (*rest++ == '/')
	{
		SpecNode *parent = node;

		node = child(parent, take_token(&rest, &spec->token));
		if (node == NULL)
			return (SpecTarget){
				.reference = reference, .problem = "has no target", .dead_end = parent};
	}
	return (SpecTarget){.node = node, .reference = reference};
}

SpecTarget
spec_resolve(Spec *spec, SpecNode *node)
{
	SpecTarget target = {.node = node};
	const char *reference;

	for (int hops = 0; (reference = spec_reference(target.node)) != NULL; hops++)
	{
		if (hops == MAX_NESTING)
			return (SpecTarget){.reference = reference,
								.problem = "is part of a cycle or of too long a chain"};
		target = spec_locate(spec, reference);
	}
	return target;
}
