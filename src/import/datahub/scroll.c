/*
 * scroll.c
 *		Reads DataHub's entities over HTTP, page by page.
 *
 * Each page of /openapi/v3/entity/<type> has a scrollId, with which the next page is
 * requested.
 */
#include "postgres.h"

#include "base/limits.h"
#include "base/scratch.h"
#include "base/string_map.h"
#include "import/datahub/scroll.h"
#include "import/names.h"
#include "net/url.h"
#include "net/waiting.h"
#include "text/duration.h"

#define CONNECT_TIMEOUT_MS (10 * SECOND_MS)
#define READ_TIMEOUT_MS (300 * SECOND_MS)
#define ATTEMPTS 4
#define FIRST_PAUSE_MS 100

/*
 * A parsed page takes about 15 times the memory of its text. A page larger than
 * LARGE_PAGE_BYTES is therefore requested again with fewer entities.
 */
#define PAGE_ENTITIES 200
#define LARGE_PAGE_BYTES ((size_t) 4 * MEBIBYTE)

/* Remove any final slashes, and then the suffix if the text ends with it. */
static void
strip_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text);

	while (length > 0 && text[length - 1] == '/')
		text[--length] = '\0';
	if (length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0)
		text[length - strlen(suffix)] = '\0';
}

/*
 * The errors quote neither the URL nor the token: if the caller swapped them, the token would
 * be logged.
 */
DataHubServer
datahub_open(const char *url, const char *token, const char *ca_file)
{
	HttpOptions options = {.ca_file = ca_file,
						   .connect_timeout_ms = CONNECT_TIMEOUT_MS,
						   .read_timeout_ms = READ_TIMEOUT_MS};
	char *address = pstrdup(url);
	Url parsed;

	if (!url_parse(url, &parsed) || parsed.has_query || parsed.has_fragment ||
		parsed.has_credentials)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"url\" must be an http or https address without a password or a query"),
				errhint("Give DataHub's address, as in https://datahub.example.com."));
	if (token != NULL && strlen(token) > MAX_SECRET_BYTES)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"token\" must have at most %d bytes", MAX_SECRET_BYTES));

	strip_suffix(address, "/api/graphql");
	options.base_url = address;
	if (one_line(token) != NULL)
		options.credentials = list_make1(http_bearer(one_line(token)));
	return (DataHubServer){address, http_open(&options)};
}

static char *
page_url(const DataHubServer *server, const DataHubScroll *scroll, int count, const char *scroll_id)
{
	StringInfoData url;

	initStringInfo(&url);
	appendStringInfo(&url, "%s/openapi/v3/entity/%s?count=%d&includeSoftDelete=true",
					 server->address, scroll->type, count);
	if (scroll->aspects != NULL)
		appendStringInfo(&url, "&aspects=%sKey,%s", scroll->type, scroll->aspects);
	if (scroll_id != NULL)
		appendStringInfo(&url, "&scrollId=%s", url_encode(scroll_id));
	return url.data;
}

/*
 * Get a page. Reading is safe to repeat, so besides the HTTP client's own retries, try again
 * after status 500 or a failure to connect.
 */
static HttpResponse
get_with_retries(const DataHubServer *server, const char *url)
{
	HttpRequest request = {.method = "GET",
						   .url = url,
						   .headers = list_make1("Accept: application/json"),
						   .repeatable = true};

	for (int attempt = 1;; attempt++)
	{
		HttpResponse response = http_send(server->client, &request);

		if (attempt == ATTEMPTS || (response.status != 500 && response.outcome != HTTP_UNREACHABLE))
			return response;
		wait_until(deadline_after(FIRST_PAUSE_MS << (attempt - 1)));
	}
}

/* Whether this is how an older DataHub answers for a type of entity that it does not know. */
static bool
lacks_type(const HttpResponse *response)
{
	return response->status == 500 ||
		   (response->status == 400 && strstr(response->body, "EntityRegistry") != NULL);
}

/* Raise the error for a failed request. */
static void
refuse_response(const DataHubScroll *scroll, const HttpResponse *response)
{
	if (response->status == 401)
		ereport(ERROR, errcode(http_error_code(response)), errmsg("DataHub refused the token"),
				errdetail("%s.", response->problem),
				errhint("Make one in DataHub under Settings, Access Tokens."));
	if (response->status == 403)
		ereport(ERROR, errcode(http_error_code(response)),
				errmsg("the token may not read DataHub's entities of type %s", scroll->type),
				errdetail("%s.", response->problem));
	ereport(
		ERROR, errcode(http_error_code(response)),
		errmsg("could not read DataHub's entities of type %s: %s", scroll->type, response->problem),
		response->status == 404 ? errhint("Is this DataHub's address?") : 0);
}

static JsonValue *
parse_page(const DataHubServer *server, const HttpResponse *response)
{
	JsonProblem problem = {0};
	JsonValue *page = NULL;

	if (!jsonc_parse(response->body, response->length, &page, &problem) && problem.past_limit)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("could not read a page from DataHub: %s", problem.cause));
	if (!json_object_is_type(jsonc_member(page, "entities"), json_type_array))
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("%s did not answer with a page of DataHub's entities", server->address),
				errhint("Give the address of the frontend or the metadata service of DataHub 0.14 "
						"or later."));
	return page;
}

static void
visit_page(const DataHubScroll *scroll, JsonValue *page, void *argument)
{
	JsonValue *entities = jsonc_member(page, "entities");

	for (size_t i = 0; i < jsonc_length(entities); i++)
	{
		JsonValue *entity = jsonc_element(entities, i);
		const char *urn = jsonc_text(jsonc_member(entity, "urn"));

		CHECK_FOR_INTERRUPTS();
		if (urn != NULL)
			scroll->visit(argument, urn, entity);
	}
}

/* Only a missing scrollId ends the scroll: a short or empty page may be followed by more. */
bool
datahub_scroll(const DataHubServer *server, const DataHubScroll *scroll, void *argument)
{
	StringMap *seen = map_create();
	const char *scroll_id = NULL;
	int count = PAGE_ENTITIES;
	bool has_type = true;
	MemoryContext scratch = scratch_begin();

	for (;; scratch_reset(scratch))
	{
		HttpResponse response =
			get_with_retries(server, page_url(server, scroll, count, scroll_id));
		JsonValue *page;

		if (count > 1 && (response.outcome == HTTP_TOO_LARGE || response.length > LARGE_PAGE_BYTES))
		{
			count = Max(1, count / 4);
			continue;
		}
		has_type = !scroll->is_optional || scroll_id != NULL || !lacks_type(&response);
		if (!has_type)
			break;
		if (response.problem != NULL)
			refuse_response(scroll, &response);
		if (response.length < LARGE_PAGE_BYTES / 4)
			count = Min(PAGE_ENTITIES, 2 * count);

		page = parse_page(server, &response);
		visit_page(scroll, page, argument);
		scroll_id = jsonc_text(jsonc_member(page, "scrollId"));
		if (scroll_id == NULL || *scroll_id == '\0')
			break;
		if (map_get(seen, scroll_id) != NULL)
			ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
					errmsg("DataHub's pages of type %s go round in a circle", scroll->type),
					errdetail("It gave the same scrollId twice."));
		scroll_id = MemoryContextStrdup(MemoryContextGetParent(scratch), scroll_id);
		map_put(seen, scroll_id, scroll_id);
	}
	scratch_end(scratch);
	return has_type;
}
