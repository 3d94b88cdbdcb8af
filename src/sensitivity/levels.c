/*
 * levels.c
 *		The levels of classification, and the tags that mark data as sensitive.
 */
#include "postgres.h"

#include "json/arguments.h"
#include "json/jsonb_values.h"
#include "sensitivity/levels.h"

const char *const classification_names[] = {"PUBLIC", "INTERNAL", "CONFIDENTIAL", "RESTRICTED",
											NULL};

/* A tag is sensitive if it is one of these words, or begins with one and a separator: PII.Name. */
static const char *const sensitive_families[] = {"pii", "phi", "pci", "gdpr", "sensitive"};
#define SEPARATORS " .:/_-"

/* These are sensitive too.  Detection proposes them: see catalog_store.sensitive_kind. */
static const char *const detected_tags[] = {
	"email",	   "phone",		 "ssn",			"card_number", "iban",			 "ip_address",
	"national_id", "credential", "person_name", "birth_date",  "postal_address", "salary"};

const char *
classification_name(Classification level)
{
	return level == UNCLASSIFIED ? NULL : classification_names[level - CLASSIFIED_PUBLIC];
}

Classification
classification_of(Jsonb *value)
{
	if (value == NULL)
		return UNCLASSIFIED;
	return CLASSIFIED_PUBLIC +
		   choose(string_of_jsonb(value), classification_names, "classification");
}

static bool
is_sensitive(const char *tag)
{
	size_t word = strcspn(tag, SEPARATORS);

	for (size_t i = 0; i < lengthof(sensitive_families); i++)
	{
		if (strlen(sensitive_families[i]) == word &&
			pg_strncasecmp(tag, sensitive_families[i], word) == 0)
			return true;
	}
	for (size_t i = 0; i < lengthof(detected_tags); i++)
	{
		if (pg_strcasecmp(tag, detected_tags[i]) == 0)
			return true;
	}
	return false;
}

List *
sensitive_tags_in(Jsonb *tags)
{
	List *all = list_of_jsonb(tags);
	List *sensitive = NIL;

	for (int i = 0; i < list_length(all); i++)
	{
		char *tag = string_of_jsonb(list_nth(all, i));

		if (is_sensitive(tag))
			sensitive = lappend(sensitive, tag);
	}
	return sensitive;
}
