/*
 * slack.h
 *		Messages for Slack's incoming webhooks, in which any text is shown as it is.
 */
#ifndef CATALOG_SLACK_H
#define CATALOG_SLACK_H

/* Slack takes at most 3,000 characters in a section. */
#define MAX_SLACK_TEXT_BYTES 3000

/* Return a sentence as one escaped line, shortened so that it always fits a message. */
extern const char *slack_line(const char *sentence);

/* Return the JSON of a message, given lines from slack_line() that are joined by line breaks. */
extern const char *slack_body(const char *lines);

#endif
