/*
 * body_edges.c
 *		Turning the body of a routine, or the rules of a table, into lineage edges.
 *
 * A trigger function is analyzed once by itself, and once more for each table that has a trigger
 * on it, because that table gives NEW and OLD their meaning.
 */
#include "postgres.h"

#include "base/scratch.h"
#include "base/sorted_set.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "lineage/body_edges.h"
#include "lineage/live_table.h"
#include "lineage/routine_names.h"
#include "lineage/unanalyzed.h"
#include "sqlparse/body.h"
#include "text/utf8.h"

/* The work on one owner. */
typedef struct BodyReader
{
	const BodyOwner *owner;
	EdgeWriter *writer;
	TimestampTz at;
	ConnectionStatement scope; /* says how the names in the body are resolved */
	bool guesses_search_path;
	MemoryContext context; /* holds the reading */
	BodyReading reading;
} BodyReader;

/* One analysis of a body. */
typedef struct ParsedBody
{
	SqlBody body;
	ConnectionStatement result; /* the query that gives what it returns */
	List *statements;			/* of ConnectionStatement */
	BodyAnalysis analysis;
} ParsedBody;

static bool
is_set(Jsonb *object, const char *key)
{
	const JsonbValue *value = object_get(&object->root, key);

	return value != NULL && value_as_bool(value, key);
}

/* Add a copy of a string to a list of the reading. */
static void
note(const BodyReader *reader, List **list, const char *string)
{
	MemoryContext caller = MemoryContextSwitchTo(reader->context);

	*list = lappend(*list, pstrdup(string));
	MemoryContextSwitchTo(caller);
}

static void
note_unread(BodyReader *reader, const char *text)
{
	appendStringInfo(reader->reading.unread, "%s\n", text);
}

/* Return a table's reference, or NULL if it is temporary or cannot have one. */
static const char *
lasting_ref(const BodyReader *reader, NamePath table)
{
	const Connection *connection = reader->owner->connection;

	if (table.length < 2 ||
		same_text(table.parts[table.length - 2], connection_dialect(connection)->temporary_schema))
		return NULL;
	return table_ref(connection, table);
}

/*
 * Return whether a name that we placed in the default schema may mean a table elsewhere.  That is
 * so if the table is not there, or if we guessed the path and the routine's own schema has one too.
 */
static bool
is_unplaced(const BodyReader *reader, NamePath table, const char *ref)
{
	const char *own_schema = reader->owner->path.parts[1];
	const char *neighbour;

	if (reader->scope.search_path_count == 0 || table.length != 3 ||
		strcmp(table.parts[1], reader->scope.defaults.schema) != 0 ||
		starts_with(table.parts[2], "pg_"))
		return false;
	if (!table_is_live(ref))
		return true;
	if (!reader->guesses_search_path || strcmp(own_schema, table.parts[1]) == 0)
		return false;
	neighbour =
		table_ref(reader->owner->connection, NAME_PATH(table.parts[0], own_schema, table.parts[2]));
	return neighbour != NULL && table_is_live(neighbour);
}

/* Note the tables and routines that a statement names. */
static void
note_names(BodyReader *reader, const SqlAnalysis *analysis)
{
	BodyReading *reading = &reader->reading;

	for (int i = 0; i < analysis->named_count; i++)
	{
		NamePath table = analysis->named[i];
		const char *ref = lasting_ref(reader, table);

		if (ref == NULL)
			continue;
		note(reader, &reading->uses, ref);
		note(reader, &reading->names, routine_bare_name(table.parts[table.length - 1]));
		if (is_unplaced(reader, table, ref))
			note(reader, &reading->unplaced, table.parts[table.length - 1]);
	}
	for (int i = 0; i < analysis->call_count; i++)
	{
		NamePath name = analysis->calls[i].name;

		note(reader, &reading->names, routine_bare_name(name.parts[name.length - 1]));
	}
}

/* Run the parser.  It is a SubtransactionBody. */
static void
analyze(void *argument)
{
	ParsedBody *parsed = argument;
	SqlSession session = statement_session(&parsed->result);

	parsed->analysis = sql_analyze_body(&parsed->body, &session);
	for (int i = 0; i < parsed->analysis.statement_count; i++)
	{
		ConnectionStatement *statement = palloc(sizeof(ConnectionStatement));

		*statement = parsed->result;
		statement->sql = parsed->analysis.statements[i].sql;
		statement_set_analysis(statement, parsed->analysis.statements[i].analysis);
		parsed->statements = lappend(parsed->statements, statement);
	}
	statement_set_analysis(&parsed->result, parsed->analysis.result);
}

/* Analyze a body and note what it names.  Returns NULL if it cannot be parsed. */
static ParsedBody *
parse(BodyReader *reader, SqlBody body)
{
	ParsedBody *parsed = palloc(sizeof(ParsedBody));

	*parsed = (ParsedBody){.body = body, .result = reader->scope};
	parsed->result.sql = body.text;
	if (!statement_try(&parsed->result, analyze, parsed))
		return NULL;
	for (int i = 0; i < list_length(parsed->statements); i++)
		note_names(reader, &((ConnectionStatement *) list_nth(parsed->statements, i))->analysis);
	return parsed;
}

/* Note the parts of a body that may use more than its edges show.  "parsed" may be NULL. */
static void
note_gaps(BodyReader *reader, const char *text, const ParsedBody *parsed)
{
	if (parsed == NULL ? unanalyzed_may_execute(text) : parsed->analysis.computes_names)
		reader->reading.blind_spot = "dynamic_sql";
	if (parsed == NULL)
	{
		note_unread(reader, text);
		return;
	}
	for (int i = 0; i < parsed->analysis.unread_count; i++)
		note_unread(reader, parsed->analysis.unread[i]);
}

static void
begin_edges(const BodyReader *reader, const char *text, const char *origin, const char *defines)
{
	edges_set_producer(reader->writer, &(EdgeProducer){.recorded_by = reader->owner->ref,
													   .identity = text != NULL ? text : "",
													   .seen_at = reader->at,
													   .defines = defines});
	edges_set_origin(reader->writer, origin);
}

/* Add the edges into the tables that the body's statements write. */
static void
add_loads(BodyReader *reader, const ParsedBody *parsed, const char *origin)
{
	begin_edges(reader, parsed->body.text, origin, NULL);
	for (int i = 0; i < list_length(parsed->statements); i++)
	{
		ConnectionStatement statement = *(ConnectionStatement *) list_nth(parsed->statements, i);

		statement.writes = lasting_ref(reader, statement.analysis.writes);
		statement_add_written_edges(&statement, reader->writer);
		if (statement.writes != NULL)
			note(reader, &reader->reading.targets, statement.writes);
		for (int j = 0; j < statement.analysis.other_write_count; j++)
		{
			const char *ref = table_ref(statement.connection, statement.analysis.other_writes[j]);

			if (ref != NULL)
				note(reader, &reader->reading.targets, ref);
		}
	}
}

/* Make the routine need a column, unless only those of another table are wanted. */
static void
add_needed_column(const BodyReader *reader, QualifiedColumn column, const char *only_table)
{
	const char *table = lasting_ref(reader, column.table);

	if (table != NULL && (only_table == NULL || strcmp(table, only_table) == 0))
		edges_add_need(reader->writer, table, column.name, reader->owner->ref);
}

/* Say that the routine may use any column of a table, unless only another table is wanted. */
static void
add_uncertain_use(const BodyReader *reader, NamePath path, const char *only_table)
{
	const char *table = lasting_ref(reader, path);

	if (table != NULL && (only_table == NULL || strcmp(table, only_table) == 0))
		edges_add(reader->writer, table, reader->owner->ref, false);
}

/* Make the routine need each column that a statement reads or writes, of one table or of all. */
static void
add_needed_columns(const BodyReader *reader, const SqlAnalysis *analysis, const char *only_table)
{
	for (int i = 0; i < analysis->output_count; i++)
	{
		const OutputColumn *output = &analysis->outputs[i];

		add_needed_column(reader, (QualifiedColumn){analysis->writes, output->name}, only_table);
		for (int j = 0; j < output->source_count; j++)
			add_needed_column(reader, output->sources[j].column, only_table);
	}
	for (int i = 0; i < analysis->indirect_count; i++)
		add_needed_column(reader, analysis->indirect[i], only_table);
	for (int i = 0; i < analysis->uncertain_count; i++)
		add_uncertain_use(reader, analysis->uncertain[i], only_table);

	/* The parser gives no columns for the further tables that CTEs write. */
	for (int i = 0; i < analysis->other_write_count; i++)
		add_uncertain_use(reader, analysis->other_writes[i], only_table);
}

/* Add the edges into the routine itself, and into the columns that it returns. */
static void
add_uses(const BodyReader *reader, const ParsedBody *parsed)
{
	const char *routine = reader->owner->ref;

	begin_edges(reader, parsed->body.text, "routine", routine);
	statement_add_edges(&parsed->result, reader->writer, routine);
	for (int i = 0; i < list_length(parsed->statements); i++)
	{
		const SqlAnalysis *analysis =
			&((const ConnectionStatement *) list_nth(parsed->statements, i))->analysis;

		for (int j = 0; j < analysis->read_count; j++)
		{
			const char *table = lasting_ref(reader, analysis->reads[j]);

			if (table != NULL)
				edges_add(reader->writer, table, routine, true);
		}
		for (int j = 0; j < analysis->named_count; j++)
			add_needed_column(reader, (QualifiedColumn){analysis->named[j], NULL}, NULL);
		add_needed_columns(reader, analysis, NULL);
	}
}

/*
 * Add the edges of one trigger.  Its function needs the columns of NEW and OLD that it uses, but
 * not the table as a whole, since dropping that drops the trigger too.
 */
static void
read_trigger(BodyReader *reader, SqlBody body, Jsonb *trigger)
{
	const char *table = member_string(trigger, "table");
	const ParsedBody *parsed = NULL;

	body.trigger_table = ref_parse(table).path;
	body.old_table = member_string(trigger, "old_table");
	body.new_table = member_string(trigger, "new_table");
	note(reader, &reader->reading.names, routine_bare_name(body.trigger_table.parts[2]));
	if (body.text != NULL)
		parsed = parse(reader, body);

	begin_edges(reader, body.text, "trigger", NULL);
	if (parsed == NULL)
	{
		edges_add(reader->writer, table, reader->owner->ref, false);
		return;
	}
	for (int i = 0; i < list_length(parsed->statements); i++)
		add_needed_columns(
			reader, &((const ConnectionStatement *) list_nth(parsed->statements, i))->analysis,
			table);
	add_loads(reader, parsed, "trigger");
}

/*
 * Set the schemas in which the body's names are looked up.  An atomic body is printed with all its
 * schemas.  A routine without a path of its own runs with its caller's, which we must guess.
 */
static void
set_search_path(BodyReader *reader, Jsonb *routine)
{
	ConnectionStatement *scope = &reader->scope;
	const Connection *connection = reader->owner->connection;
	List *schemas = list_of_jsonb(member_of(routine, "search_path"));

	if (is_set(routine, "is_atomic"))
		return;
	reader->guesses_search_path = !object_has(&routine->root, "search_path");
	scope->search_path = palloc(Max(list_length(schemas), 2) * sizeof(char *));
	if (reader->guesses_search_path)
	{
		scope->search_path[0] = connection->source->sql_defaults(connection).schema;
		scope->search_path[1] = reader->owner->path.parts[1];
		scope->search_path_count = 2;
	}
	for (int i = 0; i < list_length(schemas); i++)
		scope->search_path[scope->search_path_count++] = string_of_jsonb(list_nth(schemas, i));
	if (scope->search_path_count > 0)
		scope->defaults.schema = scope->search_path[0];
}

static void
set_parameters(SqlBody *body, const BodyOwner *owner, const List *parameters)
{
	NamePath *tables = palloc0(list_length(parameters) * sizeof(NamePath));
	bool *is_number = palloc(list_length(parameters) * sizeof(bool));

	body->parameter_count = list_length(parameters);
	body->parameters = palloc(body->parameter_count * sizeof(char *));
	body->parameter_tables = tables;
	body->parameter_is_number = is_number;
	for (int i = 0; i < body->parameter_count; i++)
	{
		Jsonb *parameter = list_nth(parameters, i);
		const char *table = member_string(parameter, "table");

		body->parameters[i] = member_string(parameter, "name");
		is_number[i] = is_set(parameter, "is_number");
		if (table != NULL)
			tables[i] = path_copy(
				NAME_PATH(owner->path.parts[0], member_string(parameter, "schema"), table));
	}
}

/* Add the edges that do not depend on a trigger.  Returns whether the body could be parsed. */
static bool
read_body(BodyReader *reader, SqlBody body, Jsonb *routine)
{
	const ParsedBody *parsed = parse(reader, body);

	note_gaps(reader, body.text, parsed);
	if (parsed == NULL)
		return false;
	add_uses(reader, parsed);
	if (!is_set(routine, "returns_trigger"))
		add_loads(reader, parsed, "routine");
	return true;
}

static void
read_routine(BodyReader *reader, Jsonb *routine)
{
	const BodyOwner *owner = reader->owner;
	const char *language = member_string(owner->structure, "language");
	bool is_sql = same_text(language, "sql");
	List *triggers = list_of_jsonb(member_of(routine, "triggers"));
	SqlBody body = {.language = is_sql ? BODY_SQL : BODY_PLPGSQL,
					.text = owner->definition,
					.name = routine_bare_name(owner->path.parts[2]),
					.results = owner->columns,
					.result_count = owner->column_count};
	MemoryContext scratch;

	/* An aggregate, or another name for a built-in function, has no code of its own. */
	if (same_text(language, "internal"))
		return;
	note(reader, &reader->reading.targets, owner->ref);
	set_parameters(&body, owner, list_of_jsonb(member_of(routine, "parameters")));
	set_search_path(reader, routine);

	if (body.text == NULL || (!is_sql && !same_text(language, "plpgsql")))
	{
		reader->reading.blind_spot = "unread_code";
		note_unread(reader, body.text != NULL ? body.text : "");
		body.text = NULL;
	}
	else if (!read_body(reader, body, routine))
		body.text = NULL;

	scratch = scratch_begin();
	for (int i = 0; i < list_length(triggers); i++, scratch_reset(scratch))
		read_trigger(reader, body, list_nth(triggers, i));
	scratch_end(scratch);
}

/* The source reports what a rule needs, so only the data that it moves is recorded here. */
static void
read_rule(BodyReader *reader, Jsonb *rule)
{
	SqlBody body = {.language = BODY_RULE, .text = member_string(rule, "definition")};
	const ParsedBody *parsed = parse(reader, body);

	note_gaps(reader, body.text, parsed);
	if (parsed != NULL)
		add_loads(reader, parsed, "rule");
}

BodyReading
body_add_edges(const BodyOwner *owner, EdgeWriter *writer, TimestampTz at)
{
	Jsonb *routine = member_of(owner->structure, "routine");
	List *rules = list_of_jsonb(member_of(owner->structure, "rules"));
	BodyReader reader = {
		.owner = owner,
		.writer = writer,
		.at = at,
		.scope = {.connection = owner->connection,
				  .defaults = {.catalog = owner->path.parts[0],
							   .schema = connection_dialect(owner->connection)->system_schema},
				  .follows_routines = true},
		.context = CurrentMemoryContext,
		.reading = {.unread = makeStringInfo()}};
	BodyReading *reading = &reader.reading;

	Assert(owner->path.length == 3);
	if (routine != NULL)
		read_routine(&reader, routine);
	for (int i = 0; i < list_length(rules); i++)
		read_rule(&reader, list_nth(rules, i));

	reading->uses = sorted_set(reading->uses);
	reading->targets = sorted_set(reading->targets);
	reading->names = sorted_set(reading->names);
	reading->unplaced = sorted_set(reading->unplaced);
	return *reading;
}
