/*
 * body.c
 *		The entry point for bodies: resolves each step in order, and then reports them all.
 *
 * Each step has a resolver of its own.  They share one workspace, and so the tables, the variables
 * (variables.h) and the limits.
 */
#include "postgres.h"

#include "sqlparse/body_parser.h"
#include "sqlparse/variables.h"

/* The variables that PL/pgSQL declares by itself. */
static const char *const special_variables[] = {
	"found",		   "sqlerrm",  "sqlstate", "tg_argv",  "tg_event",	 "tg_level",
	"tg_name",		   "tg_nargs", "tg_op",	   "tg_relid", "tg_relname", "tg_table_name",
	"tg_table_schema", "tg_tag",   "tg_when",  "$0"};

typedef struct BodyResolver
{
	const SqlBody *body;
	BodyNames names;
	ResolvedTable *trigger_table; /* or NULL */
	FromClause trigger_rows;	  /* has NEW and OLD as ranges, if there is such a table */
	BodyVariable *result;		  /* all that is returned */
} BodyResolver;

/* A step that has been resolved. */
typedef struct ResolvedStep
{
	SqlResolver r;
	const BodyStep *step;
	ResolvedRelation *outputs;
} ResolvedStep;

/* The tree of a declaration and of the result: a query that has no parts. */
static SqlStatement empty_query = {.kind = STATEMENT_QUERY};
static const SqlTree empty_tree = {.statement = &empty_query};

static void
add_trigger_row(SqlResolver *r, BodyResolver *b, SqlSymbol *name)
{
	RangeEntry *range =
		from_add_range(r, &b->trigger_rows, name, table_relation(r, b->trigger_table));

	range->table = b->trigger_table;
	range->has_alias = true;

	/* A name without a qualifier never means its column, so it cannot make the table uncertain. */
	b->trigger_rows.uncertain_ranges = b->trigger_rows.ranges.count;
	b->trigger_rows.uncertain_placeholders = b->trigger_rows.ranges.count;
}

/* Whether the name starts with NEW or OLD, or an alias of them, in a trigger. */
static bool
is_trigger_row(SqlResolver *r, BodyResolver *b, const SqlName *name)
{
	return workspace_get(r->work, &b->trigger_rows.ranges, symbol_at(&name->parts, 0)) != NULL;
}

/* Declares a variable that holds rows of the table, which may be NULL. */
static BodyVariable *
declare_row(SqlResolver *r, const SqlSymbol *name, ResolvedTable *table)
{
	BodyVariable *variable = variable_declare(r, name, table ? VARIABLE_ROW : VARIABLE_VALUE);

	if (table != NULL)
	{
		variable_set_fields(r, variable, table_relation(r, table));
		variable->row_type = table;
	}
	return variable;
}

static void
declare_parameters(SqlResolver *r, const SqlBody *body)
{
	for (int i = 0; i < body->parameter_count; i++)
	{
		const char *name = body->parameters != NULL ? body->parameters[i] : NULL;
		bool is_row = body->parameter_tables != NULL && body->parameter_tables[i].length > 0;
		BodyVariable *variable =
			declare_row(r, symbol_of(r->work, psprintf("$%d", i + 1)),
						is_row ? table_at_path(r, body->parameter_tables[i]) : NULL);

		if (name != NULL && *name != '\0')
			*workspace_slot(r->work, &r->body->variables, symbol_of(r->work, name)) = variable;
	}
}

/* Makes the variable for the result.  An OUT parameter is assigned to the column of its name. */
static BodyVariable *
declare_result(SqlResolver *r, const SqlBody *body)
{
	BodyVariable *result = variable_new(r, VARIABLE_ROW);
	ResolvedRelation *columns = relation_new(r, body->result_count);

	for (int i = 0; i < body->result_count; i++)
	{
		SqlSymbol *name = symbol_of(r->work, body->results[i]);
		BodyVariable *parameter = workspace_get(r->work, &r->body->variables, name);

		relation_add_named(r, columns, name, (TracedValue){0});
		if (parameter != NULL)
		{
			variable_assign(r, result, name, &parameter->whole);
			variable_note_use(r, parameter);
		}
	}
	variable_set_fields(r, result, columns);
	return result;
}

/* Declares all that the body can name without declaring it. */
static void
declare_given_names(SqlResolver *r, BodyResolver *b, const BodyParser *parsed)
{
	const SqlBody *body = b->body;
	const char *transitions[] = {body->old_table, body->new_table};

	for (size_t i = 0; body->language == BODY_PLPGSQL && i < lengthof(special_variables); i++)
		variable_declare(r, symbol_of(r->work, special_variables[i]), VARIABLE_VALUE);
	declare_parameters(r, body);
	b->result = declare_result(r, body);

	/* The map serves as a set, and "b" is just a value that is not NULL. */
	if (body->name != NULL)
		*workspace_slot(r->work, &b->names.labels, symbol_of(r->work, body->name)) = b;
	for (int i = 0; i < parsed->labels.count; i++)
		*workspace_slot(r->work, &b->names.labels, symbol_at(&parsed->labels, i)) = b;

	if (body->trigger_table.length > 0)
		b->trigger_table = table_at_path(r, body->trigger_table);
	else if (body->language == BODY_RULE)
		b->trigger_table = table_existing(r, &parsed->rule_table);
	if (b->trigger_table == NULL)
	{
		variable_declare(r, symbol_of(r->work, "new"), VARIABLE_VALUE);
		variable_declare(r, symbol_of(r->work, "old"), VARIABLE_VALUE);
		return;
	}
	add_trigger_row(r, b, symbol_of(r->work, "new"));
	add_trigger_row(r, b, symbol_of(r->work, "old"));
	for (size_t i = 0; i < lengthof(transitions); i++)
	{
		if (transitions[i] != NULL)
			*workspace_slot(r->work, &b->names.tables, symbol_of(r->work, transitions[i])) =
				b->trigger_table;
	}
}

/* Records the use of a column by name%TYPE, unless the name is that of a variable. */
static void
resolve_column_type(SqlResolver *r, BodyResolver *b, const SqlName *name)
{
	SqlName qualifier = *name;
	SqlSymbol *column;
	ResolvedTable *table = b->trigger_table;
	const ResolvedColumn *found;

	qualifier.parts.count--;
	if (qualifier.parts.count == 0 || qualifier.parts.count > r->dialect->name_parts)
		return;
	if (!is_trigger_row(r, b, name))
		table = variable_find(r, name, &column) == NULL ? table_existing(r, &qualifier) : NULL;
	if (table == NULL)
		return;
	column = symbol_at(&name->parts, qualifier.parts.count);
	found = relation_find(r, table_relation(r, table), column);
	provenance_add(
		r->work, &r->named,
		(found != NULL ? found->value : table_unlisted_column(r, table, column)).provenance);
	table_read(r, table);
}

static void
resolve_declaration(SqlResolver *r, BodyResolver *b, const BodyStep *step)
{
	ResolvedTable *table = NULL;
	BodyVariable *original;
	SqlSymbol *field;

	if (step->kind == STEP_ALIAS && is_trigger_row(r, b, &step->name))
		add_trigger_row(r, b, step->variable);
	else if (step->kind == STEP_ALIAS && (original = variable_find(r, &step->name, &field)) != NULL)
		*workspace_slot(r->work, &b->names.variables, step->variable) = original;
	else if (step->kind == STEP_RECORD)
		variable_declare(r, step->variable, VARIABLE_RECORD);
	else
	{
		if (step->kind == STEP_COLUMN_TYPE)
			resolve_column_type(r, b, &step->name);
		else if (step->kind == STEP_ROW_TYPE && step->name.parts.count <= r->dialect->name_parts)
			table = table_existing(r, &step->name);
		else if (step->kind == STEP_NAMED_TYPE)
			table = table_if_known(r, &step->name);
		table_read(r, table);
		declare_row(r, step->variable, table);
	}
}

/* Gives a temporary table the columns that a statement writes, after those that it has. */
static void
extend_temporary_table(SqlResolver *r, ResolvedTable *table, const ResolvedRelation *written)
{
	ResolvedRelation *known = table->contents->fields;
	ResolvedRelation *columns = relation_new(r, known->count);

	for (int i = 0; i < known->count; i++)
		relation_add(r, columns, known->columns[i]);
	for (int i = 0; i < written->count; i++)
	{
		if (relation_find(r, known, written->columns[i].name) == NULL)
			relation_add(r, columns, written->columns[i]);
	}
	variable_set_fields(r, table->contents, columns);
}

/* If the write is to a temporary table of the body, or creates one, records what goes into it. */
static void
fill_temporary_table(SqlResolver *r, const TableWrite *write)
{
	ResolvedTable *table = write->table;
	int last = r->dialect->name_parts - 1;

	if (table == NULL)
		return;
	if (write->kind < STATEMENT_INSERT && r->dialect->temporary_schema != NULL &&
		strcmp(table->parts[last - 1]->text, r->dialect->temporary_schema) == 0)
	{
		if (table->contents == NULL)
			table->contents = variable_new(r, VARIABLE_ROW);
		variable_set_fields(r, table->contents, write->outputs);
		*workspace_slot(r->work, &r->body->tables, table->parts[last]) = table;
	}
	else if (table->contents != NULL)
		extend_temporary_table(r, table, write->outputs);
	else
		return;
	table->relation = table->contents->fields;
	for (int i = 0; i < write->outputs->count; i++)
		variable_assign(r, table->contents, write->outputs->columns[i].name,
						write->outputs->columns[i].value.provenance);
	variable_note_assignment(r, table->contents);
}

/* Returns the row that a step gives.  If its only output is itself a row, that is the one. */
static ResolvedRelation *
row_of(SqlResolver *r, const BodyStep *step, ResolvedRelation *outputs)
{
	ResolvedRelation *unknown;

	if (outputs->count != 1)
		return outputs;
	if (outputs->columns[0].value.fields != NULL &&
		(step->kind == STEP_EXPRESSION || step->is_returned))
		return outputs->columns[0].value.fields;
	if (step->kind != STEP_EXPRESSION)
		return outputs;

	/* The value of an expression has no name, and may be a row with any fields. */
	unknown = relation_new(r, 1);
	relation_add(r, unknown, (ResolvedColumn){.value = outputs->columns[0].value});
	return unknown;
}

/* Assigns a step's outputs to its targets.  Those that are fields of NEW make it an UPDATE. */
static void
assign_targets(SqlResolver *r, BodyResolver *b, const BodyStep *step, ResolvedRelation *outputs)
{
	ResolvedRelation *row = row_of(r, step, outputs);
	TableWrite *update = NULL;

	for (int i = 0; i < step->targets.count; i++)
	{
		const SqlName *target = step->targets.items[i];
		Provenance *value = step->targets.count > 1 && i < row->known_count
								? row->columns[i].value.provenance
								: relation_row_provenance(r, row);
		BodyVariable *variable;
		SqlSymbol *field;

		if (is_trigger_row(r, b, target))
		{
			if (update == NULL)
			{
				update = NEW(r->work, TableWrite);
				*update = (TableWrite){STATEMENT_UPDATE, b->trigger_table, relation_new(r, 1)};
				vector_add(r->work, &r->writes, update);
			}
			if (target->parts.count > 1)
				relation_add_named(r, update->outputs, symbol_at(&target->parts, 1),
								   derived_value(value));
			continue;
		}

		/* A loop declares its variable by itself. */
		if ((variable = variable_find(r, target, &field)) == NULL)
			variable = variable_declare(r, symbol_at(&target->parts, 0), VARIABLE_RECORD);
		if (step->targets.count == 1 && field == NULL)
			variable_assign_row(r, variable, row);
		else
			variable_assign(r, variable, field, value);
		variable_note_assignment(r, variable);
	}
}

/* Resolves a step, and returns its outputs. */
static ResolvedRelation *
resolve_step(SqlResolver *r, BodyResolver *b, const BodyStep *step)
{
	NameScope trigger = from_scope(NULL, &b->trigger_rows);
	ResolvedRelation *outputs;

	if (step->kind > STEP_EXPRESSION)
	{
		resolve_declaration(r, b, step);
		return relation_new(r, 0);
	}
	outputs = resolve_statement(r, b->trigger_table ? &trigger : NULL, step->tree.statement);

	/* A change of the trigger's table is what runs the statement. */
	table_read(r, b->trigger_table);
	for (int i = 0; i < r->writes.count; i++)
		fill_temporary_table(r, r->writes.items[i]);
	assign_targets(r, b, step, outputs);
	if (step->is_returned && b->body->result_count > 0)
	{
		variable_assign_row(r, b->result, row_of(r, step, outputs));
		variable_note_assignment(r, b->result);
	}

	/* The outputs of a write are the columns that it writes, so RETURNING * would be missed. */
	if (r->writes.count > 0)
		provenance_add(r->work, &r->named, relation_row_provenance(r, outputs));
	return outputs;
}

/* Whether a step is worth listing.  Most expressions and declarations are not. */
static bool
is_listed(const BodyStep *step, const SqlAnalysis *analysis)
{
	return step->kind == STEP_STATEMENT || analysis->named_count > 0 || analysis->call_count > 0 ||
		   analysis->unresolved_count > 0;
}

/* Returns the body's first token. */
static const SqlToken *
parse_body(BodyParser *parsed, SqlWorkspace *work, const SqlBody *body)
{
	const SqlToken *tokens = sql_tokenize(work, body->text);

	*parsed = (BodyParser){
		.p = {.work = work, .dialect = work->dialect, .sql = body->text, .token = tokens}};
	if (body->language == BODY_PLPGSQL)
		body_parse_plpgsql(parsed);
	else if (body->language == BODY_RULE)
		body_parse_rule(parsed);
	else
		body_parse_sql(parsed);
	for (int i = 0; body->parameters != NULL && i < body->parameter_count; i++)
	{
		bool is_number = body->parameter_is_number != NULL && body->parameter_is_number[i];

		if (body->parameters[i] != NULL)
			add(&parsed->p, is_number ? &parsed->numbers : &parsed->set_elsewhere,
				symbol_of(work, body->parameters[i]));
	}
	body_examine_strings(parsed, tokens);
	return tokens;
}

/*
 * Notes as unread each table whose columns the body takes without reading it: in a cast to its row
 * type, an array of that type, or LIKE.  We do not follow what is done with those columns.
 */
static void
note_row_types(SqlResolver *r, BodyParser *parsed, const SqlToken *token)
{
	SqlParser *p = &parsed->p;

	for (p->token = token; p->token->kind != TOKEN_END;)
	{
		bool is_type = take(p, "::|null as|( like|, like");
		SqlName name = {0};

		while (is_label(p->token))
		{
			add(p, &name.parts, p->token++->symbol);
			if (!take(p, "."))
				break;
		}
		if (name.parts.count == 0)
			p->token += is_type ? 0 : 1;
		else if ((is_type || at(p, "[ ]")) && table_if_known(r, &name) != NULL)
			add(p, &parsed->unread, symbol_at(&name.parts, name.parts.count - 1)->text);
	}
}

static const SqlTree *
tree_of(const BodyStep *step)
{
	return step->tree.statement != NULL ? &step->tree : &empty_tree;
}

BodyAnalysis
sql_analyze_body(const SqlBody *body, const SqlSession *session)
{
	SqlWorkspace work;
	BodyParser parsed;
	BodyResolver b = {.body = body};
	SqlResolver whole = resolver_for(&work, session, &empty_tree);
	SqlResolver types = resolver_for(&work, session, &empty_tree);
	ResolvedStep *steps;
	BodyAnalysis analysis;

	workspace_init(&work, session->dialect);
	note_row_types(&types, &parsed, parse_body(&parsed, &work, body));
	whole.body = &b.names;
	declare_given_names(&whole, &b, &parsed);
	steps = workspace_alloc(&work, parsed.steps.count * sizeof(ResolvedStep));
	for (int i = 0; i < parsed.steps.count; i++)
	{
		steps[i].step = parsed.steps.items[i];
		steps[i].r = resolver_for(&work, session, tree_of(steps[i].step));
		steps[i].r.body = &b.names;
		steps[i].outputs = resolve_step(&steps[i].r, &b, steps[i].step);
	}

	analysis = (BodyAnalysis){
		.statements = workspace_alloc(&work, parsed.steps.count * sizeof(BodyStatement)),
		.unread = (const char **) parsed.unread.items,
		.unread_count = parsed.unread.count,
		.has_dynamic_sql = parsed.has_dynamic_sql,
		.computes_names = parsed.computes_names};
	for (int i = 0; i < parsed.steps.count; i++)
	{
		const BodyStep *step = steps[i].step;
		SqlAnalysis found = analysis_report(&steps[i].r, tree_of(step), steps[i].outputs);

		if (is_listed(step, &found))
			analysis.statements[analysis.statement_count++] =
				(BodyStatement){pnstrdup(step->span.start, step->span.length), found};
	}
	variable_note_use(&whole, b.result);
	analysis.result = analysis_report(&whole, &empty_tree, b.result->fields);
	return analysis;
}
