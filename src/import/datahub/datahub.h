/*
 * datahub.h
 *		Declarations shared by the files of the import from DataHub.
 *
 * DataHub is another data catalog. It names each entity by a URN (urn.h). A platform is a kind
 * of system, such as Trino, and a platform instance is the name of one deployment, which
 * DataHub puts before the names of its datasets. The spill file is a temporary file that holds
 * what was read about datasets until it can be written.
 */
#ifndef CATALOG_DATAHUB_H
#define CATALOG_DATAHUB_H

#include "db/spill_file.h"
#include "import/datahub/scroll.h"
#include "import/datahub/urn.h"
#include "import/values.h"

/* The first byte of a record in the spill file. A dataset's URN and raw items follow it. */
typedef enum SpilledKind
{
	SPILLED_DATASET,
	SPILLED_ATTACHMENT /* a query, incident or document; one record for each dataset */
} SpilledKind;

/* The state of an import from DataHub. */
typedef struct DataHub
{
	Import import;		   /* must be first: find_datasets casts from it */
	MemoryContext context; /* lasts as long as the import */
	int64 entities_read;

	List *incoming_definitions; /* of IncomingDefinition, in the order read */
	StringMap *property_names;	/* of structured properties, by URN; "" for a removed one */
	StringMap *instances;		/* the set of platform instances, in lower case */
	StringMap *is_removed;		/* the set of URNs of datasets that are marked removed */
	SpillFile *spill;			/* the records of datasets and their attachments */
	StringInfoData record;		/* reused to pack each of those */
	RefEntity entity;			/* the kind of definition that is being read */
} DataHub;

StaticAssertDecl(offsetof(DataHub, import) == 0, "find_datasets casts from Import");

/* In aspects.c: return the value of an entity's aspect, or a string in an object; or NULL. */
extern JsonValue *aspect_of(JsonValue *entity, const char *name);
extern const char *text_at(JsonValue *object, const char *key);
extern bool entity_is_removed(JsonValue *entity);

/*
 * In aspects.c: append the raw items that datasets and definitions have in common, or all
 * those of a dataset. "properties" is the DataHub aspect that holds the description.
 */
extern void put_common_items(StringInfo raw_items, JsonValue *entity, JsonValue *properties);
extern void put_dataset_items(DataHub *hub, StringInfo raw_items, const DatasetUrn *dataset,
							  JsonValue *entity);

/*
 * In entities.c: read all entities. Definitions stay in memory, and datasets and their
 * attachments go to the spill file.
 */
extern void datahub_read(DataHub *hub, const DataHubServer *server);

/* In rewrite.c: replace the URNs in the catalog's own texts by references. */
extern void datahub_rewrite_urns(Import *import);

#endif
