/*
 * json_sink.c
 *		A sink for tests that need no server.  It writes each dataset as a line of JSON.
 */
#include "postgres.h"

#include "json/jsonc.h"
#include "text/utf8.h"

#include "json_sink.h"

struct Sink
{
	StringInfoData out;
};

/* Append the JSON text "before" and then a string, which must be valid UTF-8. */
static void
put(Sink *sink, const char *before, const char *string)
{
	if (utf8_clean(string) != string)
		abort();
	appendStringInfoString(&sink->out, before);
	jsontext_string(&sink->out, string);
}

static void
put_path(Sink *sink, const char *before, NamePath path)
{
	appendStringInfo(&sink->out, "%s[", before);
	for (int i = 0; i < path.length; i++)
		put(sink, i > 0 ? "," : "", path.parts[i]);
	appendStringInfoChar(&sink->out, ']');
}

void
sink_dataset(Sink *sink, const SourceDataset *dataset)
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
	appendStringInfo(&sink->out, ",\"structure\":%s,\"columns\":[", structure);
	for (int i = 0; i < dataset->column_count; i++)
	{
		const SourceColumn *column = &dataset->columns[i];

		put(sink, i > 0 ? ",{\"name\":" : "{\"name\":", column->name);
		put(sink, ",\"type\":", column->type);
		put(sink, ",\"comment\":", column->comment);
		appendStringInfo(&sink->out, ",\"nullable\":%s}", column->nullable ? "true" : "false");
	}
	appendStringInfoString(&sink->out, "]}\n");
}

void
sink_unread_where(Sink *sink, const char *key, const char *value, const char *reason)
{
	put(sink, "{\"unread\":", value);
	put(sink, ",\"where\":", key);
	put(sink, ",\"error\":", reason);
	appendStringInfoString(&sink->out, "}\n");
}

void
sink_warning(Sink *sink, const char *message)
{
	put(sink, "{\"warning\":", message);
	appendStringInfoString(&sink->out, "}\n");
}

char *
json_sink_read(DocumentReader reader, const char *bytes, size_t length, DocumentBaseline *baseline)
{
	Sink sink;
	SchemaDocument document;

	initStringInfo(&sink.out);
	document = reader(bytes, length, baseline, &sink);
	baseline->stored = document.body;
	if (strlen(document.body.data) != document.body.length)
		abort();
	put(&sink, "{\"media_type\":", document.media_type);
	put(&sink, ",\"filename\":", document.default_filename);
	put(&sink, ",\"body\":", document.body.data);
	appendStringInfoString(&sink.out, "}\n");
	return sink.out.data;
}
