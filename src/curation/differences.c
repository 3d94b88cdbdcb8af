/*
 * differences.c
 *		Leaving out the items that a change did not touch, for catalog_history_page.
 */
#include "postgres.h"

#include "curation/collection.h"
#include "json/arguments.h"
#include "json/jsonb_values.h"

/*
 * Return the items of a list or map that another version of it lacks, or has in another form.
 * Any other value is returned whole.
 */
PG_FUNCTION_INFO_V1(catalog_store_differing_items);
Datum
catalog_store_differing_items(PG_FUNCTION_ARGS)
{
	const AspectKind *aspect = aspect_named(optional_text_argument(fcinfo, 0));
	AspectCollection *items;
	AspectCollection *others;
	Jsonb *differing;

	if (PG_ARGISNULL(1))
		PG_RETURN_NULL();
	if (PG_ARGISNULL(2) || aspect->shape == SHAPE_SINGLE)
		PG_RETURN_DATUM(PG_GETARG_DATUM(1));

	items = collection_open(aspect, PG_GETARG_JSONB_P(1), CurrentMemoryContext);
	others = collection_open(aspect, PG_GETARG_JSONB_P(2), CurrentMemoryContext);
	for (int i = 0; i < list_length(items->items); i++)
	{
		const KeyedItem *item = list_nth(items->items, i);

		if (jsonb_same(item->value, collection_get(others, item->key)))
			collection_put(items, item->key, NULL);
	}
	differing = collection_value(items);
	if (differing == NULL)
		PG_RETURN_NULL();
	PG_RETURN_JSONB_P(differing);
}
