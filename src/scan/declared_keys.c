/*
 * declared_keys.c
 *		Reading the primary key and the foreign keys of a registration.
 *
 * They are stored in the dataset's structure, in the form that a scan gives them.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "base/string_map.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "scan/declared_keys.h"
#include "sources/registry.h"
#include "text/utf8.h"

enum
{
	FOREIGN_NAME,
	FOREIGN_COLUMNS,
	FOREIGN_REFERENCES,
	FOREIGN_REFERENCED_COLUMNS,
	FOREIGN_KEY_COUNT
};
static const char *const foreign_key_keys[] = {"name", "columns", "references",
											   "referenced_columns", NULL};

typedef struct KeyReader
{
	const Caller *caller;
	const Connection *connection;
	const SourceDataset *dataset;
	StringMap *columns; /* the dataset's, as a set of names; NULL if they are unknown */
	JsonbBuilder out;
} KeyReader;

const char *
declared_name(const Connection *connection, const JsonbValue *value, const char *what)
{
	const char *name = value_as_string(value, what);

	return connection->source->folds_case ? utf8_lower(name) : name;
}

/* Only the name is checked, so a refusal does not reveal whether a hidden dataset has it. */
Ref
declared_ref(const Caller *caller, const JsonbValue *value, const char *what)
{
	Ref ref = source_stored_form(ref_parse(value_as_string(value, what)));
	const char *text = ref_print_checked(&ref);

	if (!caller_can_see_ref(caller, text))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("\"%s\" names \"%s\", which does not exist", what, text));
	return ref;
}

/* Return the names in a list of columns.  "known" is the set that they must be in, or NULL. */
static List *
read_names(const KeyReader *reader, const JsonbValue *value, StringMap *known, const char *what)
{
	JsonbContainer *given = value_as_array(value, what);
	List *names = NIL;

	if (JsonContainerSize(given) > MAX_KEY_COLUMNS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"%s\" has more than %d columns", what, MAX_KEY_COLUMNS));
	for (uint32 i = 0; i < JsonContainerSize(given); i++)
	{
		const char *name =
			declared_name(reader->connection, getIthJsonbValueFromContainer(given, i), what);

		if (*name == '\0' || strlen(name) > MAX_REF_BYTES ||
			(known != NULL && map_get(known, name) == NULL))
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("\"%s\" names \"%s\", which is not a column", what,
						   utf8_excerpt(name, strlen(name), 200)));
		names = lappend(names, unconstify(char *, name));
	}
	return names;
}

static void
build_foreign_key(KeyReader *reader, const JsonbValue *given)
{
	NamePath path = reader->dataset->path;
	JsonbValue values[FOREIGN_KEY_COUNT];
	const char *name;
	List *columns;
	List *referenced;
	Ref target;

	object_read(value_as_object(given, "foreign_keys[]"), foreign_key_keys, values,
				"key of a foreign key");
	name = option_string(&values[FOREIGN_NAME], "foreign_keys[].name");
	columns =
		read_names(reader, &values[FOREIGN_COLUMNS], reader->columns, "foreign_keys[].columns");
	referenced = read_names(reader, &values[FOREIGN_REFERENCED_COLUMNS], NULL,
							"foreign_keys[].referenced_columns");
	target = declared_ref(reader->caller, &values[FOREIGN_REFERENCES], "foreign_keys[].references");

	if (target.entity != REF_DATASET)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"foreign_keys[].references\" must be the reference of a dataset"));
	if (columns == NIL || list_length(columns) != list_length(referenced))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("a foreign key needs as many \"referenced_columns\" as \"columns\", and at "
					   "least one"));
	if (name == NULL)
		name = psprintf("%s_%s_fkey", path.parts[path.length - 1], (char *) linitial(columns));
	else if (*name == '\0' || strlen(name) > MAX_LABEL_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"foreign_keys[].name\" must have 1 to %d bytes", MAX_LABEL_BYTES));

	build_object(&reader->out, NULL);
	build_string(&reader->out, "name", name);
	build_string_list(&reader->out, "columns", columns);
	build_string(&reader->out, "references", ref_print(&target));
	build_string_list(&reader->out, "referenced_columns", referenced);
	build_end(&reader->out);
}

static void
build_foreign_keys(KeyReader *reader, JsonbContainer *given)
{
	if (JsonContainerSize(given) > MAX_FOREIGN_KEYS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"foreign_keys\" has more than %d keys", MAX_FOREIGN_KEYS));
	build_array(&reader->out, "foreign_keys");
	for (uint32 i = 0; i < JsonContainerSize(given); i++)
	{
		CHECK_FOR_INTERRUPTS();
		build_foreign_key(reader, getIthJsonbValueFromContainer(given, i));
	}
	build_end(&reader->out);
}

const char *
declared_keys_read(const Caller *caller, const Connection *connection, const SourceDataset *dataset,
				   const JsonbValue *primary_key, const JsonbValue *foreign_keys)
{
	KeyReader reader = {caller, connection, dataset, NULL, build_document()};

	if ((dataset->unknown & UNKNOWN_COLUMNS) == 0)
		reader.columns = map_create();
	for (int i = 0; i < dataset->column_count; i++)
		map_put(reader.columns, dataset->columns[i].name, &reader);

	if (primary_key->type != jbvNull)
		build_string_list(&reader.out, "primary_key",
						  read_names(&reader, primary_key, reader.columns, "primary_key"));
	if (foreign_keys->type != jbvNull)
		build_foreign_keys(&reader, value_as_array(foreign_keys, "foreign_keys"));
	return JsonbToCString(NULL, &build_finish(&reader.out)->root, 0);
}
