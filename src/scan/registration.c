/*
 * registration.c
 *		Reading and checking one dataset of catalog_register()'s JSON argument.
 *
 * A key that is left out is marked unknown, so that the dataset keeps its stored
 * value.
 */
#include "postgres.h"

#include "base/limits.h"
#include "json/arguments.h"
#include "net/url.h"
#include "scan/declaration.h"
#include "scan/declared_keys.h"
#include "scan/problems.h"
#include "scan/registration.h"
#include "text/utf8.h"

enum
{
	KEY_PATH,
	KEY_TYPE,
	KEY_COMMENT,
	KEY_COLUMNS,
	KEY_SOURCE,
	KEY_CLASS,
	KEY_URL,
	KEY_DEFINITION,
	KEY_PRIMARY_KEY,
	KEY_FOREIGN_KEYS,
	KEY_UPSTREAM,
	KEY_COUNT
};
static const char *const dataset_keys[] = {"path",		  "type",		  "comment",  "columns",
										   "source",	  "class",		  "url",	  "definition",
										   "primary_key", "foreign_keys", "upstream", NULL};

enum
{
	COLUMN_NAME,
	COLUMN_TYPE,
	COLUMN_NULLABLE,
	COLUMN_COMMENT,
	COLUMN_KEY_COUNT
};
static const char *const column_keys[] = {"name", "type", "nullable", "comment", NULL};

static NamePath
read_path(const Connection *connection, const JsonbValue *value)
{
	JsonbContainer *parts = value_as_array(value, "path");
	NamePath path = {JsonContainerSize(parts), palloc(JsonContainerSize(parts) * sizeof(char *))};

	for (int i = 0; i < path.length; i++)
		path.parts[i] =
			declared_name(connection, getIthJsonbValueFromContainer(parts, i), "path[]");
	return path;
}

static SourceColumn
read_column(const Connection *connection, const JsonbValue *given)
{
	JsonbValue values[COLUMN_KEY_COUNT];

	object_read(value_as_object(given, "columns[]"), column_keys, values, "key of a column");
	return (SourceColumn){.name = declared_name(connection, &values[COLUMN_NAME], "columns[].name"),
						  .type = value_as_string(&values[COLUMN_TYPE], "columns[].type"),
						  .comment = option_string(&values[COLUMN_COMMENT], "columns[].comment"),
						  .nullable =
							  values[COLUMN_NULLABLE].type == jbvNull ||
							  value_as_bool(&values[COLUMN_NULLABLE], "columns[].nullable")};
}

/*
 * Read the columns. Reading stops at one more than MAX_DATASET_COLUMNS, which is enough for
 * problem_of_content() to refuse the dataset.
 */
static void
read_columns(const Connection *connection, const JsonbValue *value, SourceDataset *dataset)
{
	JsonbContainer *given = value_as_array(value, "columns");
	int count = Min(JsonContainerSize(given), MAX_DATASET_COLUMNS + 1);
	SourceColumn *columns = palloc(count * sizeof(SourceColumn));

	for (int i = 0; i < count; i++)
		columns[i] = read_column(connection, getIthJsonbValueFromContainer(given, i));
	dataset->columns = columns;
	dataset->column_count = count;
}

static const char *
read_file_ref(const JsonbValue *value)
{
	Ref file = ref_parse(value_as_string(value, "source"));

	if (file.entity != REF_RESOURCE && file.entity != REF_ASSET)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"source\" must be a file: mcp:resource:<id> or mcp:asset:<id>"));
	return ref_print_checked(&file);
}

static List *
read_upstream(const Caller *caller, const JsonbValue *value)
{
	JsonbContainer *given = value_as_array(value, "upstream");
	List *refs = NIL;

	if (JsonContainerSize(given) > MAX_UPSTREAM)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"upstream\" has more than %d references", MAX_UPSTREAM));
	for (uint32 i = 0; i < JsonContainerSize(given); i++)
	{
		Ref ref = declared_ref(caller, getIthJsonbValueFromContainer(given, i), "upstream[]");

		if (ref.entity != REF_DATASET && ref.entity != REF_COLUMN && ref.entity != REF_RESOURCE &&
			ref.entity != REF_ASSET)
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("\"upstream[]\" must be a dataset, a column or a file"));
		refs = lappend(refs, ref_print(&ref));
	}
	return refs;
}

static void
read_class_and_type(const JsonbValue *values, SourceDataset *dataset)
{
	if (values[KEY_CLASS].type == jbvNull)
		dataset->unknown |= UNKNOWN_CLASS;
	else
		dataset->class = class_named(value_as_string(&values[KEY_CLASS], "class"));

	dataset->type = option_string(&values[KEY_TYPE], "type");
	if (dataset->type == NULL)
	{
		dataset->type = dataset->class == CLASS_DATA ? "table" : class_name(dataset->class);
		dataset->unknown |= UNKNOWN_TYPE;
	}
	if (*dataset->type == '\0' || strlen(dataset->type) > MAX_NAME_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"type\" must have 1 to %d bytes", MAX_NAME_BYTES));
}

/* Return a text that a JSON null clears.  If its key is left out, mark that part unknown. */
static const char *
clearable_text(JsonbContainer *object, const char *key, int unknown_part, SourceDataset *dataset)
{
	const JsonbValue *value = object_get(object, key);

	if (!object_has(object, key))
		dataset->unknown |= unknown_part;
	return value != NULL ? value_as_string(value, key) : NULL;
}

/* Readers' browsers open the URL, so this keeps out addresses such as "javascript:". */
static const char *
checked_url(const char *text)
{
	Url url;

	if (text != NULL && (!url_parse(text, &url) || url.has_credentials))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"url\" must be an http or https address, without a user or a password"));
	return text;
}

static void
raise_if_problem(DatasetProblem problem, NamePath path)
{
	if (problem.phrase != NULL)
	{
		const char *name = path_text(path);

		ereport(ERROR, errcode(problem.sqlstate),
				errmsg("cannot register \"%s\": %s", utf8_excerpt(name, strlen(name), 200),
					   problem.phrase));
	}
}

Registration
registration_read(const Caller *caller, const Connection *connection, const JsonbValue *given)
{
	JsonbContainer *object = value_as_object(given, "datasets[]");
	Registration registration = {.dataset.unknown = UNKNOWN_PRIVILEGES};
	SourceDataset *dataset = &registration.dataset;
	JsonbValue values[KEY_COUNT];
	const char *repeated;

	object_read(object, dataset_keys, values, "key of a dataset");
	dataset->path = read_path(connection, &values[KEY_PATH]);
	registration.ref = dataset_ref(connection, dataset->path);
	raise_if_problem(problem_of_path(dataset->path, strlen(registration.ref)), dataset->path);

	read_class_and_type(values, dataset);
	dataset->comment = clearable_text(object, "comment", UNKNOWN_COMMENT, dataset);
	dataset->definition = clearable_text(object, "definition", UNKNOWN_DEFINITION, dataset);
	if (dataset->definition != NULL && strlen(dataset->definition) > MAX_STATEMENT_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"definition\" is larger than %d MiB", MAX_STATEMENT_BYTES / MEBIBYTE));
	dataset->url = checked_url(clearable_text(object, "url", UNKNOWN_URL, dataset));
	if (values[KEY_COLUMNS].type == jbvNull)
		dataset->unknown |= UNKNOWN_COLUMNS;
	else
		read_columns(connection, &values[KEY_COLUMNS], dataset);
	if (values[KEY_PRIMARY_KEY].type == jbvNull && values[KEY_FOREIGN_KEYS].type == jbvNull)
		dataset->unknown |= UNKNOWN_STRUCTURE;
	else
	{
		dataset->unknown |= UNKNOWN_OTHER_MEMBERS;
		dataset->structure = declared_keys_read(
			caller, connection, dataset, &values[KEY_PRIMARY_KEY], &values[KEY_FOREIGN_KEYS]);
	}

	registration.has_upstream = values[KEY_UPSTREAM].type != jbvNull;
	if (registration.has_upstream)
		registration.upstream = read_upstream(caller, &values[KEY_UPSTREAM]);
	if (values[KEY_SOURCE].type != jbvNull)
		registration.file_ref = read_file_ref(&values[KEY_SOURCE]);

	raise_if_problem(problem_of_content(dataset, strlen(registration.ref)), dataset->path);
	repeated = drop_repeated_columns(dataset);
	if (repeated != NULL)
		raise_if_problem((DatasetProblem){ERRCODE_INVALID_PARAMETER_VALUE,
										  psprintf("it has two columns named \"%s\"", repeated)},
						 dataset->path);
	return registration;
}
