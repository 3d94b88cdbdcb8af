/*
 * extension.c
 *		The owner and the version of the extension in this database.
 *
 * The functions of the type mcp_ref read no table and so skip the version check.  That lets
 * pg_dump work even while the library and the database have different versions.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "storage/sinval.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/rel.h"

#include "db/extension.h"

typedef struct InstalledExtension
{
	Oid owner;
	char *version; /* NULL if it is not installed */
} InstalledExtension;

/* Read the extension's row of pg_extension. */
static InstalledExtension
read_installed(void)
{
	Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
	InstalledExtension installed = {InvalidOid, NULL};
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple tuple;
	bool is_null;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum("catalog"));
	scan = systable_beginscan(extensions, ExtensionNameIndexId, true, NULL, 1, &key);
	tuple = systable_getnext(scan);
	if (HeapTupleIsValid(tuple))
	{
		installed.owner = ((Form_pg_extension) GETSTRUCT(tuple))->extowner;
		installed.version = TextDatumGetCString(heap_getattr(
			tuple, Anum_pg_extension_extversion, RelationGetDescr(extensions), &is_null));
	}
	systable_endscan(scan);
	table_close(extensions, AccessShareLock);
	return installed;
}

Oid
extension_owner(void)
{
	return read_installed().owner;
}

bool
extension_has_other_version(void)
{
	const char *version = read_installed().version;

	return version != NULL && strcmp(version, CATALOG_VERSION) != 0;
}

/*
 * A successful check is repeated only after this backend has received an invalidation message.
 * An update of the extension that changes any object sends one.
 */
void
extension_require_own_version(void)
{
	static uint64 matched_at = PG_UINT64_MAX;
	uint64 invalidations = SharedInvalidMessageCounter;

	if (matched_at == invalidations || creating_extension)
		return;
	if (extension_has_other_version())
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("the catalog library is version %s, but this database has version %s",
					   CATALOG_VERSION, read_installed().version),
				errhint("If the library is the newer, run ALTER EXTENSION catalog UPDATE. "
						"Otherwise install the newer one, and restart the server."));
	matched_at = invalidations;
}
