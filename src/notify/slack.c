/*
 * slack.c
 *		Messages for Slack's incoming webhooks, in which any text is shown as it is.
 *
 * Slack writes mentions and links between < and >, so those and & are replaced by entities. It
 * decodes no other entity. Its other markup, such as *bold* and :emoji:, has no escape, and is
 * turned off for the whole message instead.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "json/jsonb_build.h"
#include "notify/slack.h"
#include "text/utf8.h"

/* Escaping makes a sentence at most five times as long. */
#define MAX_SENTENCE_BYTES (MAX_SLACK_TEXT_BYTES / 5 - 10)

/* utf8_excerpt() removes line breaks, so a user's text cannot look like another event's line. */
const char *
slack_line(const char *sentence)
{
	StringInfoData line;

	initStringInfo(&line);
	for (const char *c = utf8_excerpt(sentence, strlen(sentence), MAX_SENTENCE_BYTES); *c != '\0';
		 c++)
	{
		if (*c == '&')
			appendStringInfoString(&line, "&amp;");
		else if (*c == '<')
			appendStringInfoString(&line, "&lt;");
		else if (*c == '>')
			appendStringInfoString(&line, "&gt;");
		else
			appendStringInfoChar(&line, *c);
	}
	return line.data;
}

/* A channel shows the section.  Notifications, and servers that imitate Slack, show "text". */
const char *
slack_body(const char *lines)
{
	JsonbBuilder out = build_document();

	build_string(&out, "text", lines);
	build_bool(&out, "mrkdwn", false);
	build_string(&out, "parse", "none");
	build_bool(&out, "link_names", false);
	build_bool(&out, "unfurl_links", false);
	build_bool(&out, "unfurl_media", false);

	build_array(&out, "blocks");
	build_object(&out, NULL);
	build_string(&out, "type", "section");
	build_object(&out, "text");
	build_string(&out, "type", "plain_text");
	build_string(&out, "text", lines);
	build_bool(&out, "emoji", false);
	return JsonbToCString(NULL, &build_finish(&out)->root, 0);
}
