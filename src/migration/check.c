/*
 * check.c
 *		The SQL function catalog_check_migration, which says whether a migration would break
 *		anything.  It runs nothing, and stores nothing.
 */
#include "postgres.h"

#include "connections/access.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "migration/migration.h"

static SqlDefaults
read_options(Jsonb *options)
{
	static const char *const keys[] = {"catalog", "schema", NULL};
	JsonbValue values[lengthof(keys)];

	object_read(&options->root, keys, values, "option");
	return (SqlDefaults){option_string(&values[0], "catalog"), option_string(&values[1], "schema")};
}

PG_FUNCTION_INFO_V1(catalog_check_migration);
Datum
catalog_check_migration(PG_FUNCTION_ARGS)
{
	const char *name = required_text_argument(fcinfo, 0, "connection");
	const char *sql = required_text_argument(fcinfo, 1, "sql");
	SqlDefaults given = read_options(object_argument(fcinfo, 2, "options"));
	Caller caller = caller_load();
	const Connection *connection = connection_require_visible(&caller, name);
	ConnectionStatement text = statement_create(connection, &caller, sql, given);
	Migration migration = {.model = model_create(connection, &caller, text.defaults),
						   .script = sql_split(text.sql, connection_dialect(connection)),
						   .created = map_create()};
	JsonbBuilder out = build_document();
	List *findings;

	migration_apply(&migration);
	findings = migration_judge(&migration);

	build_string(&out, "verdict", severity_names[migration.verdict]);
	build_int(&out, "statements", migration.script.count);
	build_array(&out, "findings");
	for (int i = 0; i < list_length(findings); i++)
		build_jsonb(&out, NULL, list_nth(findings, i));
	build_end(&out);
	build_string_list(&out, "blind_spots", migration.blind_spots);
	build_string(&out, "report", migration_report(&migration, findings));
	PG_RETURN_JSONB_P(build_finish(&out));
}
