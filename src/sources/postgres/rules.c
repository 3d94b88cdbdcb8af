/*
 * rules.c
 *		Reading the rules of PostgreSQL's tables and views, which CREATE RULE makes.
 *
 * Printing a rule locks the relations that it uses.  So each relation's rules are read by a query
 * of their own, with a short lock timeout.  Few relations have any.
 */
#include "postgres.h"

#include "base/string_map.h"
#include "sources/postgres/query_parts.h"
#include "sources/postgres/query_row.h"
#include "sources/postgres/rules.h"

/* The rules of one relation. */
typedef struct RelationRules
{
	const char *rule_oids; /* the text of an array */
	StringInfo elements;   /* of the JSON array, separated by commas */
	const char *problem;   /* why they could not be read, or NULL */
} RelationRules;

struct PgRules
{
	MemoryContext context;
	StringMap *by_relation; /* RelationRules by the text of the relation's OID */
	List *all;
};

/* Each row is [a relation's OID, its rules' OIDs].  A view's own query is a rule of ev_type 1. */
/* clang-format off */
static const char *const relations_query =
	WITH_ROOTS
	"SELECT json_build_array(relation::text, array_agg(oid)::text)::text "
	"FROM (SELECT oid, " ROOT_OF("ev_class") " AS relation FROM pg_rewrite"
	"      WHERE oid >= " FIRST_USER_OID " AND ev_type <> '1') rule "
	"GROUP BY relation";
/* clang-format on */

static const char *const definitions_query =
	"SELECT json_build_array(rulename, rtrim(pg_get_ruledef(oid), ';'))::text "
	"FROM pg_rewrite WHERE oid = ANY ($1::text::oid[]) ORDER BY rulename, ev_class";

static void
on_relation(const char *row, void *argument)
{
	PgRules *rules = argument;
	JsonValue *parsed = pg_parse_row(row);
	MemoryContext caller = MemoryContextSwitchTo(rules->context);
	RelationRules *relation = palloc0(sizeof(RelationRules));

	relation->rule_oids = pstrdup(pg_required_text(parsed, 1));
	relation->elements = makeStringInfo();
	map_put(rules->by_relation, pstrdup(pg_required_text(parsed, 0)), relation);
	rules->all = lappend(rules->all, relation);
	MemoryContextSwitchTo(caller);
}

static void
on_definition(const char *row, void *elements)
{
	StringInfo out = elements;
	JsonValue *parsed = pg_parse_row(row);
	const char *definition = jsonc_text(jsonc_element(parsed, 1));

	/* The rule was dropped after the query took its snapshot. */
	if (definition == NULL)
		return;
	appendStringInfoString(out, out->len > 0 ? ",{\"name\":" : "{\"name\":");
	jsontext_stored_string(out, pg_required_text(parsed, 0));
	appendStringInfoString(out, ",\"definition\":");
	jsontext_stored_string(out, definition);
	appendStringInfoChar(out, '}');
}

PgRules *
pg_rules_read(PgSession *session, const char *lock_timeout)
{
	PgRules *rules = palloc(sizeof(PgRules));
	bool has_failed = false;

	*rules = (PgRules){CurrentMemoryContext, map_create(), NIL};
	pg_run_or_fail(session, &(PgQuery){relations_query, NULL, lock_timeout, on_relation, rules});
	for (int i = 0; i < list_length(rules->all); i++)
	{
		RelationRules *relation = list_nth(rules->all, i);

		/* One locked table may stop many queries, so only the first of them waits long. */
		relation->problem = session->run(session, &(PgQuery){definitions_query, relation->rule_oids,
															 has_failed ? "10ms" : "500ms",
															 on_definition, relation->elements});
		has_failed = has_failed || relation->problem != NULL;
	}
	return rules;
}

void
pg_rules_add(PgRules *rules, int64 relation_oid, SourceDataset *dataset)
{
	const RelationRules *relation =
		rules->all != NIL ? map_get(rules->by_relation, psprintf(INT64_FORMAT, relation_oid))
						  : NULL;

	if (relation == NULL)
		return;
	if (relation->problem != NULL)
	{
		dataset->unknown |= UNKNOWN_STRUCTURE;
		dataset->error = psprintf("could not read its rules: %s", relation->problem);
	}
	else if (dataset->structure == NULL)
		dataset->structure = psprintf("{\"rules\":[%s]}", relation->elements->data);
	else
	{
		/* The new key goes before the first one, just after the opening brace. */
		Assert(strncmp(dataset->structure, "{\"", 2) == 0);
		dataset->structure =
			psprintf("{\"rules\":[%s],%s", relation->elements->data, dataset->structure + 1);
	}
}
