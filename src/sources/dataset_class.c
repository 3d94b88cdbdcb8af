/*
 * dataset_class.c
 *		The names of the classes of datasets.
 */
#include "postgres.h"

#include "json/arguments.h"
#include "sources/dataset_class.h"

static const char *const names[] = {"data", "routine", "dashboard", "chart", "pipeline", NULL};

StaticAssertDecl(lengthof(names) == CLASS_PIPELINE + 2, "each class needs a name");

const char *
class_name(DatasetClass class)
{
	return names[class];
}

DatasetClass
class_named(const char *name)
{
	return choose(name, names, "class");
}
