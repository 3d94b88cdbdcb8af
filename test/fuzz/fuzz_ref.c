/*
 * fuzz_ref.c
 *		libFuzzer target for references, lists of paths, durations, citations and DataHub's
 *		URNs.
 *
 * A reference or duration that parses must print as a text that parses to the same value.
 */
#include "postgres.h"

#include "curation/citations.h"
#include "import/datahub/urn.h"
#include "ref/syntax.h"
#include "text/duration.h"
#include "text/utf8.h"

#include "runtime.h"

extern int LLVMFuzzerTestOneInput(const uint8 *data, size_t size);

/* True from a successful first parse to the end of the second, when an error is a bug. */
static bool must_succeed;

static void
round_trip_ref(const char *bytes, size_t length)
{
	Ref ref = ref_parse(utf8_clean_copy(bytes, length));
	char *canonical = ref_print_checked(&ref);
	Ref again;

	must_succeed = true;
	again = ref_parse(canonical);
	if (strcmp(canonical, ref_print(&again)) != 0)
		abort();
	if (ref.entity == REF_COLUMN)
	{
		again.entity = REF_DATASET;
		if (strcmp(canonical, ref_of_column(ref_print(&again), ref.name)) != 0)
			abort();
	}
	must_succeed = false;
}

static void
round_trip_duration(const char *bytes, size_t length)
{
	int64 value = duration_parse(utf8_clean_copy(bytes, length), "fuzz", 0, 365 * DAY_MS);

	must_succeed = true;
	if (duration_parse(duration_text(value), "fuzz", 0, 365 * DAY_MS) != value)
		abort();
	must_succeed = false;
}

static void
read_paths(const char *bytes, size_t length)
{
	NamePath *paths;
	int count = ref_parse_path_list(utf8_clean_copy(bytes, length), &paths);

	for (int i = 0; i < count; i++)
		path_lower(paths[i]);
}

static void
find_citations(const char *bytes, size_t length)
{
	const char *markdown = utf8_clean_copy(bytes, length);
	Citation citation = {0};

	for (size_t last = 0; citation_next(markdown, &citation); last = citation.end)
	{
		size_t text_length = strlen(citation.text);

		if (citation.start < last || citation.end <= citation.start ||
			citation.end > strlen(markdown) ||
			utf8_valid_prefix(citation.text, text_length) != text_length)
			abort();
	}
}

static void
read_urn(const char *bytes, size_t length)
{
	const char *text = utf8_clean_copy(bytes, length);
	const char *name = urn_field_name(text);
	DatasetUrn dataset;

	urn_instance(text);
	if (urn_parse_dataset(text, &dataset))
		name = dataset.name;
	if (utf8_valid_prefix(name, strlen(name)) != strlen(name) ||
		strlen(urn_id(text)) > strlen(text))
		abort();
}

int
LLVMFuzzerTestOneInput(const uint8 *data, size_t size)
{
	static const StandaloneBody bodies[] = {round_trip_ref, round_trip_duration, read_paths,
											find_citations, read_urn};

	for (size_t i = 0; i < lengthof(bodies); i++)
	{
		standalone_run(bodies[i], (const char *) data, size);
		if (must_succeed)
			abort();
	}
	return 0;
}
