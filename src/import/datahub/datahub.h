/*
 * datahub.h
 *		What the parts of the import from DataHub share.
 */
#ifndef CATALOG_DATAHUB_H
#define CATALOG_DATAHUB_H

#include "db/spill_file.h"
#include "import/datahub/scroll.h"
#include "import/datahub/urn.h"
#include "import/values.h"

/* What a record on the shelf begins with.  The dataset's URN and the facts follow. */
typedef enum Shelved
{
	SHELVED_DATASET,
	SHELVED_ATTACHMENT /* a query, an incident or a document, once for each of its datasets */
} Shelved;

typedef struct DataHub
{
	Import import; /* first, for find_datasets */
	MemoryContext context;
	int64 entities_read;

	List *foreigns;
	StringMap *property_names; /* by URN; "" for a removed one */
	StringMap *instances;	   /* in lower case */
	StringMap *is_removed;	   /* datasets, by URN */
	SpillFile *shelf;
	StringInfoData record;
	RefEntity entity; /* of the definitions being read */
} DataHub;

/* aspects.c.  The value of an entity's aspect, and a string in an object; or NULL. */
extern JsonValue *aspect_of(JsonValue *entity, const char *name);
extern const char *text_at(JsonValue *object, const char *key);
extern bool entity_is_removed(JsonValue *entity);

/* These append facts.  "properties" is the aspect that has the description. */
extern void put_shared_facts(StringInfo facts, JsonValue *entity, JsonValue *properties);
extern void put_dataset_facts(DataHub *hub, StringInfo facts, const DatasetUrn *dataset,
							  JsonValue *entity);

/* entities.c.  Definitions stay in memory, and all else goes onto the shelf. */
extern void datahub_read(DataHub *hub, const Server *server);

/* rewrite.c.  Put references in the place of the URNs that the catalog's own records hold. */
extern void datahub_rewrite(Import *import);

#endif
