/*
 * options.c
 *		Checking options and secrets, and merging them into a connection.
 *
 * An administrator must not be able to send someone else's secrets, or the server's own identity,
 * to an address of their choice. So changing the address clears the secrets. And a connection
 * stops being "trusted", which means allowed to use the server's identity and files, when anyone
 * but a superuser changes its address or its secrets.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "authz/caller.h"
#include "base/jsonb_size.h"
#include "base/limits.h"
#include "connections/options.h"
#include "connections/same_as.h"
#include "json/arguments.h"
#include "json/jsonb_build.h"
#include "json/jsonb_values.h"
#include "net/url.h"
#include "text/duration.h"
#include "text/utf8.h"

static const SourceOption common_options[] = {
	{"governed", OPTION_BOOL},
	{"paused", OPTION_BOOL},
	{"profile", OPTION_BOOL},
	{"follow_renames", OPTION_BOOL},
	{"connect_timeout", OPTION_DURATION},
	{"read_timeout", OPTION_DURATION},
	{"ca_file", OPTION_FILE},
	{"password_file", OPTION_FILE},
	{"namespaces", OPTION_TEXT},
	{"same_as", OPTION_SAME_AS},
	{0},
};

List *
connection_known_options(const Source *source)
{
	const SourceOption *lists[] = {source->options, common_options};
	List *options = NIL;

	for (size_t i = 0; i < lengthof(lists); i++)
	{
		for (const SourceOption *option = lists[i]; option != NULL && option->name != NULL;
			 option++)
			options = lappend(options, unconstify(SourceOption *, option));
	}
	return options;
}

static const SourceOption *
option_named(const Source *source, const char *name)
{
	List *options = connection_known_options(source);
	const char **names = palloc0((list_length(options) + 1) * sizeof(char *));

	for (int i = 0; i < list_length(options); i++)
		names[i] = ((const SourceOption *) list_nth(options, i))->name;
	return list_nth(options, choose(name, names, psprintf("%s option", source->kind)));
}

/*
 * Return a value that must be one non-empty line. Options and secrets end up in HTTP headers
 * and connection strings, where a line break would inject another header or keyword.
 */
static const char *
checked_line(const JsonbValue *value, const char *what, size_t limit)
{
	const char *text = value_as_string(value, what);

	if (strlen(text) > limit)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"%s\" is longer than %zu bytes", what, limit));
	if (*text == '\0' || has_control_character(text))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be one line of text, and not empty", what));
	return text;
}

void
connection_check_url(const char *address, const char *what, const char *credentials_hint)
{
	Url url;

	if (!url_parse(address, &url))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must be an http or https address", what),
				errhint("Write it as \"https://host:port/path\"."));
	if (url.has_credentials)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("\"%s\" must not hold a user name or a password", what),
				errhint("%s", credentials_hint));
}

/* Return the length of the text that document_text() would make of a value. */
static int64
document_bytes(const JsonbValue *value)
{
	if (value->type == jbvBinary)
		return jsonb_container_size(value->val.binary.data, value->val.binary.len).indented;
	return value->type == jbvString ? value->val.string.len : 0;
}

static void
check_option(const Connection *connection, const SourceOption *option, const JsonbValue *value)
{
	if (option->type == OPTION_FILE && !superuser_arg(caller_role()))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("only a superuser may set the option \"%s\"", option->name),
				errdetail("It names a file on the server."));
	if (value->type == jbvNull)
		return;

	switch (option->type)
	{
		case OPTION_BOOL:
			value_as_bool(value, option->name);
			break;
		case OPTION_DURATION:
		case OPTION_DURATION_OR_ZERO:
			duration_parse(value_as_string(value, option->name), option->name,
						   option->type == OPTION_DURATION_OR_ZERO ? 0 : 1, DAY_MS);
			break;
		case OPTION_DOCUMENT:
			if (document_bytes(value) > MAX_DOCUMENT_BYTES)
				ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("\"%s\" is larger than %d MiB", option->name,
							   MAX_DOCUMENT_BYTES / MEBIBYTE));
			break;
		case OPTION_SAME_AS:
			same_as_check(connection, value);
			break;
		case OPTION_URL:
			connection_check_url(checked_line(value, option->name, MAX_OPTION_BYTES), option->name,
								 "Give credentials in the secrets.");
			break;
		case OPTION_TEXT:
		case OPTION_FILE:
		case OPTION_ADDRESS:
			checked_line(value, option->name, MAX_OPTION_BYTES);
			break;
	}
}

/* Check the secret "headers": an object of HTTP header names and one-line values. */
static void
check_headers(const JsonbValue *value)
{
	static const char token_characters[] =
		"!#$%&'*+-.^_`|~0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	List *headers = object_members(value_as_object(value, "headers"));

	if (value->val.binary.len > MAX_SECRET_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("\"headers\" is longer than %d bytes", MAX_SECRET_BYTES));
	for (int i = 0; i < list_length(headers); i++)
	{
		const JsonbMember *header = list_nth(headers, i);

		if (*header->key == '\0' || header->key[strspn(header->key, token_characters)] != '\0')
			ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("a key of \"headers\" is not the name of an HTTP header"),
					errhint("Write it as '{\"headers\": {\"X-Api-Key\": \"...\"}}'."));
		checked_line(&header->value, header->key, MAX_SECRET_BYTES);
	}
}

static void
check_secret(const Source *source, const JsonbMember *secret)
{
	static const char *const none[] = {NULL};

	choose(secret->key, source->secrets != NULL ? source->secrets : none,
		   psprintf("%s secret", source->kind));
	if (secret->value.type == jbvNull)
		return;
	if (strcmp(secret->key, "headers") == 0)
		check_headers(&secret->value);
	else
		checked_line(&secret->value, secret->key, MAX_SECRET_BYTES);
}

/* Return the text of the option "document", which is given as a string or directly as JSON. */
static const char *
document_text(const JsonbMember *given)
{
	if (given->value.type == jbvNull)
		return NULL;
	if (given->value.type == jbvBinary)
		return JsonbToCStringIndent(NULL, given->value.val.binary.data,
									given->value.val.binary.len);
	return value_as_string(&given->value, given->key);
}

/* Set or delete one option. Returns true if that changed the connection. */
static bool
set_option(Connection *connection, const SourceOption *option, JsonbMember *given)
{
	Jsonb *old_options = connection->options;
	const char *old_document = connection->document;

	if (option->type == OPTION_DOCUMENT)
		connection->document = document_text(given);
	else
		connection->options = jsonb_with(old_options, given->key, jsonb_of_value(&given->value));
	return !same_text(old_document, connection->document) ||
		   !jsonb_same(old_options, connection->options);
}

/*
 * Delete the secrets after a change of address. password_file counts as a secret, so it is
 * deleted too unless the same call sets it.
 */
static void
clear_secrets(ConnectionChange *change, Jsonb *given_options)
{
	Connection *connection = &change->connection;

	change->secrets_cleared = JB_ROOT_COUNT(connection->secrets) > 0;
	connection->secrets = jsonb_of_text("{}");
	if (object_get(&given_options->root, "password_file") == NULL &&
		connection_option(connection, "password_file") != NULL)
	{
		connection->options = jsonb_with(connection->options, "password_file", NULL);
		change->secrets_cleared = true;
	}
}

ConnectionChange
connection_merge(const Connection *before, Jsonb *options, Jsonb *secrets)
{
	ConnectionChange change = {.connection = *before};
	Connection *after = &change.connection;
	List *given = object_members(&options->root);
	bool gives_address_or_file = object_get(&options->root, "password_file") != NULL;
	bool address_changed = false;

	for (int i = 0; i < list_length(given); i++)
	{
		JsonbMember *member = list_nth(given, i);
		const SourceOption *option = option_named(before->source, member->key);
		bool is_address = option->type == OPTION_URL || option->type == OPTION_ADDRESS;

		check_option(before, option, &member->value);
		gives_address_or_file = gives_address_or_file || is_address;
		if (set_option(after, option, member))
		{
			address_changed = address_changed || is_address;
			change.needs_scan = change.needs_scan ||
								(option->type != OPTION_BOOL && option->type != OPTION_SAME_AS);
		}
	}
	if (address_changed)
		clear_secrets(&change, options);

	given = object_members(&secrets->root);
	for (int i = 0; i < list_length(given); i++)
	{
		JsonbMember *member = list_nth(given, i);

		check_secret(before->source, member);
		after->secrets = jsonb_with(after->secrets, member->key, jsonb_of_value(&member->value));
	}

	/*
	 * Any given secret counts as a change. Comparing it with the stored one would let the
	 * caller confirm a guess.
	 */
	change.secrets_changed = given != NIL || change.secrets_cleared;
	change.needs_scan = change.needs_scan || change.secrets_changed;

	/*
	 * A superuser makes the connection trusted only by giving its address or password_file.
	 * Changing another option does not approve an address that someone else chose.
	 */
	if (superuser_arg(caller_role()))
		after->trusted = after->trusted || gives_address_or_file;
	else if (address_changed || change.secrets_changed)
		after->trusted = false;

	if (after->source->check != NULL)
		after->source->check(after);
	return change;
}
