/*
 * openapi.c
 *		The reader of Swagger 2.0 and OpenAPI 3.0 to 3.2 documents.
 *
 * The text is parsed into a tree (from_json.c, from_yaml.c).  Its version and "paths" are
 * checked here, and signs of truncation in truncation.c and comparison.c.  operations.c
 * then lists the datasets.
 *
 * Any other kind of file must raise an error, because an empty listing would remove all
 * the connection's datasets.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sources/openapi/spec.h"
#include "text/utf8.h"

/* The limit for spec_count_work() is a fixed amount plus a multiple of the document's size. */
#define BASE_WORK_LIMIT (64 * MEBIBYTE)
#define WORK_LIMIT_PER_BYTE 4

#define WHITE_SPACE " \t\r\n"

/*
 * Whether to parse the text as JSON rather than YAML.
 *
 * YAML in flow style also begins with a brace, but seldom quotes its first key.  A text
 * that was meant as JSON, such as one that begins with a // comment, must get JSON's
 * errors: most malformed JSON is valid YAML with another meaning.
 */
static bool
is_json(const char *text)
{
	text += strspn(text, WHITE_SPACE);
	if (*text != '{')
		return *text == '[' || starts_with(text, "//") || starts_with(text, "/*");
	text += 1 + strspn(text + 1, WHITE_SPACE);
	return *text == '"' || *text == '}' || *text == '/' || *text == '\0';
}

static bool
declares_version(const SpecNode *root)
{
	return spec_get(root, "openapi") != NULL || spec_get(root, "swagger") != NULL;
}

/*
 * Pick the OpenAPI document among a YAML file's documents, skipping others such as front
 * matter.  If there is none, return the first document, or NULL if there are no documents.
 */
static SpecNode *
choose_root(const SpecNode *roots)
{
	SpecNode *chosen = NULL;

	for (int i = 0; i < roots->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!declares_version(roots->items[i]))
			continue;
		if (chosen != NULL)
			ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
					errmsg("a second OpenAPI document begins at line %d", roots->items[i]->line),
					errhint("Give each document a connection of its own."));
		chosen = roots->items[i];
	}
	return chosen == NULL && roots->count > 0 ? roots->items[0] : chosen;
}

/* Refuse a text that is not OpenAPI.  Quoting its start shows what was served instead. */
static void
refuse_other_text(DocumentText text)
{
	const char *start = text.data + strspn(text.data, WHITE_SPACE);

	ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("the document has no \"openapi\" or \"swagger\" key: line %d begins \"%s\"",
				   document_line_at(text.data, start - text.data), spec_excerpt(start)));
}

/*
 * Match a version: "3.1" and "3.1.0" are 3.1, but "3.10" is not.  A bare "2" counts as
 * 2.0, since a formatter may rewrite the number.
 */
static bool
is_version(const char *text, char major, char minor)
{
	if (text[0] != major)
		return false;
	if (text[1] == '\0')
		return minor == '0';
	return text[1] == '.' && text[2] == minor && (text[3] == '\0' || text[3] == '.');
}

static SpecVersion
read_version(const SpecNode *root)
{
	bool swagger = spec_get(root, "openapi") == NULL ||
				   (spec_is(spec_get(root, "openapi"), SPEC_NULL) && spec_get(root, "swagger"));
	const char *key = swagger ? "swagger" : "openapi";
	const SpecNode *version = spec_get(root, key);
	const char *text = spec_is(version, SPEC_SCALAR) ? version->text : "";

	if (swagger && is_version(text, '2', '0'))
		return SWAGGER_2_0;
	if (!swagger && is_version(text, '3', '0'))
		return OPENAPI_3_0;
	if (!swagger && is_version(text, '3', '1'))
		return OPENAPI_3_1;
	if (!swagger && is_version(text, '3', '2'))
		return OPENAPI_3_2;
	ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
			errmsg("unsupported %s version \"%s\"%s", key, spec_excerpt(text),
				   document_at_line(version->line)),
			errhint("Swagger 2.0 and OpenAPI 3.0 to 3.2 are supported."));
}

/* Return the "paths" mapping, or NULL if it is absent and the version allows that. */
static SpecNode *
find_paths(OpenApiSpec *spec)
{
	SpecNode *paths = spec_get(spec->root, "paths");
	SpecRefTarget target = spec_resolve(spec, paths);

	if (paths == NULL)
	{
		/* From 3.1 on, a document may have only webhooks or components. */
		if (spec->version >= OPENAPI_3_1 &&
			(spec_is(spec_get(spec->root, "webhooks"), SPEC_MAPPING) ||
			 spec_is(spec_get(spec->root, "components"), SPEC_MAPPING)))
			return NULL;
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the document ends at line %d without \"paths\"", spec->last_line));
	}
	if (paths->repeated)
		spec_warn(spec, psprintf("\"paths\" is given again%s, and only the last counts",
								 document_at_line(paths->line)));
	if (target.node == NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("the $ref \"%s\" of \"paths\"%s %s", spec_excerpt(target.reference),
					   document_at_line(paths->line), target.problem),
				errhint("Bundle the document into one file."));
	if (target.node->kind != SPEC_MAPPING)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("\"paths\"%s is not a mapping", document_at_line(paths->line)));
	return target.node;
}

static SpecNode *
parse(SpecTree *tree, DocumentText text)
{
	return is_json(text.data) ? spec_parse_json(tree, text)
							  : choose_root(spec_parse_yaml(tree, text));
}

/*
 * Raise an error if the stored version shows that the text is truncated.  That is possible
 * only if the text's end is unmarked, as in block-style YAML, or if it has no "paths".
 */
static void
compare_with_stored(const OpenApiSpec *spec, DocumentText text, DocumentText stored_text)
{
	SpecTree tree = {0};
	const SpecNode *stored;
	const SpecNode *paths;

	if (stored_text.data == NULL || (!spec->root->at_end && spec->paths != NULL))
		return;
	if (spec->root->at_end)
		document_check_last_line(stored_text, text);

	stored = parse(&tree, stored_text);
	paths = spec_get(stored, "paths");
	if (spec->paths == NULL && paths != NULL && paths->count > 0)
		document_refuse_truncated(spec->last_line,
								  "it has lost the \"paths\" of the stored version");
	spec_compare_ends(spec, stored);
}

SchemaDocument
openapi_read(const char *bytes, size_t length, const DocumentBaseline *baseline, Sink *sink)
{
	DocumentText text = document_decode(bytes, length);
	bool json = is_json(text.data);
	OpenApiSpec spec = {.sink = sink,
						.warned_references = {.kind = SPEC_MAPPING},
						.last_line = document_line_at(text.data, text.length - 1),
						.work_limit = BASE_WORK_LIMIT + WORK_LIMIT_PER_BYTE * text.length};

	initStringInfo(&spec.token);
	spec.root = parse(&spec.tree, text);
	if (!declares_version(spec.root))
		refuse_other_text(text);

	spec.version = read_version(spec.root);
	spec.paths = find_paths(&spec);
	if (document_may_be_truncated(baseline, text))
	{
		spec_check_truncation(&spec);
		compare_with_stored(&spec, text, baseline->stored);
	}
	spec_warn_of_last_key(&spec, spec.paths);
	spec_list_operations(&spec);

	return (SchemaDocument){.media_type = json ? "application/json" : "application/yaml",
							.default_filename = json ? "openapi.json" : "openapi.yaml",
							.body = text};
}
