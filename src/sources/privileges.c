/*
 * privileges.c
 *		Encoding the privileges that a source reports on a dataset.
 */
#include "postgres.h"

#include "base/limits.h"
#include "json/jsonc.h"
#include "sources/privileges.h"

char *
privilege_name(const char *name, bool grantable)
{
	return grantable ? psprintf("%s*", name) : pstrdup(name);
}

static void
append_field(StringInfo list, const char *value)
{
	jsontext_stored_string(list, value);
	appendStringInfoChar(list, ',');
}

void
privileges_add(StringInfo list, const SourceGrant *grant)
{
	/* Stop growing: the sink already refuses a dataset of this size. */
	if (list->len > MAX_DATASET_BYTES)
		return;

	appendStringInfoString(list, list->len == 0 ? "[[" : ",[");
	append_field(list, grant->grantee);
	append_field(list, grant->grantor);
	append_field(list, grant->column);
	appendStringInfoChar(list, '[');
	for (int i = 0; i < list_length(grant->privileges); i++)
	{
		if (i > 0)
			appendStringInfoChar(list, ',');
		jsontext_stored_string(list, list_nth(grant->privileges, i));
	}
	appendStringInfoString(list, "],");
	jsontext_stored_string(list, grant->grantee_type);
	appendStringInfoChar(list, ']');
}

const char *
privileges_end(StringInfo list)
{
	if (list->len == 0)
		return NULL;
	appendStringInfoChar(list, ']');
	return list->data;
}
