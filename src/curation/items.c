/*
 * items.c
 *		Reading owners, tags and links from the JSON input of catalog_apply and catalog_define.
 */
#include "postgres.h"

#include "base/limits.h"
#include "curation/input.h"
#include "curation/items.h"
#include "json/jsonb_values.h"
#include "text/utf8.h"

char *
tag_name_of(const JsonbValue *value, const char *what)
{
	JsonbValue name = *value;
	const char *text = input_text(value, what);

	if (starts_with(text, "mcp:tag:"))
	{
		name.val.string.val = pstrdup(ref_parse(text).name);
		name.val.string.len = (int) strlen(name.val.string.val);
	}
	return input_line(&name, what, MAX_NAME_BYTES);
}

Jsonb *
definition_link(CurationEdit *edit, RefEntity entity, const JsonbValue *value, const char *what)
{
	const char *text = input_line(value, what, MAX_REF_BYTES);
	const DirectoryRow *definition = directory_search(entity, text);

	if (definition == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("%s \"%s\" does not exist", entity_display_name(entity), text),
				errhint("The view catalog.definitions lists them, and catalog_define() adds one."));
	edit_will_use(edit, definition->ref);
	return OBJECT_OF("ref", definition->ref);
}

Jsonb *
owner_of(const JsonbValue *id, const JsonbValue *type, const char *what)
{
	return OBJECT_OF("id", input_line(id, what, MAX_LABEL_BYTES), "type",
					 input_is_given(type) ? input_line(type, "owner_type", MAX_LABEL_BYTES)
										  : "TECHNICAL_OWNER");
}
