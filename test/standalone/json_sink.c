/*
 * json_sink.c
 *		A sink for tests that need no server.  It writes each dataset as a line of JSON.
 */
#include "postgres.h"

#include "json/jsonc.h"
#include "text/utf8.h"

#include "json_sink.h"

typedef struct JsonSink
{
	Sink sink;
	StringInfoData out;
} JsonSink;

static StringInfo
output_of(Sink *sink)
{
	return &((JsonSink *) sink)->out;
}

/* Append the JSON text "before" and then a string, which must be valid UTF-8. */
static void
put(Sink *sink, const char *before, const char *string)
{
	if (utf8_clean(string) != string)
		abort();
	appendStringInfoString(output_of(sink), before);
	jsontext_string(output_of(sink), string);
}

static void
put_path(Sink *sink, const char *before, NamePath path)
{
	appendStringInfo(output_of(sink), "%s[", before);
	for (int i = 0; i < path.length; i++)
		put(sink, i > 0 ? "," : "", path.parts[i]);
	appendStringInfoChar(output_of(sink), ']');
}

static void
print_dataset(Sink *sink, const SourceDataset *dataset)
{
	const char *structure = dataset->structure != NULL ? dataset->structure : "{}";
	JsonValue *parsed;
	JsonProblem problem;

	if (utf8_clean(structure) != structure ||
		!jsonc_parse(structure, strlen(structure), &parsed, &problem))
		abort();

	put_path(sink, "{\"path\":", dataset->path);
	put(sink, ",\"type\":", dataset->type);
	put(sink, ",\"comment\":", dataset->comment);
	appendStringInfo(output_of(sink), ",\"structure\":%s,\"columns\":[", structure);
	for (int i = 0; i < dataset->column_count; i++)
	{
		const SourceColumn *column = &dataset->columns[i];

		put(sink, i > 0 ? ",{\"name\":" : "{\"name\":", column->name);
		put(sink, ",\"type\":", column->type);
		put(sink, ",\"comment\":", column->comment);
		appendStringInfo(output_of(sink), ",\"nullable\":%s}", column->nullable ? "true" : "false");
	}
	appendStringInfoString(output_of(sink), "]}\n");
}

static void
print_unread_where(Sink *sink, const char *key, const char *value, const char *reason)
{
	put(sink, "{\"unread\":", value);
	put(sink, ",\"where\":", key);
	put(sink, ",\"error\":", reason);
	appendStringInfoString(output_of(sink), "}\n");
}

static void
print_warning(Sink *sink, const char *message)
{
	put(sink, "{\"warning\":", message);
	appendStringInfoString(output_of(sink), "}\n");
}

char *
json_sink_read(DocumentReader reader, const char *bytes, size_t length, DocumentBaseline *baseline)
{
	/* The readers of documents call no other function of a sink. */
	JsonSink json = {.sink = {.dataset = print_dataset,
							  .unread_where = print_unread_where,
							  .warning = print_warning}};
	SchemaDocument document;

	initStringInfo(&json.out);
	document = reader(bytes, length, baseline, &json.sink);
	baseline->stored = document.body;
	if (strlen(document.body.data) != document.body.length)
		abort();
	put(&json.sink, "{\"media_type\":", document.media_type);
	put(&json.sink, ",\"filename\":", document.default_filename);
	put(&json.sink, ",\"body\":", document.body.data);
	appendStringInfoString(&json.out, "}\n");
	return json.out.data;
}
