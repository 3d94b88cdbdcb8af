/*
 * syntax.c
 *		Parsing and printing references.
 *
 * Nothing here reads a table, so a reference may name something that does not exist, even an
 * unknown kind of connection. The file is also linked into a fuzzer, so it must not need a
 * running server.
 */
#include "postgres.h"

#include "base/limits.h"
#include "ref/syntax.h"
#include "text/utf8.h"

/* Input may exceed MAX_REF_BYTES, since needless quotes and spaces are dropped from it. */
#define MAX_INPUT_BYTES (8 * MAX_REF_BYTES)

/* The parts that the reference of one kind of entity has. */
typedef struct RefSyntax
{
	const char *entity;
	const char *usage; /* what follows "mcp:<entity>:", for the hint of an error */
	const char *name;  /* what errors call the last part; NULL if the path comes last */
	bool has_connection;
	bool has_path;
} RefSyntax;

static const RefSyntax syntaxes[] = {
	[REF_DATASET] = {"dataset", "(kind,connection,path)", NULL, true, true},
	[REF_COLUMN] = {"column", "(kind,connection,path,column)", "column", true, true},
	[REF_SCHEMA_DOCUMENT] = {"schema_document", "(kind,connection,filename)", "filename", true,
							 false},
	[REF_SPACE] = {"space", "(kind,connection,path)", NULL, true, true},
	[REF_TAG] = {"tag", "<name>", "name", false, false},
	[REF_GLOSSARY_TERM] = {"glossary_term", "<id>", "id", false, false},
	[REF_GLOSSARY_NODE] = {"glossary_node", "<id>", "id", false, false},
	[REF_DOMAIN] = {"domain", "<id>", "id", false, false},
	[REF_DATA_PRODUCT] = {"data_product", "<id>", "id", false, false},
	[REF_KNOWLEDGE_PAGE] = {"knowledge_page", "<id>", "id", false, false},
	[REF_INSIGHT] = {"insight", "<id>", "id", false, false},
	[REF_MEMORY] = {"memory", "<id>", "id", false, false},
	[REF_CALL] = {"call", "<id>", "id", false, false},
	[REF_SCRIPT] = {"script", "<id>", "id", false, false},
	[REF_RESOURCE] = {"resource", "<id>", "id", false, false},
	[REF_ASSET] = {"asset", "<id>", "id", false, false},
};

typedef struct RefReader
{
	const char *input;
	const char *at;			 /* the next character to read */
	const RefSyntax *syntax; /* NULL when reading a list of paths */
} RefReader;

/* Return the reader's position for an error message, in characters and counting from 1. */
static int
position(const RefReader *reader)
{
	int characters = 1;

	for (const char *c = reader->input; c < reader->at; c++)
		characters += (*c & 0xC0) != 0x80;
	return characters;
}

static void
syntax_error(const RefReader *reader, const char *problem)
{
	const char *shown = utf8_excerpt(reader->input, strlen(reader->input), 300);

	if (reader->syntax == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid list of paths: \"%s\"", shown),
				errdetail("At character %d: %s.", position(reader), problem),
				errhint("Write dotted names with commas between them, such as: hive.tmp, legacy"));

	ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("invalid input syntax for type %s: \"%s\"", "mcp_ref", shown),
			errdetail("At character %d: %s.", position(reader), problem),
			errhint("The form is mcp:%s:%s. Put a part that holds . , ( ) or \" in double "
					"quotes, and double a quote inside it.",
					reader->syntax->entity, reader->syntax->usage));
}

static void
too_long(size_t length)
{
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("reference is too long"),
			errdetail("It has %zu bytes, and the limit is %d.", length, MAX_REF_BYTES));
}

static void
check_part_count(int count)
{
	if (count > MAX_PATH_PARTS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a path has at most %d parts", MAX_PATH_PARTS));
}

static void
skip_space(RefReader *reader)
{
	while (is_ascii_space(*reader->at))
		reader->at++;
}

/* Skip spaces, and consume the wanted character if it comes next. */
static bool
take(RefReader *reader, char wanted)
{
	skip_space(reader);
	if (*reader->at != wanted)
		return false;
	reader->at++;
	return true;
}

static void
expect(RefReader *reader, char wanted, const char *why)
{
	if (!take(reader, wanted))
		syntax_error(reader, psprintf("expected \"%c\" %s", wanted, why));
}

static void
expect_end(RefReader *reader)
{
	skip_space(reader);
	if (*reader->at != '\0')
		syntax_error(reader, "unexpected text");
}

/* Read a part in double quotes, in which a doubled quote stands for one. */
static char *
read_quoted(RefReader *reader)
{
	const char *end = reader->at + 1;
	char *part;
	char *out;

	Assert(*reader->at == '"');
	for (; *end != '"' || end[1] == '"'; end += *end == '"' ? 2 : 1)
	{
		if (*end == '\0')
			syntax_error(reader, "this quote is never closed");
	}

	part = out = palloc(end - reader->at);
	for (const char *c = reader->at + 1; c < end; c += *c == '"' ? 2 : 1)
		*out++ = *c;
	*out = '\0';
	reader->at = end + 1;
	return part;
}

/* Read an unquoted part, without its trailing spaces. */
static char *
read_bare(RefReader *reader, bool allow_dots)
{
	const char *start = reader->at;
	size_t length = strcspn(start, allow_dots ? ",()\"" : ".,()\"");

	reader->at += length;
	while (length > 0 && is_ascii_space(start[length - 1]))
		length--;
	return pnstrdup(start, length);
}

/* Read a quoted or unquoted part, which must not be empty. Errors call it "what". */
static char *
read_part(RefReader *reader, const char *what, bool allow_dots)
{
	const char *start;
	char *part;

	skip_space(reader);
	start = reader->at;
	part = *start == '"' ? read_quoted(reader) : read_bare(reader, allow_dots);
	if (*part == '\0')
	{
		reader->at = start;
		syntax_error(reader, psprintf("the %s is missing", what));
	}
	return part;
}

static NamePath
read_path(RefReader *reader)
{
	NamePath path = {0, palloc(MAX_PATH_PARTS * sizeof(char *))};

	do
	{
		const char *part =
			read_part(reader, path.length == 0 ? "path" : "name after the dot", false);

		check_part_count(path.length + 1);
		path.parts[path.length++] = part;
	} while (take(reader, '.'));
	return path;
}

/* Read "mcp:" and the name of the kind of entity. */
static RefEntity
read_entity(RefReader *reader)
{
	StringInfoData known;
	size_t length;

	skip_space(reader);
	if (!starts_with(reader->at, "mcp:"))
		syntax_error(reader, "a reference begins with \"mcp:\"");
	reader->at += 4;

	length = strcspn(reader->at, ":(");
	for (size_t i = 0; i < lengthof(syntaxes); i++)
	{
		if (strncmp(reader->at, syntaxes[i].entity, length) == 0 &&
			syntaxes[i].entity[length] == '\0')
		{
			reader->at += length;
			return (RefEntity) i;
		}
	}

	initStringInfo(&known);
	for (size_t i = 0; i < lengthof(syntaxes); i++)
		appendStringInfo(&known, "%s%s", i > 0 ? ", " : "expected one of ", syntaxes[i].entity);
	syntax_error(reader, known.data);
	pg_unreachable();
}

void
ref_check_input(const char *input)
{
	if (strnlen(input, MAX_INPUT_BYTES + 1) > MAX_INPUT_BYTES)
		too_long(strlen(input));
}

Ref
ref_parse(const char *input)
{
	RefReader reader = {input, input, &syntaxes[REF_DATASET]};
	Ref ref = {0};

	ref_check_input(input);
	ref.entity = read_entity(&reader);
	reader.syntax = &syntaxes[ref.entity];
	expect(&reader, ':', "after the entity");

	if (reader.syntax->has_connection)
	{
		expect(&reader, '(', "before the kind");
		ref.kind = read_part(&reader, "kind", false);
		expect(&reader, ',', "after the kind");
		ref.connection = read_part(&reader, "connection", false);
		expect(&reader, ',', "after the connection");
	}
	if (reader.syntax->has_path)
		ref.path = read_path(&reader);
	if (reader.syntax->has_path && reader.syntax->name != NULL)
		expect(&reader, ',', "after the path");
	if (reader.syntax->name != NULL)
		ref.name = read_part(&reader, reader.syntax->name, true);
	if (reader.syntax->has_connection)
		expect(&reader, ')', "to close the reference");
	expect_end(&reader);
	return ref;
}

int
ref_parse_path_list(const char *input, NamePath **paths)
{
	RefReader reader = {input, input, NULL};
	size_t capacity = 1;
	int count = 0;

	for (const char *c = input; *c != '\0'; c++)
		capacity += *c == ',';
	*paths = palloc(capacity * sizeof(NamePath));

	do
	{
		skip_space(&reader);
		if (*reader.at != ',' && *reader.at != '\0')
			(*paths)[count++] = read_path(&reader);
	} while (take(&reader, ','));
	expect_end(&reader);
	return count;
}

char *
ref_print(const Ref *ref)
{
	const RefSyntax *syntax = &syntaxes[ref->entity];
	StringInfoData out;

	initStringInfo(&out);
	appendStringInfoString(&out, "mcp:");
	appendStringInfoString(&out, syntax->entity);
	appendStringInfoChar(&out, ':');
	if (syntax->has_connection)
	{
		appendStringInfoChar(&out, '(');
		path_append_part(&out, ref->kind);
		appendStringInfoChar(&out, ',');
		path_append_part(&out, ref->connection);
		appendStringInfoChar(&out, ',');
	}
	if (syntax->has_path)
		path_append(&out, ref->path);
	if (syntax->has_path && syntax->name != NULL)
		appendStringInfoChar(&out, ',');
	if (syntax->name != NULL)
		path_append_part(&out, ref->name);
	if (syntax->has_connection)
		appendStringInfoChar(&out, ')');
	return out.data;
}

char *
ref_print_checked(const Ref *ref)
{
	char *text = ref_print(ref);

	check_part_count(ref->path.length);
	if (strlen(text) > MAX_REF_BYTES)
		too_long(strlen(text));
	return text;
}

/*
 * A column's reference adds a comma and the column's name to its dataset's. The comma is not
 * counted, because "mcp:column:" is one byte shorter than "mcp:dataset:".
 */
size_t
ref_of_column_length(size_t dataset_ref_length, const char *column)
{
	return dataset_ref_length + path_part_length(column);
}

char *
ref_of_column(const char *dataset_ref, const char *column)
{
	const char *inside = strchr(dataset_ref, '(');
	size_t length = ref_of_column_length(strlen(dataset_ref), column);
	StringInfoData out = {.maxlen = (int) length + 2};

	Assert(inside != NULL);
	if (length > MAX_REF_BYTES)
		too_long(length);

	/* A wide table has thousands of these, so allocate only the length that is needed. */
	out.data = palloc(out.maxlen);
	appendStringInfoString(&out, "mcp:column:");
	appendBinaryStringInfo(&out, inside, (int) strlen(inside) - 1);
	appendStringInfoChar(&out, ',');
	path_append_part(&out, column);
	appendStringInfoChar(&out, ')');
	return out.data;
}

const char *
ref_entity_name(RefEntity entity)
{
	return syntaxes[entity].entity;
}

bool
ref_names_column(const char *ref)
{
	return starts_with(ref, "mcp:column:");
}

bool
ref_names_dataset(const char *ref)
{
	return starts_with(ref, "mcp:dataset:");
}

const char *
ref_without_column(const char *ref)
{
	const char *inside = strchr(ref, '(');
	const char *last_comma = inside;
	bool is_quoted = false;

	if (!ref_names_column(ref))
		return ref;
	for (const char *c = inside; *c != '\0'; c++)
	{
		is_quoted = is_quoted != (*c == '"');
		if (*c == ',' && !is_quoted)
			last_comma = c;
	}
	return psprintf("mcp:dataset:%.*s)", (int) (last_comma - inside), inside);
}

Ref
ref_in_column(Ref dataset, const char *column)
{
	dataset.entity = column != NULL ? REF_COLUMN : REF_DATASET;
	dataset.name = column;
	return dataset;
}
