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
#include "scan/declaration.h"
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
	KEY_COUNT
};
static const char *const dataset_keys[] = {"path", "type", "comment", "columns", "source", NULL};

enum
{
	COLUMN_NAME,
	COLUMN_TYPE,
	COLUMN_NULLABLE,
	COLUMN_COMMENT,
	COLUMN_KEY_COUNT
};
static const char *const column_keys[] = {"name", "type", "nullable", "comment", NULL};

/* Return a name as it is stored: in lower case, if the source ignores case. */
static const char *
stored_name(const Connection *connection, const JsonbValue *value, const char *what)
{
	const char *name = value_as_string(value, what);

	return connection->source->folds_case ? utf8_lower(name) : name;
}

static NamePath
read_path(const Connection *connection, const JsonbValue *value)
{
	JsonbContainer *parts = value_as_array(value, "path");
	NamePath path = {JsonContainerSize(parts), palloc(JsonContainerSize(parts) * sizeof(char *))};

	for (int i = 0; i < path.length; i++)
		path.parts[i] = stored_name(connection, getIthJsonbValueFromContainer(parts, i), "path[]");
	return path;
}

static SourceColumn
read_column(const Connection *connection, const JsonbValue *given)
{
	JsonbValue values[COLUMN_KEY_COUNT];

	object_read(value_as_object(given, "columns[]"), column_keys, values, "key of a column");
	return (SourceColumn){.name = stored_name(connection, &values[COLUMN_NAME], "columns[].name"),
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
registration_read(const Connection *connection, const JsonbValue *given)
{
	JsonbContainer *object = value_as_object(given, "datasets[]");
	Registration registration = {.dataset.unknown =
									 UNKNOWN_DEFINITION | UNKNOWN_STRUCTURE | UNKNOWN_PRIVILEGES};
	SourceDataset *dataset = &registration.dataset;
	JsonbValue values[KEY_COUNT];
	const char *repeated;

	object_read(object, dataset_keys, values, "key of a dataset");
	dataset->path = read_path(connection, &values[KEY_PATH]);
	registration.ref = dataset_ref(connection, dataset->path);
	raise_if_problem(problem_of_path(dataset->path, strlen(registration.ref)), dataset->path);

	dataset->type = option_string(&values[KEY_TYPE], "type");
	if (dataset->type == NULL)
	{
		dataset->type = "table";
		dataset->unknown |= UNKNOWN_TYPE;
	}
	if (*dataset->type == '\0' || strlen(dataset->type) > MAX_NAME_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"type\" must have 1 to %d bytes", MAX_NAME_BYTES));

	dataset->comment = option_string(&values[KEY_COMMENT], "comment");
	if (!object_has(object, "comment"))
		dataset->unknown |= UNKNOWN_COMMENT;
	if (values[KEY_COLUMNS].type == jbvNull)
		dataset->unknown |= UNKNOWN_COLUMNS;
	else
		read_columns(connection, &values[KEY_COLUMNS], dataset);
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
