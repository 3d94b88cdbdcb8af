/*
 * from_yaml.c
 *		From YAML text to the tree, on libyaml's events.
 *
 * libyaml leaves aliases, merge keys, repeated keys and every limit to us.  It
 * allocates with malloc, so its state is tied to the memory context.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sources/openapi/tree.h"
#include "sources/openapi/yaml_faults.h"
#include "sources/openapi/yaml_text.h"

/* What aliases may add to a document, each value counting as its text and VALUE_WEIGHT. */
#define MAX_EXPANSION_BYTES (4 * MAX_DOCUMENT_BYTES)
#define VALUE_WEIGHT 32

/* The depth of an operation, below the root, "paths" and its path item. */
#define OPERATION_DEPTH 3

typedef struct YamlReader
{
	MemoryContextCallback cleanup;
	yaml_parser_t parser;
	yaml_event_t event; /* the current one */
	SpecTree *tree;
	SpecNode *anchors;
	bool masked;	  /* the text went through spec_yaml_mask_anchors */
	size_t weight;	  /* of all that was read, with aliases written out */
	size_t expansion; /* the part of it that the text does not spell out */

	/*
	 * The latest value at each depth, down to the last one read.  NULL stands
	 * for one that is visibly whole, such as a collection in brackets.
	 */
	SpecNode *tail[MAX_NESTING + 2];
} YamlReader;

static SpecNode *read_node(YamlReader *reader, int depth);

/* Both calls zero what they free, so this may run again. */
static void
release_libyaml(void *argument)
{
	YamlReader *reader = argument;

	yaml_event_delete(&reader->event);
	yaml_parser_delete(&reader->parser);
}

/* False at a syntax error. */
static bool
next_event(YamlReader *reader)
{
	CHECK_FOR_INTERRUPTS();
	yaml_event_delete(&reader->event);
	if (!yaml_parser_parse(&reader->parser, &reader->event))
		return false;
	reader->tree->line = (int) reader->event.start_mark.line + 1;
	return true;
}

static void
expand(YamlReader *reader, size_t weight)
{
	reader->weight += weight;
	reader->expansion += weight;
	if (reader->expansion > MAX_EXPANSION_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("YAML aliases expand to more than %d MiB at line %d",
					   MAX_EXPANSION_BYTES / MEBIBYTE, reader->tree->line));
}

/* Note that a collection at this depth has so many levels, counting itself. */
static void
raise_height(const YamlReader *reader, SpecNode *node, int depth, int height)
{
	node->height = Max(node->height, height);
	if (depth + height > MAX_NESTING)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("nesting is deeper than %d levels at line %d", MAX_NESTING, reader->tree->line));
}

static SpecNode *
start_node(YamlReader *reader, SpecKind kind, const yaml_char_t *anchor, const yaml_char_t *tag)
{
	SpecNode *node = spec_node(reader->tree, kind);
	const char *name = (const char *) anchor;

	reader->weight += VALUE_WEIGHT;
	if (name != NULL)
		spec_put(reader->tree, reader->anchors, spec_copy(reader->tree, name, strlen(name)), node);

	/* A tag's handle is an alias too: libyaml copies its prefix for each use. */
	if (tag != NULL)
		expand(reader, strlen((const char *) tag));
	return node;
}

static SpecNode *
read_alias(YamlReader *reader)
{
	const char *name = (const char *) reader->event.data.alias.anchor;
	SpecNode *node = spec_get(reader->anchors, name);

	if (node == NULL)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("invalid YAML at line %d: alias *%s has no anchor before it",
					   reader->tree->line,
					   spec_excerpt(spec_yaml_as_written(name, strlen(name), reader->masked))));
	if (node->weight == 0)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("YAML alias *%s at line %d is inside its own anchor, and so nests forever",
					   spec_excerpt(spec_yaml_as_written(name, strlen(name), reader->masked)),
					   reader->tree->line));
	expand(reader, node->weight);
	return node;
}

/* True if the scalar has this tag, or has none and is plain, so that its spelling decides. */
static bool
may_have_tag(const yaml_event_t *event, const char *tag)
{
	if (event->data.scalar.tag != NULL)
		return strcmp((const char *) event->data.scalar.tag, tag) == 0;
	return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static bool
is_null(const yaml_event_t *event)
{
	const char *text = (const char *) event->data.scalar.value;

	return may_have_tag(event, YAML_NULL_TAG) &&
		   (text[0] == '\0' || strcmp(text, "~") == 0 || strcmp(text, "null") == 0 ||
			strcmp(text, "Null") == 0 || strcmp(text, "NULL") == 0);
}

static bool
is_merge_key(const yaml_event_t *event)
{
	return event->type == YAML_SCALAR_EVENT && may_have_tag(event, "tag:yaml.org,2002:merge") &&
		   strcmp((const char *) event->data.scalar.value, "<<") == 0;
}

static SpecNode *
read_scalar(YamlReader *reader)
{
	const yaml_event_t *event = &reader->event;
	char *text = (char *) event->data.scalar.value;
	size_t length = reader->masked ? spec_yaml_unmask(text, event->data.scalar.length)
								   : event->data.scalar.length;
	char *restored = spec_yaml_restore(text, length,
									   event->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE);
	SpecNode *node = start_node(reader, is_null(event) ? SPEC_NULL : SPEC_SCALAR,
								event->data.scalar.anchor, event->data.scalar.tag);

	node->count = (int) (restored != NULL ? strlen(restored) : length);
	node->text = spec_copy(reader->tree, restored != NULL ? restored : text, node->count);
	reader->weight += node->count;
	if (restored != NULL)
		pfree(restored);
	return node;
}

static SpecNode *
read_list(YamlReader *reader, int depth)
{
	SpecNode *list = start_node(reader, SPEC_LIST, reader->event.data.sequence_start.anchor,
								reader->event.data.sequence_start.tag);

	raise_height(reader, list, depth, 1);
	while (next_event(reader))
	{
		SpecNode *item;

		if (reader->event.type == YAML_SEQUENCE_END_EVENT)
			return list;
		item = read_node(reader, depth + 1);
		if (item == NULL)
			break;
		raise_height(reader, list, depth, item->height + 1);
		spec_append(reader->tree, list, item);
	}
	return NULL;
}

/* What the mapping has already stays, and a key of its own that comes later replaces. */
static void
merge(YamlReader *reader, SpecNode *mapping, int depth, const SpecNode *source)
{
	if (source->kind != SPEC_MAPPING)
		ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
				errmsg("invalid YAML at line %d: a merge key (<<) needs a mapping or a list of "
					   "mappings",
					   reader->tree->line));

	raise_height(reader, mapping, depth, source->height);
	for (int i = 0; i < source->count; i++)
	{
		const SpecMember *member = &source->members[i];

		CHECK_FOR_INTERRUPTS();

		/* Merges within merges copy the same members again and again without any alias. */
		expand(reader, VALUE_WEIGHT + strlen(member->key));
		if (spec_get(mapping, member->key) == NULL)
			spec_put(reader->tree, mapping, member->key, member->value);
	}
}

/* An alias shares its node with other keys, so it is a copy that is marked. */
static SpecNode *
mark_repeated(YamlReader *reader, SpecNode *value)
{
	if (reader->event.type == YAML_ALIAS_EVENT)
	{
		value = memcpy(spec_node(reader->tree, SPEC_NULL), value, sizeof(SpecNode));
		value->line = reader->tree->line;
	}
	value->repeated = true;
	return value;
}

static SpecNode *
read_mapping(YamlReader *reader, int depth)
{
	SpecNode *mapping = start_node(reader, SPEC_MAPPING, reader->event.data.mapping_start.anchor,
								   reader->event.data.mapping_start.tag);
	bool has_merged = false; /* then a key may rightly replace another */

	raise_height(reader, mapping, depth, 1);
	while (next_event(reader))
	{
		bool merging = is_merge_key(&reader->event);
		SpecNode *key;
		SpecNode *value;

		if (reader->event.type == YAML_MAPPING_END_EVENT)
			return mapping;
		if (depth <= OPERATION_DEPTH)
			spec_yaml_check_key(&reader->event);
		key = read_node(reader, depth + 1);
		value = key != NULL && next_event(reader) ? read_node(reader, depth + 1) : NULL;
		if (value == NULL)
			break;

		has_merged |= merging;
		if (merging && value->kind == SPEC_LIST)
		{
			for (int i = 0; i < value->count; i++)
				merge(reader, mapping, depth, value->items[i]);
		}
		else if (merging)
			merge(reader, mapping, depth, value);
		else if (key->height == 0) /* an unquoted {{placeholder}} has a mapping for a key */
		{
			raise_height(reader, mapping, depth, value->height + 1);
			if (spec_put(reader->tree, mapping, key->text, value) && !has_merged)
				spec_put(reader->tree, mapping, key->text, mark_repeated(reader, value));
		}
	}
	return NULL;
}

/* Read the value that the current event begins.  NULL at a syntax error. */
static SpecNode *
read_node(YamlReader *reader, int depth)
{
	const yaml_event_t *event = &reader->event;
	size_t weight_before = reader->weight;
	SpecNode *node;
	bool open_ended;

	check_stack_depth();
	reader->tail[depth] = reader->tail[depth + 1] = NULL;
	switch (event->type)
	{
		case YAML_ALIAS_EVENT:
			return read_alias(reader);
		case YAML_SCALAR_EVENT:
			open_ended = event->data.scalar.plain_implicit;
			node = read_scalar(reader);
			break;
		case YAML_SEQUENCE_START_EVENT:
			open_ended = event->data.sequence_start.style == YAML_BLOCK_SEQUENCE_STYLE;
			node = read_list(reader, depth);
			break;
		case YAML_MAPPING_START_EVENT:
			open_ended = event->data.mapping_start.style == YAML_BLOCK_MAPPING_STYLE;
			node = read_mapping(reader, depth);
			break;
		default:
			ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION),
					errmsg("invalid YAML at line %d: a value is missing", reader->tree->line));
	}
	if (node != NULL)
		node->weight = (uint32) (reader->weight - weight_before);
	if (open_ended)
		reader->tail[depth] = node;
	return node;
}

/* NULL at a syntax error, which the parser then describes. */
static SpecNode *
read_stream(YamlReader *reader, DocumentText text)
{
	SpecNode *roots = spec_node(reader->tree, SPEC_LIST);

	release_libyaml(reader);
	if (!yaml_parser_initialize(&reader->parser))
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	yaml_parser_set_encoding(&reader->parser, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(&reader->parser, (const unsigned char *) text.data, text.length);
	reader->weight = reader->expansion = 0;

	while (next_event(reader))
	{
		if (reader->event.type == YAML_DOCUMENT_START_EVENT)
		{
			SpecNode *root;

			reader->anchors = spec_node(reader->tree, SPEC_MAPPING);
			root = next_event(reader) ? read_node(reader, 0) : NULL;
			if (root == NULL)
				break;
			spec_append(reader->tree, roots, root);
		}
		else if (reader->event.type == YAML_DOCUMENT_END_EVENT &&
				 !reader->event.data.document_end.implicit)
			reader->tail[0] = NULL;
		else if (reader->event.type == YAML_STREAM_END_EVENT)
			return roots;
	}
	return NULL;
}

/* Mend the kind of fault that the parser may have stopped at.  Each kind is tried once. */
static DocumentText
mend(YamlReader *reader, DocumentText text, bool *tried_tabs)
{
	const char *context = reader->parser.context != NULL ? reader->parser.context : "";
	DocumentText mended = text;

	if (!reader->masked && (strstr(context, "anchor") != NULL || strstr(context, "alias") != NULL))
	{
		mended = spec_yaml_mask_anchors(text);
		reader->masked = mended.data != text.data;
	}
	else if (!*tried_tabs)
	{
		mended = spec_yaml_mend_tabs(text);
		*tried_tabs = true;
	}
	return mended;
}

SpecNode *
spec_parse_yaml(SpecTree *tree, DocumentText text)
{
	YamlReader *reader = palloc0(sizeof(YamlReader));
	bool tried_tabs = false;
	SpecNode *roots;

	reader->tree = tree;
	reader->cleanup.func = release_libyaml;
	reader->cleanup.arg = reader;
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &reader->cleanup);

	text = spec_yaml_disguise(text);
	while ((roots = read_stream(reader, text)) == NULL)
	{
		DocumentText mended = mend(reader, text, &tried_tabs);

		if (mended.data == text.data)
			spec_yaml_refuse(&reader->parser, text, reader->masked);
		text = mended;
	}
	release_libyaml(reader);

	for (int depth = 0; reader->tail[depth] != NULL; depth++)
		reader->tail[depth]->at_end = true;
	tree->line = 0;
	return roots;
}
