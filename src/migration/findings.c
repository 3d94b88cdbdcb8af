/*
 * findings.c
 *		Recording the findings of a migration's check.
 *
 * migration.h describes the functions.
 */
#include "postgres.h"

#include "db/subtransaction.h"
#include "migration/migration.h"

const char *const severity_names[] = {"safe", "unknown", "breaking"};

const char *
action_name(DdlAction action, DdlObject object)
{
	static const char *const objects[] = {"table",	"view",		  "routine", "schema",
										  "column", "constraint", "index",	 "trigger",
										  "policy", "rule",		  "default", "expression"};

	switch (action)
	{
		case DDL_CREATE:
			return psprintf(object == DDL_COLUMN || object == DDL_CONSTRAINT ? "add_%s"
																			 : "create_%s",
							objects[object]);
		case DDL_DROP:
			return psprintf("drop_%s", objects[object]);
		case DDL_RENAME:
			return psprintf("rename_%s", objects[object]);
		case DDL_SET_TYPE:
			return "change_type";
		case DDL_SET_NOT_NULL:
			return "set_not_null";
		case DDL_DROP_NOT_NULL:
			return "drop_not_null";
		default:
			return "unread";
	}
}

const char *
object_ref(const SchemaModel *model, const ModelObject *object)
{
	NamePath path = path_copy(object->path);

	if (object->cataloged_ref != NULL)
		return object->cataloged_ref;
	path.parts[path.length - 1] = psprintf("%s%s", path.parts[path.length - 1], object->signature);
	return table_ref(model->connection, path);
}

Finding *
finding_add(Migration *migration, const char *action, ChangeEffect effect, ModelObject *object,
			ModelPart *part)
{
	MemoryContext outer = MemoryContextSwitchTo(migration->model.context);
	Finding *finding = palloc(sizeof(Finding));
	const char *ref = object != NULL ? object_ref(&migration->model, object) : NULL;

	if (ref != NULL && part != NULL && part->kind == DDL_COLUMN)
		ref = ref_of_column(ref, part->cataloged_name != NULL ? part->cataloged_name : part->name);
	*finding = (Finding){.number = list_length(migration->findings),
						 .statement = migration->statement,
						 .position = migration->model.position,
						 .action = pstrdup(action),
						 .effect = effect,
						 .object = object,
						 .part = part,
						 .ref = ref != NULL && strlen(ref) <= MAX_REF_BYTES ? ref : NULL};
	migration->findings = lappend(migration->findings, finding);
	MemoryContextSwitchTo(outer);
	if (list_length(migration->findings) > MAX_MIGRATION_FINDINGS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the migration has more than %d findings", MAX_MIGRATION_FINDINGS),
				errhint("Check it in several parts."));
	return finding;
}

void
finding_raise(Migration *migration, Finding *finding, Severity severity, const char *note)
{
	if (finding->note != NULL && severity <= finding->severity)
		return;
	finding->severity = severity;
	finding->note = MemoryContextStrdup(migration->model.context, note);
}

Finding *
finding_add_unknown(Migration *migration, const char *action, const char *note)
{
	Finding *finding = finding_add(migration, action, EFFECT_NONE, NULL, NULL);

	finding_raise(migration, finding, SEVERITY_UNKNOWN, note);
	return finding;
}

void
finding_replaces(Migration *migration, Finding *finding, ModelObject *object)
{
	MemoryContext outer = MemoryContextSwitchTo(migration->model.context);

	if (object->cataloged_ref != NULL)
		finding->replaced = lappend(finding->replaced, object);
	MemoryContextSwitchTo(outer);
}

const char *
try_parsing(void (*parse)(void *argument), void *argument)
{
	ErrorData *error = run_in_subtransaction(parse, argument, SUBTRANSACTION_COMMIT);

	if (error == NULL)
		return NULL;
	if (error->sqlerrcode != ERRCODE_INVALID_PARAMETER_VALUE &&
		ERRCODE_TO_CATEGORY(error->sqlerrcode) != ERRCODE_PROGRAM_LIMIT_EXCEEDED)
		ReThrowError(error);
	return psprintf("It could not be read: %s.", error->message);
}
