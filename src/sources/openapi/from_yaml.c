/*
 * from_yaml.c
 *		Parses a YAML document into the tree of tree.h, from libyaml's events.
 *
 * libyaml does not handle aliases, merge keys, repeated keys or limits, so this file does.
 * libyaml allocates with malloc, so a memory context callback frees its state after an
 * error.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "base/limits.h"
#include "sources/openapi/tree.h"
#include "sources/openapi/yaml_errors.h"
#include "sources/openapi/yaml_compat.h"

/* The most that aliases may add to a document.  A value counts as its text plus an overhead. */
#define MAX_EXPANSION_BYTES (4 * MAX_DOCUMENT_BYTES)
#define VALUE_OVERHEAD 32

/* The depth of an operation, below the root, "paths" and its path item. */
#define OPERATION_DEPTH 3

typedef struct YamlReader
{
	MemoryContextCallback cleanup;
	yaml_parser_t parser;
	yaml_event_t event; /* the current event */
	SpecTree *tree;
	SpecNode *anchors;	  /* a mapping from anchor names to their nodes */
	bool masked;		  /* the text went through spec_yaml_mask_anchors */
	size_t expanded_size; /* the size of all that was read, with aliases written out */
	size_t expansion;	  /* the part of that which aliases, merges and tags added */

	/*
	 * tail[d] is the latest value read at depth d. When parsing ends, the array holds the nested
	 * nodes in which the file ends, which the checks for truncation examine. A value with a
	 * closing bracket or quote cannot have been cut short, so NULL is stored for it.
	 */
	SpecNode *tail[MAX_NESTING + 2];
} YamlReader;

static SpecNode *read_node(YamlReader *reader, int depth);

/* Free libyaml's state.  This may be called repeatedly, since libyaml zeroes what it frees. */
static void
release_libyaml(void *argument)
{
	YamlReader *reader = argument;

	yaml_event_delete(&reader->event);
	yaml_parser_delete(&reader->parser);
}

/* Advance to the next event.  Returns false at a syntax error. */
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

/* Count bytes that the text does not spell out, and raise an error past the limit. */
static void
count_expansion(YamlReader *reader, size_t size)
{
	reader->expanded_size += size;
	reader->expansion += size;
	if (reader->expansion > MAX_EXPANSION_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("YAML aliases expand to more than %d MiB at line %d",
					   MAX_EXPANSION_BYTES / MEBIBYTE, reader->tree->line));
}

/* Make a collection's height at least "height", and raise an error if it nests too deeply. */
static void
raise_height(const YamlReader *reader, SpecNode *node, int depth, int height)
{
	node->height = Max(node->height, height);
	if (depth + height > MAX_NESTING)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("nesting is deeper than %d levels at line %d", MAX_NESTING, reader->tree->line));
}

/* Create a node, and register it under its anchor if it has one. */
static SpecNode *
start_node(YamlReader *reader, SpecKind kind, const yaml_char_t *anchor, const yaml_char_t *tag)
{
	SpecNode *node = spec_node(reader->tree, kind);
	const char *name = (const char *) anchor;

	reader->expanded_size += VALUE_OVERHEAD;
	if (name != NULL)
		spec_put(reader->tree, reader->anchors, spec_copy(reader->tree, name, strlen(name)), node);

	/* Tags expand too: libyaml copies a %TAG directive's prefix into each tag that uses it. */
	if (tag != NULL)
		count_expansion(reader, strlen((const char *) tag));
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
	if (node->expanded_size == 0)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("YAML alias *%s at line %d is inside its own anchor, and so nests forever",
					   spec_excerpt(spec_yaml_as_written(name, strlen(name), reader->masked)),
					   reader->tree->line));
	count_expansion(reader, node->expanded_size);
	return node;
}

/* Whether the scalar has this tag, or is plain and untagged, so that its spelling decides. */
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
	reader->expanded_size += node->count;
	if (restored != NULL)
		pfree(restored);
	return node;
}

/* Read a sequence.  This and the functions below return NULL at a syntax error. */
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

/* Apply a merge key (<<): add the members of "source" that the mapping does not have yet. */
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

		/* Nested merges copy the same members repeatedly, even with no alias. */
		count_expansion(reader, VALUE_OVERHEAD + strlen(member->key));
		if (spec_get(mapping, member->key) == NULL)
			spec_put(reader->tree, mapping, member->key, member->value);
	}
}

/* Mark a value as that of a repeated key.  An alias's node is shared, so a copy is marked. */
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
	bool has_merged = false; /* after a merge, overriding a key is not a mistake */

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

		/* A key that is a list or a mapping, as in an unquoted {{variable}}, is skipped below. */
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
		else if (key->height == 0) /* the key is a scalar */
		{
			raise_height(reader, mapping, depth, value->height + 1);
			if (spec_put(reader->tree, mapping, key->text, value) && !has_merged)
				spec_put(reader->tree, mapping, key->text, mark_repeated(reader, value));
		}
	}
	return NULL;
}

/* Read the value that begins at the current event. */
static SpecNode *
read_node(YamlReader *reader, int depth)
{
	const yaml_event_t *event = &reader->event;
	size_t size_before = reader->expanded_size;
	SpecNode *node;
	bool open_ended;

	check_stack_depth();
	Assert(depth <= MAX_NESTING);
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
		node->expanded_size = (uint32) (reader->expanded_size - size_before);
	if (open_ended)
		reader->tail[depth] = node;
	return node;
}

/*
 * Parse the text from its start, and return a list with the root of each YAML document in it.
 * Returns NULL at a syntax error, which reader->parser then describes.
 */
static SpecNode *
read_stream(YamlReader *reader, DocumentText text)
{
	SpecNode *roots = spec_node(reader->tree, SPEC_LIST);

	release_libyaml(reader);
	if (!yaml_parser_initialize(&reader->parser))
		ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
	yaml_parser_set_encoding(&reader->parser, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(&reader->parser, (const unsigned char *) text.data, text.length);
	reader->expanded_size = reader->expansion = 0;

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

/*
 * After a syntax error, rewrite what YAML 1.2 allows and libyaml may have rejected: anchor
 * names or tabs.  Each repair is tried once.  Returns the same text if nothing was
 * rewritten.
 */
static DocumentText
repair(YamlReader *reader, DocumentText text, bool *tried_tabs)
{
	const char *context = reader->parser.context != NULL ? reader->parser.context : "";
	DocumentText repaired = text;

	if (!reader->masked && (strstr(context, "anchor") != NULL || strstr(context, "alias") != NULL))
	{
		repaired = spec_yaml_mask_anchors(text);
		reader->masked = repaired.data != text.data;
	}
	else if (!*tried_tabs)
	{
		repaired = spec_yaml_repair_tabs(text);
		*tried_tabs = true;
	}
	return repaired;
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

	text = spec_yaml_insert_placeholders(text);
	while ((roots = read_stream(reader, text)) == NULL)
	{
		DocumentText repaired = repair(reader, text, &tried_tabs);

		if (repaired.data == text.data)
			spec_yaml_refuse(&reader->parser, text, reader->masked);
		text = repaired;
	}
	release_libyaml(reader);

	for (int depth = 0; reader->tail[depth] != NULL; depth++)
		reader->tail[depth]->at_end = true;
	tree->line = 0;
	return roots;
}
