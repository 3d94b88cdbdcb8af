/*
 * relations.c
 *		Builds, searches and renames relations, which are the column lists of tables and
 *		queries.
 *
 * A "placeholder" is a nameless entry that stands for columns that we cannot list.  See
 * resolver.h for that and for "uncertain".
 */
#include "postgres.h"

#include "sqlparse/resolver.h"

/* What relation_find returns when several columns match.  It has no name. */
static ResolvedColumn ambiguous;

/* Adds this piece of the statement to the list of what could not be resolved. */
void
report_unresolved(SqlResolver *r, SqlSpan span)
{
	vector_add(r->work, &r->unresolved, symbol_of_bytes(r->work, span.start, span.length));
}

/* Returns an empty relation.  The capacity is only a first guess. */
ResolvedRelation *
relation_new(SqlResolver *r, int capacity)
{
	ResolvedRelation *relation = NEW(r->work, ResolvedRelation);

	relation->capacity = Max(capacity, 1);
	relation->columns = workspace_alloc(r->work, relation->capacity * sizeof(ResolvedColumn));
	return relation;
}

/* Appends a column or a placeholder. */
void
relation_add(SqlResolver *r, ResolvedRelation *relation, ResolvedColumn column)
{
	/* What has been cached about the relation would miss the new column. */
	Assert(!relation->is_mapped && !relation->has_row_provenance);

	if (relation->count == MAX_DATASET_COLUMNS)
		workspace_limit_error("columns in one result", MAX_DATASET_COLUMNS);
	if (relation->count == relation->capacity)
	{
		ResolvedColumn *columns =
			workspace_alloc(r->work, 2 * relation->capacity * sizeof(ResolvedColumn));

		relation->columns =
			memcpy(columns, relation->columns, relation->count * sizeof(ResolvedColumn));
		relation->capacity *= 2;
	}
	relation->columns[relation->count++] = column;
	relation->placeholder_count += column.name == NULL;
	relation->known_count += relation->placeholder_count == 0;
}

/*
 * Appends a column.  If "name" is NULL, it gets the name that the dialect's server would
 * give it.
 */
void
relation_add_named(SqlResolver *r, ResolvedRelation *relation, SqlSymbol *name, TracedValue value)
{
	char numbered[NAMEDATALEN];

	if (name == NULL && r->dialect->numbers_unnamed_columns)
	{
		snprintf(numbered, sizeof(numbered), "%s%d", r->dialect->unnamed_column, relation->count);
		name = symbol_of(r->work, numbered);
	}
	else if (name == NULL)
		name = symbol_of(r->work, r->dialect->unnamed_column);
	relation_add(r, relation, (ResolvedColumn){.name = name, .value = value});
}

/*
 * Returns the column of this name, or NULL.  A NULL name finds the placeholder.  If
 * several match, the result is a column without a name or a value.
 */
const ResolvedColumn *
relation_find(SqlResolver *r, ResolvedRelation *relation, const SqlSymbol *name)
{
	for (int i = 0; !relation->is_mapped && i < relation->count; i++)
	{
		void **slot = workspace_slot(r->work, relation, relation->columns[i].name);

		*slot = *slot == NULL ? &relation->columns[i] : &ambiguous;
	}
	relation->is_mapped = true;
	return workspace_get(r->work, relation, name);
}

/* Returns the provenance of a whole row, which combines all the columns. */
Provenance *
relation_row_provenance(SqlResolver *r, ResolvedRelation *relation)
{
	PointerVector provenances = {0};

	if (relation->has_row_provenance)
		return relation->row_provenance;
	for (int i = 0; i < relation->count; i++)
		provenance_add(r->work, &provenances, relation->columns[i].value.provenance);
	relation->has_row_provenance = true;
	return relation->row_provenance = provenance_combine(r->work, &provenances);
}

/* Records that the statement may use any of the relation's columns. */
void
relation_mark_uncertain(SqlResolver *r, ResolvedRelation *relation)
{
	if (relation->uncertain_in != r)
		provenance_add(r->work, &r->uncertain, relation_row_provenance(r, relation));
	relation->uncertain_in = r;
}

/* Whether the placeholder stands for the unknown columns of exactly one table. */
static bool
is_table_placeholder(const ResolvedColumn *placeholder)
{
	const Provenance *provenance = placeholder->value.provenance;

	return provenance != NULL && provenance->table != NULL && provenance->column == NULL;
}

/*
 * Sets *value for a column of this name that is assumed to be among the placeholder's
 * columns.  Returns false if that does not tell where the column comes from.
 */
bool
placeholder_value(SqlResolver *r, const ResolvedColumn *placeholder, SqlSymbol *name,
				  TracedValue *value)
{
	Assert(placeholder->name == NULL && name != NULL);
	if (placeholder == &ambiguous || placeholder->is_opaque)
		return false;
	*value = derived_value(placeholder->value.provenance);
	if (is_table_placeholder(placeholder))
	{
		*value = table_unlisted_column(r, placeholder->value.provenance->table, name);
		value->is_copy = placeholder->value.is_copy;
	}
	return true;
}

/*
 * Returns the relation with a list of column aliases applied by position.  Where an alias
 * cannot be matched to a column, "span" is reported as unresolved.  The result starts with
 * one column for each alias in any case.
 */
ResolvedRelation *
relation_renamed(SqlResolver *r, ResolvedRelation *relation, const PointerVector *names,
				 SqlSpan span)
{
	int known = relation->known_count;
	const ResolvedColumn *placeholder = &relation->columns[known];
	TracedValue unmatched_value = {0};
	ResolvedRelation *renamed;

	if (names->count == 0)
		return relation;

	/*
	 * If the source would refuse this number of aliases, our list of columns is out of date.
	 * Then match no alias to a column; "ambiguous" makes the code below report them as
	 * unresolved.
	 */
	if (relation->placeholder_count == 0 &&
		(r->dialect->has_partial_alias_lists ? names->count > known : names->count != known))
	{
		known = 0;
		placeholder = &ambiguous;
	}
	if (names->count > known)
	{
		/* The aliases past the known columns can only name columns of a final placeholder. */
		if (placeholder != &ambiguous && known == relation->count - 1 && !placeholder->is_opaque &&
			!is_table_placeholder(placeholder))
			unmatched_value = derived_value(placeholder->value.provenance);
		else
		{
			report_unresolved(r, span);
			relation_mark_uncertain(r, relation);
		}
	}

	renamed = relation_new(r, relation->count);
	for (int i = 0; i < names->count; i++)
		relation_add_named(r, renamed, symbol_at(names, i),
						   i < known ? relation->columns[i].value : unmatched_value);
	/*
	 * Keep the columns that got no alias, if the dialect allows that.  If the aliases went
	 * past the known columns, no later position is certain, so keep only the placeholders.
	 */
	for (int i = Min(names->count, known);
		 r->dialect->has_partial_alias_lists && i < relation->count; i++)
	{
		if (names->count <= known || relation->columns[i].name == NULL)
			relation_add(r, renamed, relation->columns[i]);
	}
	Assert(renamed->known_count >= names->count);
	return renamed;
}

/*
 * Returns a column of the table that the catalog does not list, such as a system column.
 * A NULL name gives the leaf for all of the table's unknown columns.
 */
TracedValue
table_unlisted_column(SqlResolver *r, ResolvedTable *table, SqlSymbol *name)
{
	Provenance **leaf = (Provenance **) workspace_slot(r->work, &table->path, name);

	if (*leaf == NULL)
	{
		*leaf = NEW(r->work, Provenance);
		(*leaf)->table = table;
		(*leaf)->column = name;
	}
	return (TracedValue){.provenance = *leaf, .is_copy = true};
}
