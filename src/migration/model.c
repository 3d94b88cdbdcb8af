/*
 * model.c
 *		The schema as a migration changes it.
 *
 * model.h describes the functions.
 */
#include "postgres.h"

#include "db/lookup.h"
#include "lineage/partitions.h"
#include "lineage/routine_names.h"
#include "migration/model.h"
#include "migration/types.h"
#include "text/utf8.h"

/* A name that an object or a column had. */
typedef struct LostName
{
	ModelObject *object;
	const char *key;	/* that the object had */
	const char *column; /* NULL for the object's own name */
	struct LostName *next;
} LostName;

/* All routines that ever had one path. */
typedef struct Overloads
{
	List *routines;
} Overloads;

/* What by_key holds for a key that nothing has had. */
static ModelObject no_object;

SchemaModel
model_create(const Connection *connection, const Caller *caller, SqlDefaults defaults)
{
	return (SchemaModel){.connection = connection,
						 .dialect = connection_dialect(connection),
						 .caller = caller,
						 .exclusions = exclusions_parse(connection->source, connection->exclusions),
						 .context = CurrentMemoryContext,
						 .catalog = defaults.catalog,
						 .search_path = defaults.schema != NULL
											? list_make1(unconstify(char *, defaults.schema))
											: NIL,
						 .by_key = map_create(),
						 .by_cataloged_ref = map_create(),
						 .partitions = map_create(),
						 .overloads = map_create(),
						 .lost_names = map_create()};
}

void
model_count(SchemaModel *model)
{
	CHECK_FOR_INTERRUPTS();
	if (++model->size > MAX_MIGRATION_OBJECTS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the migration concerns more than %d tables, columns and other objects",
					   MAX_MIGRATION_OBJECTS),
				errhint("Check it in several parts."));
}

static const char *
keep(const SchemaModel *model, const char *text)
{
	return text != NULL ? MemoryContextStrdup(model->context, text) : NULL;
}

/* Allocates a zeroed item, and appends it to one of the model's lists. */
static void *
append_new(SchemaModel *model, List **list, size_t size)
{
	MemoryContext outer = MemoryContextSwitchTo(model->context);
	void *item = palloc0(size);

	*list = lappend(*list, item);
	MemoryContextSwitchTo(outer);
	model_count(model);
	return item;
}

NamePath
model_path(const SchemaModel *model, NamePath name, const char *schema)
{
	const char *defaults[MAX_TABLE_NAME_PARTS] = {connection_default_server(model->connection),
												  model->catalog, schema};
	int count = model->dialect->name_parts;
	int missing = count - name.length;
	NamePath path = {count, palloc(count * sizeof(char *))};

	if (missing < 0 || name.length == 0)
		return EMPTY_PATH;
	for (int i = 0; i < count; i++)
		path.parts[i] =
			i < missing ? defaults[MAX_TABLE_NAME_PARTS - count + i] : name.parts[i - missing];
	return table_ref(model->connection, path) != NULL ? path : EMPTY_PATH;
}

static List *
append_candidate(List *paths, const SchemaModel *model, NamePath name, const char *schema)
{
	NamePath *path = palloc(sizeof(NamePath));

	*path = model_path(model, name, schema);
	return path->length > 0 ? lappend(paths, path) : paths;
}

List *
model_candidates(const SchemaModel *model, NamePath name)
{
	List *paths = NIL;

	if (name.length > 1)
		return append_candidate(NIL, model, name, NULL);
	for (int i = 0; i < list_length(model->search_path); i++)
	{
		paths = append_candidate(paths, model, name, list_nth(model->search_path, i));

		/* The name may mean a hidden dataset there, and then means none in a later schema. */
		if (paths != NIL && !model_sees(model, *(NamePath *) llast(paths)))
			break;
	}
	return paths;
}

bool
model_sees(const SchemaModel *model, NamePath path)
{
	const char *ref = table_ref(model->connection, path);

	return ref != NULL && caller_can_see_ref(model->caller, ref);
}

const char *
model_signature(PointerVector types)
{
	StringInfo signature = makeStringInfo();

	for (int i = 0; i < types.count; i++)
		appendStringInfo(signature, "%s%s", i > 0 ? ", " : "", type_plain_name(types.items[i]));
	return psprintf("(%s)", signature->data);
}

/* Takes the argument types off a cataloged routine's name, and returns its signature. */
static const char *
split_signature(NamePath path)
{
	char *name = pstrdup(path.parts[path.length - 1]);
	char *types = strrchr(name, '(');
	PointerVector list = {palloc(strlen(name) * sizeof(void *)), 0, 0};
	char *rest;

	if (types == NULL || types == name)
		return "()";
	*types = '\0';
	path.parts[path.length - 1] = name;
	for (char *type = strtok_r(types + 1, ",)", &rest); type != NULL;
		 type = strtok_r(NULL, ",)", &rest))
		list.items[list.count++] = type;
	return model_signature(list);
}

static const char *
key_of(NamePath path, const char *signature)
{
	return psprintf("%s%s", path_text(path), signature);
}

/* Returns the record of a path's routines.  The model's context must be current. */
static Overloads *
overloads_of(SchemaModel *model, NamePath path)
{
	const char *key = path_text(path);
	Overloads *overloads = map_get(model->overloads, key);

	if (overloads == NULL)
	{
		overloads = palloc0(sizeof(Overloads));
		map_put(model->overloads, key, overloads);
	}
	return overloads;
}

static void
set_path(SchemaModel *model, ModelObject *object, NamePath path)
{
	MemoryContext outer = MemoryContextSwitchTo(model->context);

	object->path = path_copy(path);
	object->key = key_of(path, object->signature);
	map_put(model->by_key, object->key, object);
	if (object->kind == DDL_ROUTINE)
	{
		Overloads *overloads = overloads_of(model, path);

		overloads->routines = list_append_unique_ptr(overloads->routines, object);
	}
	MemoryContextSwitchTo(outer);
}

ModelObject *
model_add_object(SchemaModel *model, DdlObject kind, NamePath path, const char *signature)
{
	ModelObject *object = append_new(model, &model->objects, sizeof(ModelObject));

	object->kind = kind;
	object->signature = keep(model, signature);
	object->definition = model_add_part(model, object, kind, NULL);
	set_path(model, object, path);
	return object;
}

ModelPart *
model_add_part(SchemaModel *model, ModelObject *owner, DdlObject kind, const char *name)
{
	ModelPart *part = append_new(model, &owner->parts, sizeof(ModelPart));

	*part = (ModelPart){.owner = owner,
						.kind = kind,
						.name = name != NULL ? keep(model, name) : "",
						.is_nullable = true};
	return part;
}

void
model_add_use(SchemaModel *model, List **uses, ModelPart *user, bool is_certain)
{
	ModelUse *last = *uses != NIL ? llast(*uses) : NULL;

	if (last == NULL || last->user != user)
	{
		last = append_new(model, uses, sizeof(ModelUse));
		*last = (ModelUse){user, model->position, false};
	}
	last->is_certain = last->is_certain || is_certain;
}

static void
load_columns(SchemaModel *model, ModelObject *object, Datum names, Datum types, Datum nullable)
{
	int count;
	const char **column_names = text_array_elements(names, &count);
	const char **column_types = text_array_elements(types, &count);
	const bool *is_nullable = bool_array_elements(nullable);

	for (int i = 0; i < count; i++)
	{
		ModelPart *column = model_add_part(model, object, DDL_COLUMN, column_names[i]);

		column->cataloged_name = column->name;
		column->type = column->cataloged_type = keep(model, column_types[i]);
		column->is_nullable = is_nullable[i];
	}
	object->has_unknown_columns = count == 0 && object->kind != DDL_ROUTINE;
}

ModelObject *
model_load(SchemaModel *model, const char *ref)
{
	ModelObject *object = map_get(model->by_cataloged_ref, ref);
	DdlObject kind = DDL_TABLE;
	const char *signature = "";
	Ref parsed;
	SqlRow row;

	if (object != NULL)
		return object;
	parsed = ref_parse(ref);
	if (!same_text(parsed.connection, model->connection->name) ||
		!caller_can_see_ref(model->caller, ref) ||
		!lookup_row("dataset", "ref", CStringGetTextDatum(ref),
					LOOKUP_COLUMNS("removed_at", "class", "type", "column_names", "column_types",
								   "column_nullable"),
					&row) ||
		!row_is_null(row, 0))
		return NULL;
	if (strcmp(row_text(row, 1), "routine") == 0)
	{
		kind = DDL_ROUTINE;
		signature = split_signature(parsed.path);
	}
	else if (strcmp(row_text(row, 1), "data") != 0)
		return NULL;
	else if (strstr(row_text(row, 2), "view") != NULL)
		kind = DDL_VIEW;

	object = model_add_object(model, kind, parsed.path, signature);
	object->cataloged_key = object->key;
	object->cataloged_ref = keep(model, ref);
	map_put(model->by_cataloged_ref, object->cataloged_ref, object);
	load_columns(model, object, row_datum(row, 3), row_datum(row, 4), row_datum(row, 5));
	return object;
}

/* Returns NULL unless the path is that of a partition or a chunk of a visible table. */
static ModelObject *
load_partition(SchemaModel *model, const char *ref, NamePath path)
{
	const char *parent_ref = partition_parent(ref);
	ModelObject *parent = parent_ref != NULL ? model_load(model, parent_ref) : NULL;
	ModelObject *partition;

	if (parent == NULL)
		return NULL;
	partition = model_add_object(model, DDL_TABLE, path, "");
	map_put(model->partitions, keep(model, ref), partition);
	partition->parent = parent;
	partition->as_part = model_load_part(model, parent, DDL_TABLE, path.parts[path.length - 1]);
	return partition;
}

ModelObject *
counted_object(const ModelObject *object)
{
	return object->parent != NULL ? object->parent : unconstify(ModelObject *, object);
}

ModelObject *
model_holder(const SchemaModel *model, const char *key)
{
	ModelObject *object = map_get(model->by_key, key);

	if (object == NULL || object->dropped_at != 0 || counted_object(object)->dropped_at != 0)
		return NULL;
	return same_text(object->key, key) ? object : NULL;
}

ModelObject *
model_last_relation(SchemaModel *model, NamePath path)
{
	const char *key = key_of(path, "");
	ModelObject *object = map_get(model->by_key, key);

	if (object == NULL)
	{
		const char *ref = table_ref(model->connection, path);

		object = ref != NULL ? model_load(model, ref) : NULL;
		if (object == NULL && ref != NULL)
			object = load_partition(model, ref, path);
	}
	if (object == NULL)
	{
		model_count(model);
		map_put(model->by_key, keep(model, key), &no_object);
	}
	return object != NULL && object != &no_object && object->kind != DDL_ROUTINE ? object : NULL;
}

ModelObject *
model_relation(SchemaModel *model, NamePath path)
{
	return model_last_relation(model, path) != NULL ? model_holder(model, key_of(path, "")) : NULL;
}

ModelObject *
model_find_relation(SchemaModel *model, NamePath name)
{
	List *paths = model_candidates(model, name);
	ModelObject *object = NULL;

	if (name.length == 1 && model->dialect->searches_temporary_schema)
		object = model_holder(
			model, key_of(model_path(model, name, model->dialect->temporary_schema), ""));
	for (int i = 0; i < list_length(paths) && object == NULL; i++)
		object = model_relation(model, *(NamePath *) list_nth(paths, i));
	return object;
}

List *
model_routines(SchemaModel *model, NamePath path, bool *has_lost)
{
	List *cataloged = path.length == 3 ? routines_named(model->connection, path) : NIL;
	const Overloads *overloads;
	List *routines = NIL;

	for (int i = 0; i < list_length(cataloged); i++)
		model_load(model, table_ref(model->connection, *(NamePath *) list_nth(cataloged, i)));
	overloads = map_get(model->overloads, path_text(path));
	for (int i = 0; overloads != NULL && i < list_length(overloads->routines); i++)
	{
		ModelObject *routine = list_nth(overloads->routines, i);

		if (routine->dropped_at == 0 && path_compare(routine->path, path) == 0)
			routines = lappend(routines, routine);
		else
			*has_lost = true;
	}
	return routines;
}

List *
model_objects_in(SchemaModel *model, NamePath schema)
{
	List *objects = NIL;
	Lookup datasets;

	lookup_init_from(&datasets, "dataset", "dataset_path", 2, LOOKUP_COLUMNS("ref"));
	lookup_start(&datasets, Int32GetDatum(model->connection->id),
				 text_array(schema.parts, schema.length));
	while (lookup_next(&datasets))
	{
		const char *ref = TextDatumGetCString(datasets.values[0]);

		if (!path_has_prefix(ref_parse(ref).path, schema))
			break;
		model_load(model, ref);
	}
	lookup_close(&datasets);

	for (int i = 0; i < list_length(model->objects); i++)
	{
		ModelObject *object = list_nth(model->objects, i);

		if (object->dropped_at == 0 && object->parent == NULL &&
			path_has_prefix(object->path, schema))
			objects = lappend(objects, object);
	}
	return objects;
}

List *
model_dependencies(SchemaModel *model, ModelObject *object)
{
	if (!object->has_dependencies && object->cataloged_ref != NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(model->context);

		object->dependencies = dependencies_on(object->cataloged_ref);
		MemoryContextSwitchTo(outer);
	}
	object->has_dependencies = true;
	return object->dependencies;
}

bool
dependency_part_kind(const Dependency *dependency, DdlObject *kind)
{
	static const struct
	{
		const char *name;
		DdlObject kind;
	} kinds[] = {{"column", DDL_COLUMN},		  {"generated_column", DDL_COLUMN},
				 {"constraint", DDL_CONSTRAINT},  {"foreign_key", DDL_CONSTRAINT},
				 {"primary_key", DDL_CONSTRAINT}, {"unique_key", DDL_CONSTRAINT},
				 {"default", DDL_DEFAULT},		  {"index", DDL_INDEX},
				 {"policy", DDL_POLICY},		  {"rule", DDL_RULE},
				 {"trigger", DDL_TRIGGER}};

	for (size_t i = 0; i < lengthof(kinds); i++)
	{
		*kind = kinds[i].kind;
		if (strcmp(dependency->kind, kinds[i].name) == 0)
			return true;
	}
	return false;
}

ModelPart *
model_part(const SchemaModel *model, const ModelObject *owner, DdlObject kind, const char *name)
{
	bool ignores_case = model->dialect->case_folding == FOLD_ALL_NAMES;
	const List *parts = counted_object(owner)->parts;

	CHECK_FOR_INTERRUPTS();
	for (int i = 0; name != NULL && i < list_length(parts); i++)
	{
		ModelPart *part = list_nth(parts, i);

		if (part->kind == kind && part->dropped_at == 0 &&
			(ignores_case ? pg_strcasecmp(part->name, name) : strcmp(part->name, name)) == 0)
			return part;
	}
	return NULL;
}

ModelPart *
model_cataloged_part(const ModelObject *owner, DdlObject kind, const char *name)
{
	for (int i = 0; name != NULL && i < list_length(owner->parts); i++)
	{
		ModelPart *part = list_nth(owner->parts, i);

		if (part->kind == kind && same_text(part->cataloged_name, name))
			return part;
	}
	return NULL;
}

ModelPart *
model_load_part(SchemaModel *model, ModelObject *owner, DdlObject kind, const char *name)
{
	ModelPart *part = model_cataloged_part(owner, kind, name);

	if (part == NULL)
	{
		part = model_add_part(model, owner, kind, name);
		part->cataloged_name = part->name;
	}
	return part;
}

/* Returns the next word of a text in lower case, and moves past it.  Returns "" at the end. */
static char *
next_word(const char **text)
{
	const char *start = *text;
	const char *end;

	while (*start != '\0' && !IS_HIGHBIT_SET(*start) && !isalnum((unsigned char) *start) &&
		   *start != '_')
		start++;
	for (end = start; IS_HIGHBIT_SET(*end) || isalnum((unsigned char) *end) || *end == '_';)
		end++;
	*text = end;
	return utf8_lower(pnstrdup(start, end - start));
}

static const char *
first_word(const char *name)
{
	return next_word(&name);
}

static const char *
own_name(const ModelObject *object)
{
	return object->path.parts[object->path.length - 1];
}

/* Notes that an object, or this column of it, is losing its name. */
static void
note_lost_name(SchemaModel *model, ModelObject *object, const char *column)
{
	MemoryContext outer = MemoryContextSwitchTo(model->context);
	const char *word = first_word(column != NULL ? column : own_name(object));
	LostName *lost = palloc(sizeof(LostName));

	*lost = (LostName){object, object->key, column, map_get(model->lost_names, word)};
	map_put(model->lost_names, word, lost);
	if (column != NULL)
		object->lost_columns = lappend(object->lost_columns, unconstify(char *, column));
	model->has_lost_names = true;
	MemoryContextSwitchTo(outer);
	model_count(model);
}

void
model_drop_object(SchemaModel *model, ModelObject *object, int position)
{
	for (int i = 0; i < list_length(object->parts); i++)
	{
		ModelPart *part = list_nth(object->parts, i);

		if (object->kind != DDL_ROUTINE && part->kind == DDL_COLUMN && part->dropped_at == 0)
			note_lost_name(model, object, part->name);
	}
	note_lost_name(model, object, NULL);
	object->has_lost_name = true;
	object->dropped_at = position;
}

/* Returns the default of a column, which has the column's name, or NULL. */
static ModelPart *
default_of(const SchemaModel *model, const ModelPart *part)
{
	return part->kind == DDL_COLUMN ? model_part(model, part->owner, DDL_DEFAULT, part->name)
									: NULL;
}

void
model_drop_part(SchemaModel *model, ModelPart *part, int position)
{
	ModelPart *its_default = default_of(model, part);

	if (its_default != NULL)
		its_default->dropped_at = position;
	if (part->kind == DDL_COLUMN)
		note_lost_name(model, part->owner, part->name);
	part->has_lost_name = true;
	part->dropped_at = position;
}

void
model_rename_object(SchemaModel *model, ModelObject *object, NamePath path)
{
	note_lost_name(model, object, NULL);
	object->has_lost_name = true;
	set_path(model, object, path);
}

void
model_rename_part(SchemaModel *model, ModelPart *part, const char *name)
{
	ModelPart *its_default = default_of(model, part);

	if (its_default != NULL)
		its_default->name = keep(model, name);
	if (part->kind == DDL_COLUMN)
		note_lost_name(model, part->owner, part->name);
	part->has_lost_name = true;
	part->name = keep(model, name);
}

int
part_gone_at(const ModelPart *part)
{
	return part->dropped_at != 0 ? part->dropped_at : part->owner->dropped_at;
}

bool
model_text_has_lost_name(SchemaModel *model, const char *text, const ModelObject *table,
						 bool is_any_table)
{
	StringMap *has_word = map_create();
	List *words = NIL;

	for (char *word = next_word(&text); *word != '\0'; word = next_word(&text))
	{
		if (map_get(has_word, word) == NULL)
			words = lappend(words, word);
		map_put(has_word, word, word);
	}
	for (int i = 0; i < list_length(words); i++)
	{
		for (const LostName *lost = map_get(model->lost_names, list_nth(words, i)); lost != NULL;
			 lost = lost->next)
		{
			const ModelObject *holder = model_holder(model, lost->key);

			if (lost->column == NULL && holder == NULL)
				return true;
			if (lost->column != NULL && holder != NULL &&
				model_part(model, holder, DDL_COLUMN, lost->column) == NULL &&
				(is_any_table || holder == table ||
				 map_get(has_word, first_word(own_name(holder))) != NULL))
				return true;
		}
	}
	return false;
}
