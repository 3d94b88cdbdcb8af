/*
 * source_kinds.c
 *		The rows of the view catalog.source_kinds, made from the registry of sources.
 *
 * Each row describes one kind of source, such as "trino": its options, its secrets and what it
 * can do. The web portal builds its form for a new connection from these rows, so a new kind
 * needs no change in the portal.
 */
#include "postgres.h"

#include "connections/options.h"
#include "json/jsonb_build.h"
#include "sources/registry.h"

static const char *
field_type(OptionType type)
{
	switch (type)
	{
		case OPTION_BOOL:
			return "boolean";
		case OPTION_DOCUMENT:
			return "document";
		case OPTION_URL:
		case OPTION_ADDRESS:
			return "address";
		default:
			return "text";
	}
}

/* Make a form's label from an option's name: "api_key" gives "Api key". */
static const char *
default_label(const char *name)
{
	char *label = pstrdup(name);

	for (char *underscore = label; (underscore = strchr(underscore, '_')) != NULL;)
		*underscore = ' ';
	label[0] = (char) pg_ascii_toupper((unsigned char) label[0]);
	return label;
}

static FormField
field_named(const SourceKind *kind, const char *name)
{
	for (const FormField *field = kind->fields; field != NULL && field->name != NULL; field++)
	{
		if (strcmp(field->name, name) == 0)
			return *field;
	}
	return (FormField){.name = name};
}

static void
add_field(JsonbBuilder *out, FormField field, const char *type)
{
	if (field.is_hidden)
		return;
	build_object(out, NULL);
	build_string(out, "name", field.name);
	build_string(out, "type", type);
	build_string(out, "label", field.label != NULL ? field.label : default_label(field.name));
	build_string(out, "hint", field.hint);
	build_string(out, "placeholder", field.placeholder);
	build_end(out);
}

static void
add_form(JsonbBuilder *out, const SourceKind *kind)
{
	const SourceOption *option = kind->source->options;
	const char *const *secret = kind->source->secrets;

	build_array(out, "form");
	for (; option != NULL && option->name != NULL; option++)
		add_field(out, field_named(kind, option->name), field_type(option->type));
	for (; secret != NULL && *secret != NULL; secret++)
		add_field(out, field_named(kind, *secret), "secret");
	build_end(out);
}

static void
add_names(JsonbBuilder *out, const Source *source)
{
	List *options = connection_known_options(source);

	build_array(out, "options");
	for (int i = 0; i < list_length(options); i++)
		build_string(out, NULL, ((const SourceOption *) list_nth(options, i))->name);
	build_end(out);

	build_array(out, "secrets");
	for (const char *const *secret = source->secrets; secret != NULL && *secret != NULL; secret++)
		build_string(out, NULL, *secret);
	build_end(out);
}

static void
add_abilities(JsonbBuilder *out, const Source *source)
{
	build_array(out, "abilities");
	if (source->list != NULL)
		build_string(out, NULL, "scan");
	if (source->open_table != NULL)
		build_string(out, NULL, "profile");
	if (source->execute != NULL)
		build_string(out, NULL, "execute");
	if (source->is_local != NULL)
		build_string(out, NULL, "local");
	build_end(out);
}

/* This reads no table and is the same for every caller, so it needs no access check. */
PG_FUNCTION_INFO_V1(catalog_registered_kinds);
Datum
catalog_registered_kinds(PG_FUNCTION_ARGS)
{
	JsonbBuilder out = {0};

	build_array(&out, NULL);
	for (const SourceKind *kind = source_kinds; kind->source != NULL; kind++)
	{
		const Source *source = kind->source;

		build_object(&out, NULL);
		build_string(&out, "kind", source->kind);
		add_names(&out, source);
		build_string(&out, "dialect", source->dialect != NULL ? source->dialect->name : NULL);
		add_abilities(&out, source);
		build_string(&out, "label", kind->label);
		add_form(&out, kind);
		build_int(&out, "position", kind - source_kinds + 1);
		build_end(&out);
	}
	PG_RETURN_JSONB_P(build_finish(&out));
}
