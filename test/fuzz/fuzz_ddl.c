/*
 * fuzz_ddl.c
 *		libFuzzer target for the reader of migrations, in every dialect.
 *
 * It may not crash, and each change must have the fields that ddl.h promises for its kind.
 */
#include "postgres.h"

#include "migration/types.h"
#include "sqlparse/ddl.h"

#include "runtime.h"

extern int LLVMFuzzerTestOneInput(const uint8 *data, size_t size);

static const Dialect *dialect;

static void
require(bool promise)
{
	if (!promise)
		abort();
}

static void
check_name(NamePath name, int max_parts)
{
	require(name.length > 0 && name.length <= max_parts);
	for (int i = 0; i < name.length; i++)
		require(name.parts[i] != NULL);
}

static void
check_change(const DdlChange *change)
{
	if (change->action == DDL_UNREAD)
		require(change->reason != NULL);
	if (change->action >= DDL_RUN)
		return;
	check_name(change->name, dialect->name_parts - (change->object == DDL_SCHEMA ? 1 : 0));
	if (change->object == DDL_COLUMN)
		require(change->part != NULL);
	if (change->action == DDL_RENAME)
		require((change->new_name != NULL || change->new_space.length > 0) &&
				change->new_space.length < dialect->name_parts);
	if (change->action == DDL_COPY_COLUMNS || change->action == DDL_ATTACH)
		check_name(change->source, dialect->name_parts);
	if (change->action == DDL_CREATE && change->object == DDL_ROUTINE)
		require(change->body != NULL && change->language != NULL);
	if (change->action == DDL_SET_TYPE || change->type != NULL)
		require(change->type != NULL && type_change(change->type, change->type) == TYPE_SAME);
	for (int i = 0; i < change->arguments.count; i++)
		require(type_plain_name(change->arguments.items[i]) != NULL);
	for (int i = 0; i < change->mentions.count; i++)
		check_name(((const DdlMention *) change->mentions.items[i])->name, PG_INT32_MAX);
}

static void
read_statement(const char *bytes, size_t length)
{
	PointerVector changes = ddl_read(pnstrdup(bytes, length), dialect);

	for (int i = 0; i < changes.count; i++)
		check_change(changes.items[i]);
}

int
LLVMFuzzerTestOneInput(const uint8 *data, size_t size)
{
	for (int i = 0; all_dialects[i] != NULL; i++)
	{
		const char *error;

		dialect = all_dialects[i];
		error = standalone_run(read_statement, (const char *) data, size);
		require(error == NULL || strncmp(error, "54000", 5) == 0 ||
				strncmp(error, "22023", 5) == 0);
	}
	return 0;
}
